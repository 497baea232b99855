//! All that fitting may see.

use super::gaps::{fill_daily_gaps, impute_gaps};
use super::outliers::remove_outliers;
use super::{Domain, Options, Progress};
use crate::drivers::{self, Features, Table};
use crate::file::MAX_BYTES;
use crate::series::Series;
use crate::{Error, Result};
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
use tinycast_core::Step;
use tinycast_core::format::MAX_RAM;

/// The most steps that are kept back for validation. More would not change a choice.
const MAX_VALIDATION: usize = 20_000;

/// The training part of a series, as core will see it. Indices are the series' own.
///
/// It is cheap to clone, to fit a member with another seed or horizon.
#[derive(Clone)]
pub struct Training<'a> {
    /// The series, for its times and drivers. Steps from [`end`](Self::end) on must not be read.
    pub series: &'a Series,
    /// Subtracted from every reading.
    pub origin: f32,
    /// Each step less the origin, gaps filled. Steps before `start` are zeros that mean nothing.
    pub offsets: Arc<[f32]>,
    /// The steps that may be targets: readings other than outliers, and gaps that recur daily.
    pub observed: Arc<[bool]>,
    /// The first step with a reading.
    pub start: usize,
    /// The first step of the validation part, which runs to the end and may be empty.
    pub validation: usize,
    /// The steps to forecast.
    pub horizon: usize,
    /// The drivers that were asked for. Only known ones may be read past the end.
    pub drivers: Arc<Table>,
    /// Inputs besides the series itself, for the models that read a window.
    pub features: Arc<Features>,
    /// Seeds every random choice.
    pub seed: u64,
    /// How many members like this one will share the file, and so its flash budget.
    pub copies: usize,
    /// Whether the model is only to be judged on the validation part, so that a draft will do.
    pub is_trial: bool,
    /// What the user asked for.
    pub options: &'a Options<'a>,
    /// The series' bounds, or its range as an angle.
    pub domain: Domain,
    /// The readings that were left out as outliers.
    pub outlier_count: usize,
    /// The size of the spikes that come on a schedule, or zero.
    pub min_peak: f32,
    season_search: Arc<SeasonSearch>,
}

/// The search for seasons, which runs once and on all of the training readings.
struct SeasonSearch {
    /// Centered, with NaN for a gap or an outlier.
    readings: Vec<f32>,
    periods: OnceLock<Vec<usize>>,
}

impl SeasonSearch {
    fn get_periods(&self, step: Step) -> &[usize] {
        let to_reading = |&value: &f32| if value.is_finite() { value.into() } else { f64::NAN };
        self.periods.get_or_init(|| {
            super::find_periods(&self.readings.iter().map(to_reading).collect::<Vec<_>>(), step)
        })
    }
}

impl<'a> Training<'a> {
    /// Takes the steps of `series` before `end`.
    pub fn new(series: &'a Series, end: usize, options: &'a Options<'a>) -> Result<Self> {
        let readings = &series.values[..end];
        let mut domain = Domain::infer(series, readings, options.bounds)?;
        let origin = domain.choose_origin(readings);
        let center = |&value: &f64| crate::replay::offset(value, origin);
        let mut centered: Vec<f32> = readings.iter().map(center).collect();
        let outliers = remove_outliers(&mut centered, domain.angle_range, series.step());
        if !outliers.indices.is_empty() {
            let mut readings = readings.to_vec();
            outliers.indices.iter().for_each(|&index| readings[index] = f64::NAN);
            domain = Domain::infer(series, &readings, options.bounds)?;
        }
        let mut observed: Vec<bool> = centered.iter().map(|value| value.is_finite()).collect();
        let Some(start) = observed.iter().position(|&observed| observed) else {
            return Err(Error::TooFewRows { what: "a model".into(), needed: 1, found: 0 });
        };

        let gap_count = centered[start..].iter().filter(|value| !value.is_finite()).count();
        let season_search = Arc::new(SeasonSearch { readings: centered, periods: OnceLock::new() });
        let find_seasons = || season_search.get_periods(series.step());
        // Rare gaps hardly change a fit, and are not worth the search.
        let period = (100 * gap_count > end).then(find_seasons).and_then(<[usize]>::first);
        let mut offsets: Vec<f32> = impute_gaps(&season_search.readings, period.copied()).collect();
        let floor = domain.min.as_ref().map(center);
        fill_daily_gaps(&mut offsets[start..], &mut observed[start..], series.step(), floor);
        let horizon = options.horizon.unwrap_or_else(|| super::default_horizon(find_seasons()));
        let drivers = Table::new(series, drivers::name(series, end, options)?, end + horizon)?;
        let has_calendar = drivers.has_known() || !options.holidays.is_empty();
        let drivers = Arc::new(drivers);
        let features = Features::new(
            series,
            drivers.clone(),
            start..end,
            horizon,
            options.holidays,
            has_calendar,
        );
        Ok(Self {
            series,
            origin,
            offsets: offsets.into(),
            validation: last_fifth(&observed),
            observed: observed.into(),
            start,
            horizon,
            drivers,
            features: Arc::new(features),
            seed: options.seed,
            copies: 1,
            is_trial: false,
            options,
            domain,
            outlier_count: outliers.indices.len(),
            min_peak: outliers.min_peak,
            season_search,
        })
    }

    /// The same, but for its steps from `end` on, and with a validation part of its own. Its
    /// origin, seasons and the scales of its features stay those of the whole.
    pub fn until(&self, end: usize) -> Result<Self> {
        if end <= self.start {
            return Err(Error::TooFewRows { what: "a model".into(), needed: 1, found: 0 });
        }
        let (offsets, observed) = (self.offsets[..end].into(), &self.observed[..end]);
        Ok(Self {
            offsets,
            validation: last_fifth(observed),
            observed: observed.into(),
            ..self.clone()
        })
    }

    /// The same training set with other `options`, such as another budget.
    pub fn with_options(&self, options: &'a Options<'a>) -> Self {
        Self { options, ..self.clone() }
    }

    /// The step after the last one that may be seen.
    pub fn end(&self) -> usize {
        self.offsets.len()
    }

    /// The number of real readings.
    pub fn readings(&self) -> usize {
        self.observed.iter().filter(|&&observed| observed).count()
    }

    /// The lengths of its seasons in steps, strongest first.
    pub fn seasons(&self) -> &[usize] {
        self.season_search.get_periods(self.series.step())
    }

    /// Refuses a series with fewer than `needed` readings.
    pub fn require(&self, what: &str, needed: usize) -> Result<()> {
        match self.readings() {
            found if found < needed => Err(Error::TooFewRows { what: what.into(), needed, found }),
            _ => Ok(()),
        }
    }

    /// Refuses a model of this many bytes if it is over the budget, or beyond any computer.
    pub fn admit(&self, what: &str, flash: usize, ram: usize) -> Result<()> {
        let Options { flash: flash_budget, ram: ram_budget, .. } = self.options;
        let limits = [
            (
                "flash",
                flash.saturating_mul(self.copies),
                flash_budget.unwrap_or(MAX_BYTES).min(MAX_BYTES),
            ),
            ("RAM", ram, ram_budget.unwrap_or(MAX_RAM).min(MAX_RAM)),
        ];
        match limits.into_iter().find(|(_, needed, limit)| needed > limit) {
            Some((memory, needed, limit)) => {
                Err(Error::TooLarge { what: what.into(), memory, needed, limit })
            }
            None => Ok(()),
        }
    }

    /// Tells the user how far fitting is. On `Break`, return at once: the result is discarded.
    pub fn report(&self, progress: Progress) -> ControlFlow<()> {
        self.options.progress.map_or(ControlFlow::Continue(()), |callback| callback(progress))
    }
}

/// Where the last fifth of the readings starts, so that gaps at the end do not leave it empty.
fn last_fifth(observed: &[bool]) -> usize {
    let kept_back = (observed.iter().filter(|&&it| it).count() / 5).min(MAX_VALIDATION);
    let latest_readings = (0..observed.len()).rev().filter(|&step| observed[step]).take(kept_back);
    latest_readings.last().unwrap_or(observed.len())
}

/// Zero, unless the readings move so little for their size that f32 would blur the movement.
pub fn choose_origin(values: &[f64]) -> f32 {
    let readings = values.iter().rev().filter(|value| (**value as f32).is_finite());
    let recent: Vec<f64> = readings.take(1000).copied().collect();
    let Some(&latest) = recent.first() else { return 0.0 };
    let travel: f64 = recent.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum();
    // f32 has 24 bits. Keep ten of them below a typical change, with as round an origin as will.
    let reach = travel / recent.len() as f64 * 16384.0;
    let mut origins = [0.0, latest.round() as f32].into_iter();
    origins.find(|&origin| (latest - f64::from(origin)).abs() <= reach).unwrap_or(latest as f32)
}
