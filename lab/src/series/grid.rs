//! Lays timed readings on steps. Core's resampler does the arithmetic; this adds the calendar.

use tinycast_core::resample::{Aggregate, Phase, Resampler};
use tinycast_core::time::Step;

use super::angle::AngleConvention;
use super::cadence::{Cadence, median};
use super::calendar::{DAY, length};
use super::{Anchor, Clock};

/// Where a series' steps lie.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    pub clock: Clock,
    pub step: Step,
    /// The time of the first step.
    pub start: i64,
    pub phase: Phase,
}

impl Grid {
    /// The grid of `step` for readings that come at `cadence` and begin with `times`, of which
    /// there is at least one. Steady readings at their own step set its phase. Any other grid
    /// keeps to the clock.
    pub fn new(clock: Clock, step: Step, cadence: Cadence, times: &[i64]) -> Self {
        let (start, phase) = if cadence.steady && cadence.step == step {
            (first_beat(&clock, step, times), Phase::Following)
        } else {
            let tenth = length(step).min(length(cadence.step)) / 10;
            // A month's last day is within a tenth of the next month, and yet no part of it.
            let jitters = cadence.steady && length(cadence.step) < DAY;
            let early = if jitters { tenth } else { 0 };
            (clock.floor(times[0] + early, step), Phase::Fixed { early })
        };
        Self { clock, step, start, phase }
    }

    #[inline]
    fn position(&self, time: i64) -> i64 {
        self.clock.position(time, self.step)
    }

    /// About how many steps reach from the start to `time`.
    pub fn steps_to(&self, time: i64) -> usize {
        ((self.position(time) - self.position(self.start)) / length(self.step)).max(0) as usize + 1
    }
}

/// The beat nearest to the first reading, on the clock if the readings only just miss it.
fn first_beat(clock: &Clock, step: Step, times: &[i64]) -> i64 {
    let first = times[0];
    if !matches!(step, Step::Duration { .. }) {
        return first;
    }
    let miss = |time: i64, period: i64| (time + period / 2).rem_euclid(period) - period / 2;
    let since_first = |&time| clock.position(time, step) - clock.position(first, step);
    let early_times = times.iter().take(9);
    let mut misses: Vec<_> = (early_times.map(|t| miss(since_first(t), length(step)))).collect();
    misses.sort_unstable();
    let beat = first + median(&misses).unwrap_or(0);
    let period = length(step).min(DAY);
    let off_clock = miss(clock.wall(beat), period);
    let spread = misses[misses.len() - 1] - misses[0];
    let is_jitter = off_clock.abs() <= spread.clamp(period / 100, period / 10);
    if is_jitter { beat - off_clock } else { beat }
}

/// One column's readings on their way into the steps of a [`Grid`].
#[derive(Clone, Debug)]
pub(crate) struct Gridder {
    pub grid: Grid,
    resampler: Resampler<f64>,
    /// The step that is taking readings.
    pub index: usize,
    /// The latest step whose time was set, and not counted from another's.
    pub anchor: Anchor,
    anchor_position: i64,
    /// `Some` if the readings are directions.
    convention: Option<AngleConvention>,
    is_total: bool,
    has_negative_reading: bool,
}

impl Gridder {
    pub fn new(grid: Grid, aggregate: Aggregate, holds: bool) -> Self {
        let (index, time) = (0, grid.start);
        let start = grid.position(time);
        let resampler = Resampler::new(start, length(grid.step), grid.phase, aggregate);
        Self {
            resampler: if holds { resampler.holding() } else { resampler },
            grid,
            index,
            anchor: Anchor { index, time },
            anchor_position: start,
            convention: None,
            is_total: matches!(aggregate, Aggregate::Sum | Aggregate::Change),
            has_negative_reading: false,
        }
    }

    /// Averages the readings as directions in degrees if `is_angle`.
    pub fn with_angles(mut self, is_angle: bool) -> Self {
        if is_angle {
            self.resampler = self.resampler.circular();
            self.convention = Some(AngleConvention::default());
        }
        self
    }

    /// Takes a reading, or NaN for a missing one, and returns the steps that ended before it.
    #[inline]
    pub fn push(&mut self, time: i64, value: f64) -> impl Iterator<Item = Option<f64>> + use<> {
        let convention = self.convention.unwrap_or_default();
        if let Some(convention) = &mut self.convention {
            convention.observe(value);
        }
        self.has_negative_reading |= value < 0.0;
        let position = self.grid.position(time);
        let closed = (self.resampler).push(position, Some(value).filter(|value| !value.is_nan()));
        if closed.steps() > 0 {
            self.index += closed.steps() as usize;
            let step = length(self.grid.step);
            let counted = self.anchor_position + (self.index - self.anchor.index) as i64 * step;
            let has_left = |position: i64| (position - counted).abs() > step / 10;
            if has_left(self.resampler.start()) && has_left(position) {
                let index = self.index;
                (self.anchor, self.anchor_position) = (Anchor { index, time }, position);
            }
        }
        closed.map(move |value| value.map(|value| convention.convert(value)))
    }

    /// The time of the open step, or of a later one.
    pub fn time(&self, index: usize) -> i64 {
        let count = (index - self.anchor.index) as i64;
        (self.grid.clock).advance(self.anchor.time, self.grid.step, count)
    }

    /// The value so far of the step that is taking readings.
    pub fn open_value(&self) -> Option<f64> {
        let convention = self.convention.unwrap_or_default();
        self.resampler.open_value().map(|value| convention.convert(value))
    }

    /// What a limit checks after `reading` was pushed: the reading, or the step's total so far.
    /// A total that can fall again is only checked when its step ends.
    pub fn get_limit_value(&self, reading: f64) -> Option<f64> {
        match self.is_total {
            _ if reading.is_nan() => None,
            true => self.open_value().filter(|_| !self.has_negative_reading),
            false => Some(reading),
        }
    }

    /// Resamples a whole column, and returns its steps with their anchors. It calls `on_row` after
    /// each row. A meter's glitches must already be removed.
    pub fn run(
        mut self,
        times: &[i64],
        readings: &[f64],
        mut on_row: impl FnMut(&Self, i64, f64),
    ) -> (Vec<f64>, Vec<Anchor>) {
        self.resampler = self.resampler.without_deferral();
        let or_gap = |value: Option<f64>| value.filter(|v| v.is_finite()).unwrap_or(f64::NAN);
        let steps = times.last().map_or(0, |&last| self.grid.steps_to(last));
        let mut values = Vec::with_capacity(steps + steps / 64 + 1);
        let mut anchors = vec![self.anchor];
        for (&time, &reading) in times.iter().zip(readings) {
            for value in self.push(time, reading) {
                values.push(or_gap(value));
            }
            on_row(&self, time, reading);
            if anchors.last() != Some(&self.anchor) {
                anchors.push(self.anchor);
            }
        }
        values.push(or_gap(self.open_value()));
        (values, anchors)
    }
}
