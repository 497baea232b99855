//! What a backtest measures.

use crate::replay::{Estimate, align_angle};
use tinycast_core::Metrics;

/// A model's errors, beside the naive forecast's on the same points.
#[derive(Clone, Debug, Default)]
pub struct Score {
    /// The model's.
    pub errors: Metrics,
    /// Those of repeating the latest reading.
    pub naive: Metrics,
    /// The alarms that the held-out readings raised.
    pub alarms: usize,
    /// The spread of the readings, and of the errors.
    variances: [Variance; 2],
    /// The points that had an interval, and the sums over them.
    intervals: f64,
    covered: f64,
    widths: f64,
    penalties: f64,
    /// Where the intervals scored are an ensemble's spread: whether the calibrated ones held.
    calibrated: Variance,
}

/// Welford's running mean and sum of squares.
#[derive(Clone, Copy, Debug, Default)]
struct Variance {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Variance {
    fn push(&mut self, value: f64) {
        let distance = value - self.mean;
        self.count += 1.0;
        self.mean += distance / self.count;
        self.squares += distance * (value - self.mean);
    }
}

impl Score {
    /// MAE over the naive MAE: below one is better than naive.
    pub fn vs_naive(&self) -> Option<f64> {
        self.errors.mase(&self.naive)
    }

    /// The share of readings that fell inside their interval.
    pub fn coverage(&self) -> Option<f64> {
        self.mean(self.covered)
    }

    /// Where the intervals are an ensemble's spread, the coverage of the calibrated ones.
    pub fn calibrated_coverage(&self) -> Option<f64> {
        (self.calibrated.count > 0.0).then_some(self.calibrated.mean)
    }

    /// One less the variance of the errors over that of the readings.
    pub fn explained_variance(&self) -> Option<f64> {
        let [readings, errors] = self.variances;
        (readings.squares > 0.0).then(|| 1.0 - errors.squares / readings.squares)
    }

    /// The mean width of the intervals.
    pub fn width(&self) -> Option<f64> {
        self.mean(self.widths)
    }

    /// Winkler's interval score: the width, plus `2 / (1 − level)` times any distance outside.
    pub fn interval_score(&self) -> Option<f64> {
        self.mean(self.widths + self.penalties)
    }

    /// Scores one step. A gap is not scored.
    pub fn push(&mut self, actual: f64, estimate: Estimate, naive: f64, level: f32) {
        self.errors.push(actual, estimate.value);
        self.naive.push(actual, naive);
        if !actual.is_nan() {
            self.variances[0].push(actual);
            self.variances[1].push(actual - estimate.value);
        }
        if let Some((lower, upper)) = estimate.interval.filter(|_| !actual.is_nan()) {
            let outside = (lower - actual).max(actual - upper).max(0.0);
            self.intervals += 1.0;
            self.covered += f64::from(outside == 0.0);
            self.widths += upper - lower;
            self.penalties += 2.0 * outside / f64::from(1.0 - level);
        }
    }

    /// Scores the calibrated interval of a step whose spread was pushed.
    pub(super) fn push_calibrated(&mut self, actual: f64, interval: Option<(f64, f64)>) {
        if let Some((lower, upper)) = interval.filter(|_| !actual.is_nan()) {
            self.calibrated.push(f64::from((lower..=upper).contains(&actual)));
        }
    }

    fn mean(&self, sum: f64) -> Option<f64> {
        (self.intervals > 0.0).then(|| sum / self.intervals)
    }
}

/// The one-step naive errors on `values`, which scale MASE.
pub fn mase_scale(values: &[f64], is_angle: bool) -> Metrics {
    let mut naive = Metrics::new();
    values.windows(2).for_each(|pair| naive.push(pair[1], align_angle(pair[0], pair[1], is_angle)));
    naive
}
