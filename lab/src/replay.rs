//! A series as the samples that a forecaster takes, on the desktop or on a board.

mod dst;

pub(crate) use dst::find_clock_changes;

use crate::drivers::{self, Change, Table};
use crate::fit::Training;
use crate::series::calendar::{DAY, duration, length};
use crate::series::{Series, describe_step};
use crate::{Error, Result};
use std::sync::Arc;
use tinycast_core::resample::Aggregate;
use tinycast_core::{ClockChange, Forecaster, Model, Point, Sample, Step};

/// The most steps times horizon that a forecast replays: 1.4 million steps at a horizon of 24.
pub const MAX_REPLAY_POINTS: usize = 1 << 25;

/// The refusal for a model whose members have no spread.
pub const NO_SPREAD: &str =
    "--interval spread needs a model of several members, such as --model ensemble";

/// A reading less a model's origin. The subtraction is in f64, to keep the digits that change.
pub fn offset(reading: f64, origin: f32) -> f32 {
    (reading - f64::from(origin)) as f32
}

/// If `is_angle`, the angle that equals `value` modulo 360 and is nearest to `reference`.
pub fn align_angle(value: f64, reference: f64, is_angle: bool) -> f64 {
    let turns = if is_angle { ((value - reference) / 360.0).round() } else { 0.0 };
    if turns.is_finite() { value - 360.0 * turns } else { value }
}

/// Whether a series at the step `fine` can be resampled to `coarse`, and is not the same there.
pub fn is_coarser(coarse: Step, fine: Step) -> bool {
    let is_longer = length(coarse) > length(fine);
    let skips_weekends = coarse == Step::Weekday && fine == duration(DAY);
    fine != Step::Row && (is_longer || skips_weekends)
}

/// The aggregate to read a series with: the `requested` one, or else that of the `saved` models.
/// `None` leaves the reader's default, which is a mean.
///
/// # Errors
/// If none is requested, and the models were trained with different ones.
pub fn choose_aggregate(
    requested: Option<Aggregate>,
    saved: &[Model],
) -> Result<Option<Aggregate>> {
    let stored = saved.iter().map(Model::aggregate);
    let Some(first) = stored.clone().find(|&aggregate| aggregate != Aggregate::Mean) else {
        return Ok(requested);
    };
    let is_mean = |aggregate| matches!(aggregate, Aggregate::Mean | Aggregate::TimeWeighted);
    match stored.clone().find(|&other| other != first && !(is_mean(other) && is_mean(first))) {
        Some(other) if requested.is_none() => Err(Error::Request(format!(
            "one model was trained with --aggregate {}, and another with {}; run them separately",
            first.name(),
            other.name()
        ))),
        _ => Ok(requested.or(Some(first))),
    }
}

/// One step of a forecast, in the series' units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The expected reading.
    pub value: f64,
    /// The ends of the prediction interval, if there is one.
    pub interval: Option<(f64, f64)>,
}

impl Estimate {
    /// Adds a model's origin back to one of its [offsets](tinycast_core::Forecast::offsets).
    pub fn new(offsets: Point, origin: f32) -> Self {
        let restore = |offset| f64::from(origin) + f64::from(offset);
        let interval = offsets.lower.map(restore).zip(offsets.upper.map(restore));
        Self { value: restore(offsets.value), interval }
    }

    /// Without the digits that only come from widening f32: 20.7, not 20.700000762939453.
    /// This is slow, so it is for output.
    pub fn tidy(self, origin: f32) -> Self {
        let tidy = |value| round_to_f32_digits(value, origin);
        let interval = self.interval.map(|(lower, upper)| (tidy(lower), tidy(upper)));
        Self { value: tidy(self.value), interval }
    }
}

/// `value` without the digits that only come from widening its f32 offset from `origin`.
pub fn round_to_f32_digits(value: f64, origin: f32) -> f64 {
    let shortest: f64 = offset(value, origin).to_string().parse().unwrap_or(value);
    if origin == 0.0 {
        return shortest;
    }
    format!("{:.14e}", f64::from(origin) + shortest).parse().unwrap_or(value)
}

/// A forecaster's current forecast, in the series' units.
pub fn estimates<'a>(forecaster: &'a Forecaster) -> impl Iterator<Item = Estimate> + use<'a> {
    let origin = forecaster.model().origin();
    forecaster.forecast().offsets().iter().map(move |point| Estimate::new(point, origin))
}

/// The ends of the spread of an ensemble's members at each step ahead, in the series' units.
pub fn spreads<'a>(
    forecaster: &'a Forecaster,
) -> Option<impl Iterator<Item = Option<(f64, f64)>> + use<'a>> {
    let (spread, origin) = (forecaster.spread()?, f64::from(forecaster.model().origin()));
    let restore = move |(low, high)| (origin + f64::from(low), origin + f64::from(high));
    Some((0..forecaster.model().horizon()).map(move |index| spread.get(index).map(restore)))
}

/// The samples of a series, for one model.
#[derive(Debug)]
pub struct Replay<'a> {
    series: &'a Series,
    origin: f32,
    drivers: Arc<Table>,
    /// The steps ahead whose drivers a sample carries.
    ahead: usize,
    /// Whether each step has a reading that may be seen, if some may not.
    observed: Option<&'a [bool]>,
    clock_changes: Vec<ClockChange>,
}

impl<'a> Replay<'a> {
    /// Checks that `model` can run on `series`, and finds its drivers there by their names.
    pub fn new(series: &'a Series, model: &Model) -> Result<Self> {
        let (trained, step) = (model.step(), series.step());
        if trained != step && trained != Step::Row && step != Step::Row {
            let (trained, step) = (describe_step(trained), describe_step(step));
            return Err(Error::Request(format!(
                "the model's step is {trained} and the series' is {step}; read the series with --every {trained}, or train again"
            )));
        }
        let ahead = drivers::reach(model);
        let table = Table::new(series, drivers::of(model), series.len() + ahead)?;
        Ok(Self::with_drivers(series, model, table.into(), ahead))
    }

    /// The samples that `model` was fitted to. What was left out of the fit is a gap.
    pub(crate) fn of_training(training: &'a Training, model: &Model) -> Self {
        let (drivers, observed) = (training.drivers.clone(), Some(&training.observed[..]));
        let ahead = drivers::reach(model);
        Self { observed, ..Self::with_drivers(training.series, model, drivers, ahead) }
    }

    fn with_drivers(series: &'a Series, model: &Model, drivers: Arc<Table>, ahead: usize) -> Self {
        let clock_changes = find_clock_changes(&series.timeline, 0..series.len() + model.horizon());
        Self { series, origin: model.origin(), drivers, ahead, observed: None, clock_changes }
    }

    /// The same with known drivers changed from step `origin` on.
    pub fn changed(mut self, changes: &[Change], origin: usize) -> Result<Self> {
        let drivers = Arc::make_mut(&mut self.drivers);
        changes.iter().try_for_each(|change| drivers.change(change, origin))?;
        Ok(self)
    }

    /// The reading at `step`, or NaN.
    pub(crate) fn reading(&self, step: usize) -> f64 {
        let is_seen = self.observed.is_none_or(|observed| observed.get(step) == Some(&true));
        self.series.values.get(step).copied().filter(|_| is_seen).unwrap_or(f64::NAN)
    }

    /// The sample at `step`. Past the end of the series it is a gap.
    pub fn sample(&self, step: usize) -> Sample<'_> {
        let sample = Sample::offset(offset(self.reading(step), self.origin));
        let sample = sample.with_drivers(self.drivers.rows(step, self.ahead));
        let sample = sample.with_clock_changes(&self.clock_changes, step as u32);
        self.series.timeline.local(step).map_or(sample, |time| sample.at(time))
    }

    /// Takes a new forecaster through the steps before `end`, forecasting for the last
    /// `live_steps` of them or for its warm-up, whichever is longer.
    pub fn run_to(&self, forecaster: &mut Forecaster, end: usize, live_steps: usize) {
        let live = end.saturating_sub(forecaster.warm_up().max(live_steps));
        for step in self.oldest_needed(forecaster.model(), live)..live {
            forecaster.recall(self.sample(step));
        }
        for step in live..end {
            forecaster.observe(self.sample(step));
        }
    }

    /// The first step that has a bearing on the model's state at `step`.
    pub(crate) fn oldest_needed(&self, model: &Model, step: usize) -> usize {
        /// The steps in which the outlier filter learns the series' usual changes.
        const FILTER_STEPS: usize = 256;
        let oldest = step.saturating_sub(model.get_history_steps().saturating_add(FILTER_STEPS));
        // A gap at the start of the window is filled from the reading before it.
        (0..=oldest).rfind(|&step| !self.reading(step).is_nan()).unwrap_or(oldest)
    }

    /// Runs `model` over the steps before `origin`, and forecasts from there.
    ///
    /// Intervals adapt to each step that is forecast. With `matches_device`, all steps are, as in
    /// `watch` and on a board, up to [`MAX_REPLAY_POINTS`].
    pub fn forecast(
        &self,
        model: Model,
        origin: usize,
        intervals: Intervals,
        matches_device: bool,
    ) -> Result<ReplayForecast> {
        let found = origin - (0..origin).take_while(|&step| self.reading(step).is_nan()).count();
        if found < model.window() {
            return Err(Error::TooFewRows {
                what: "this model".into(),
                needed: model.window(),
                found,
            });
        }
        let mut memory = crate::file::memory_for(&model);
        let mut forecaster = Forecaster::new(model, &mut memory)?;
        forecaster.set_level(intervals.level);
        let live_steps = if matches_device { MAX_REPLAY_POINTS / model.horizon() } else { 0 };
        self.run_to(&mut forecaster, origin, live_steps);
        let mut estimates: Vec<_> = estimates(&forecaster).collect();
        if intervals.is_spread {
            let spreads = spreads(&forecaster).ok_or_else(|| Error::Request(NO_SPREAD.into()))?;
            estimates.iter_mut().zip(spreads).for_each(|(it, spread)| it.interval = spread);
        }
        let mut readings = (0..origin).map(|step| self.reading(step));
        Ok(ReplayForecast {
            estimates: estimates.iter().map(|estimate| estimate.tidy(model.origin())).collect(),
            pending_outlier: (readings.rfind(|reading| !reading.is_nan()))
                .filter(|_| forecaster.has_pending_outlier()),
        })
    }
}

/// The result of [`Replay::forecast`].
#[derive(Clone, Debug)]
pub struct ReplayForecast {
    /// One for each step of the horizon.
    pub estimates: Vec<Estimate>,
    /// The last reading, if it is an outlier that the model was not given.
    pub pending_outlier: Option<f64>,
}

/// How prediction intervals are made.
#[derive(Clone, Copy, Debug)]
pub struct Intervals {
    /// The share of readings that they should hold.
    pub level: f32,
    /// Whether they are the spread of an ensemble's members, in place of the calibrated ones.
    pub is_spread: bool,
}

impl Default for Intervals {
    fn default() -> Self {
        Self { level: 0.95, is_spread: false }
    }
}
