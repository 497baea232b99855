//! Runs any model over a stream of samples.

mod bounds;
mod saved;
mod shift;
mod spread;
mod state;

#[cfg(feature = "alarms")]
use crate::alarm::{Alarm, CheckLimits, Guards, Limits};
use crate::angle::wrap_difference;
use crate::interval::{self, Calibration, Level, Scale, Track, Widths};
use crate::layout::Reader;
use crate::member::mean_micros;
use crate::outlier::Decision;
use crate::{Error, Forecast, LocalTime, Model, Sample, outlier};
use bounds::BoundTracker;
pub use saved::RestoreError;
pub use spread::Spread;
use state::{Head, Parts, build_input};

/// A model and its state, in memory that the caller owns.
#[derive(Debug)]
pub struct Forecaster<'a> {
    model: Model<'a>,
    level: Level,
    /// As offsets from the model's origin.
    #[cfg(feature = "alarms")]
    limits: Limits,
    /// Set with the limits, so that firmware which sets none links none of their code.
    #[cfg(feature = "alarms")]
    check_limits: Option<CheckLimits>,
    bounds: BoundTracker,
    /// See [`Context::min_peak`](crate::outlier::Context::min_peak).
    min_peak: f32,
    is_calibrated: bool,
    is_anchored: bool,
    /// Whether the scratch is that of the current forecast, as it is not after a restore.
    has_scratch: bool,
    /// The [`Parts`].
    state: &'a mut [u32],
    scratch: &'a mut [u32],
}

/// What a sample meant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Outcome {
    /// The reading less the forecast made one step before, if there were both.
    pub error: Option<f32>,
    /// Whether the reading is an outlier, which the model gets only if the next reading confirms
    /// it. Alarms and limits see it at once.
    pub is_outlier: bool,
    /// The alarm that this sample raises. One event raises one alarm.
    #[cfg(feature = "alarms")]
    pub alarm: Option<Alarm>,
    /// While a limit's alarm is active, the steps until it is crossed: zero once it is.
    #[cfg(feature = "alarms")]
    pub crosses_in: Option<u32>,
}

impl<'a> Forecaster<'a> {
    /// Starts a model in `memory`, which needs [`Model::ram_bytes`] bytes. Its intervals are at
    /// 95%, and it has no limits.
    pub fn new(model: Model<'a>, memory: &'a mut [u32]) -> Result<Self, Error> {
        let (state, scratch) = memory
            .get_mut(..Self::words(&model))
            .and_then(|memory| memory.split_at_mut_checked(Parts::words(&model)))
            .ok_or(Error::Memory { needed: model.ram_bytes() })?;
        let calibration = Calibration::of(&model).map(|(calibration, _)| calibration);
        let mut forecaster = Self {
            level: Level::new(0.95, calibration),
            #[cfg(feature = "alarms")]
            limits: Limits::NONE,
            #[cfg(feature = "alarms")]
            check_limits: None,
            bounds: BoundTracker::new(&model, calibration.is_some()),
            min_peak: outlier::get_min_peak(&model),
            is_calibrated: calibration.is_some(),
            is_anchored: shift::is_anchored(&model),
            has_scratch: false,
            model,
            state,
            scratch,
        };
        forecaster.reset();
        Ok(forecaster)
    }

    /// The model that it runs.
    pub fn model(&self) -> &Model<'a> {
        &self.model
    }

    /// The share of readings that its intervals hold.
    pub fn level(&self) -> f32 {
        self.level.share
    }

    /// Sets the share of readings that its intervals hold, from 0.01 to 0.9999.
    pub fn set_level(&mut self, share: f32) {
        self.level = Level::new(share, Calibration::of(&self.model).map(|(it, _)| it));
    }

    /// Sets limits in the sensor's units. A limit that changes forgets its alarm and its habits.
    #[cfg(feature = "alarms")]
    pub fn set_limits(&mut self, limits: Limits) {
        let offset = |limit: Option<f32>| limit.map(|limit| limit - self.model.origin());
        let (above, below) = (offset(limits.above), offset(limits.below));
        self.set_limit_offsets(Limits { above, below, ..limits });
    }

    /// Sets limits less the model's [origin](Model::origin), for values that f32 cannot hold.
    #[cfg(feature = "alarms")]
    pub fn set_limit_offsets(&mut self, limits: Limits) {
        self.limits = limits;
        self.check_limits = Some(Guards::check);
    }

    /// Takes the next step's sample, and forecasts the steps after it.
    pub fn observe<'s>(&mut self, sample: impl Into<Sample<'s>>) -> Outcome {
        self.advance(&sample.into(), true).unwrap_or_default()
    }

    /// Takes a sample from the past, faster than [`observe`](Self::observe) since it does not
    /// forecast. The model learns from it, but intervals and alarms do not. The forecast is empty
    /// until the next `observe`.
    pub fn recall<'s>(&mut self, sample: impl Into<Sample<'s>>) {
        self.advance(&sample.into(), false);
    }

    /// How many of the last samples of a history to [`observe`](Self::observe), not
    /// [`recall`](Self::recall), for intervals that fit its end.
    pub fn warm_up(&self) -> usize {
        let horizon = self.model.horizon();
        if self.is_calibrated {
            interval::WARM_UP.into()
        } else {
            (100 * horizon).min(20_000_000 / horizon.max(1)).max(2000)
        }
    }

    /// The steps after the latest sample. Until the model's window is full, this is persistence.
    pub fn forecast(&self) -> Forecast<'_> {
        let view = || {
            let mut state = Reader(self.state);
            let head: &Head = state.item()?;
            let horizon = self.model.horizon();
            let offsets = state.items(horizon).filter(|_| head.has_forecast != 0)?;
            let tracks = state.items(Track::count(horizon))?;
            let widths = Widths::new(tracks, &head.scale, self.level, head.gap_count, horizon);
            Some((offsets, widths, head.bound_state))
        };
        let (offsets, widths, bound_state) = view().unwrap_or_default();
        Forecast::new(self.model.origin(), offsets, widths, self.bounds.get_range(bound_state))
    }

    /// The running size of its one-step errors.
    pub fn scale(&self) -> Scale {
        Reader(self.state).item().map_or(Scale::default(), |head: &Head| head.scale)
    }

    /// Whether the latest reading is an outlier that the forecast does not include yet.
    pub fn has_pending_outlier(&self) -> bool {
        Reader(self.state).item().is_some_and(|head: &Head| head.outliers.is_pending())
    }

    /// The limit whose alarm is still active, if any: its event has not ended.
    #[cfg(feature = "alarms")]
    pub fn limit_alarm(&self) -> Option<Alarm> {
        Reader(self.state).item::<Head>()?.guards.active(&self.limits)
    }

    /// Says that an unknown time has passed, as after a restart.
    ///
    /// It keeps what it has learned, and drops the window and the seasonal phase. The phase comes
    /// back with the first sample that has a [time](Sample::at), if samples had times before. If
    /// they had none, seasons are learned anew.
    pub fn interrupt(&mut self) {
        if let Some(mut parts) = Parts::new(&self.model, self.state) {
            (parts.head.has_forecast, parts.head.gap_count) = (0, 0);
            parts.head.outliers.clear_pending();
            parts.head.guards.interrupt();
            parts.history.clear();
            interval::interrupt(parts.tracks);
        }
    }

    /// Forgets every sample, and keeps its level and limits.
    pub fn reset(&mut self) {
        self.state.fill(0);
        let Some(Parts { head, tracks, .. }) = Parts::new(&self.model, self.state) else { return };
        let (calibration, means) =
            Calibration::of(&self.model).unwrap_or((&Calibration::UNKNOWN, &[]));
        head.scale.set(&calibration.scale);
        interval::start(tracks, means);
    }

    fn advance(&mut self, sample: &Sample, forecasts: bool) -> Option<Outcome> {
        let model = &self.model;
        let mut parts = Parts::new(model, self.state)?;
        let offset = sample.offset_from(model.origin());
        let reading = Some(offset).filter(|offset| (model.origin() + offset).is_finite());
        let get_error = |expected: f32| {
            let error = reading.unwrap_or(f32::NAN) - expected;
            if model.angle_range().is_some() { wrap_difference(error) } else { error }
        };
        let Parts { head, forecast, history, .. } = &mut parts;
        let had_forecast = core::mem::take(&mut head.has_forecast) != 0;
        let error = forecast.first().filter(|_| had_forecast).map(|&expected| get_error(expected));
        let error = error.filter(|error| error.is_finite());
        let is_repeat = reading == Some(head.anomalies.latest());
        let missing_count = head.gap_count.saturating_sub(head.outliers.is_pending().into());

        let mut has_shifted = false;
        if let Some(error) = error.filter(|_| forecasts) {
            // Until the window is full, these are the errors of persistence and not the model's.
            let is_models = history.values().len() == model.window();
            if is_models || !self.is_calibrated {
                head.scale.push(error, is_repeat);
            }
            if shift::IS_BUILT && is_models && self.is_anchored {
                has_shifted = head.shift.follow(error, &head.scale, history);
            }
        }

        let decision = reading.map(|reading| parts.check_reading(model, reading, self.min_peak));
        let accepted = reading.filter(|_| decision != Some(Decision::Withhold));
        if let Some(reading) = accepted {
            self.bounds.update_state(&mut parts.head.bound_state, reading, is_repeat);
        }
        let range = self.bounds.get_range(parts.head.bound_state);
        let is_predicted = had_forecast || cfg!(feature = "outliers");
        if accepted.is_none() && is_predicted && !had_forecast {
            // The previous step was recalled, so the forecast that imputes this one is made now.
            let time = sample.time.map(|time| time.0.wrapping_sub(mean_micros(model.step())));
            let previous = Sample::GAP.with_drivers(sample.drivers);
            let previous = time.map_or(previous, |time| previous.at(LocalTime(time)));
            parts.predict(model, &previous, range, self.scratch, 1)?;
        }
        if let Some(changes) = sample.clock_schedule.get_changes() {
            changes.shift_window(parts.history.values_mut());
        }
        parts.push_step(model, accepted, is_predicted);
        if model.learns() {
            let input = build_input(model, &parts.history, parts.head, sample, range)?;
            model.learn(&input, parts.members, self.scratch)?;
        }
        // Only now, so that a model that learns from changes has seen the whole jump.
        if decision == Some(Decision::Confirm) {
            parts.restore_outlier(model);
        }
        if !forecasts {
            if had_forecast {
                interval::interrupt(parts.tracks);
            }
            parts.head.anomalies.skip(reading?);
            return None;
        }
        parts.predict(model, sample, range, self.scratch, model.horizon())?;
        let Parts { head, forecast, tracks, .. } = parts;
        (head.has_forecast, self.has_scratch) = (1, true);
        interval::advance(tracks, get_error, forecast, &head.scale, self.level);

        let (reading, is_outlier) = (reading?, accepted.is_none());
        #[cfg(feature = "alarms")]
        {
            let anomaly = head.anomalies.check(reading, error, missing_count, has_shifted);
            let (limit, crosses_in) = self.check_limits.map_or((None, None), |check| {
                let reading = head.anomalies.reading();
                check(&mut head.guards, &self.limits, &reading, missing_count, forecast)
            });
            Some(Outcome { error, is_outlier, alarm: limit.or(anomaly), crosses_in })
        }
        #[cfg(not(feature = "alarms"))]
        {
            _ = (has_shifted, missing_count);
            head.anomalies.skip(reading);
            Some(Outcome { error, is_outlier })
        }
    }

    pub(crate) fn words(model: &Model) -> usize {
        Parts::words(model) + model.needs.scratch
    }
}
