//! A series: values on an even grid of steps, and the times of those steps.

mod angle;
pub(crate) mod cadence;
pub(crate) mod calendar;
pub(crate) mod coverage;
pub(crate) mod grid;
pub(crate) mod span;
mod stamp;
mod timeline;

use std::ops::Range;

pub use angle::is_angle;
pub use calendar::{Clock, Zone};
pub use span::{Span, SpanError, describe_step};
pub use stamp::Stamp;
pub(crate) use timeline::Anchor;
pub use timeline::{TimeError, Timeline};
use tinycast_core::resample::Aggregate;
use tinycast_core::time::Step;

/// One column's readings, with one value for each step.
#[derive(Clone, Debug)]
pub struct Series {
    /// The column's name, safe to print.
    pub name: String,
    /// Its unit, where the file gives one apart from the name.
    pub unit: Option<String>,
    /// A finite value for each step, or NaN for a gap.
    pub values: Vec<f64>,
    /// When each step is.
    pub timeline: Timeline,
    /// Other columns, on the same steps.
    pub drivers: Vec<Driver>,
    /// How the readings of each step became its value.
    pub aggregate: Aggregate,
    /// Whether the values are directions in degrees. They keep the column's own convention: from
    /// -180 to 180 if it has negative values and none above 180, and otherwise from 0 to 360.
    pub is_angle: bool,
    /// The readings within the steps, in order, if [`crate::read::Options::keeps_readings`] is set.
    pub readings: Vec<StepReading>,
}

/// A reading that is only a part of its step, which a limit checks before the step ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepReading {
    /// The index of its step. It is the series' length if that step is unfinished.
    pub step: usize,
    /// Its own time.
    pub stamp: Stamp,
    /// The reading, or the step's total so far for a sum or a change.
    pub value: f64,
}

/// Another column of a series' file.
#[derive(Clone, Debug)]
pub struct Driver {
    /// The column's name, safe to print.
    pub name: String,
    /// A number, or a category's position in `labels`, for each step. NaN is a gap.
    pub values: Vec<f64>,
    /// The categories in order of appearance, or `None` for a numeric column.
    pub labels: Option<Vec<String>>,
}

impl Series {
    /// A series named `value`. Unless `step` is a row, it starts on Monday 2024-01-01 at midnight.
    pub fn from_values(values: Vec<f64>, step: Step) -> Self {
        const START: i64 = 19_723 * calendar::DAY;
        let timeline = match step {
            Step::Row => Timeline::rows(),
            _ => Timeline::new(Clock::Wall, START, step),
        };
        Self {
            name: "value".into(),
            unit: None,
            values,
            timeline,
            drivers: Vec::new(),
            aggregate: Aggregate::Mean,
            is_angle: false,
            readings: Vec::new(),
        }
    }

    /// The number of steps, gaps included.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no steps.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The distance from one value to the next.
    pub fn step(&self) -> Step {
        self.timeline.step()
    }

    /// The number of steps with no value.
    pub fn gaps(&self) -> usize {
        self.values.iter().filter(|value| value.is_nan()).count()
    }

    /// A copy of the steps in `range`, which keep their times. It has no `readings`.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let slice_driver = |driver: &Driver| Driver {
            name: driver.name.clone(),
            values: driver.values[range.clone()].to_vec(),
            labels: driver.labels.clone(),
        };
        Self {
            name: self.name.clone(),
            unit: self.unit.clone(),
            values: self.values[range.clone()].to_vec(),
            timeline: self.timeline.skip(range.start),
            drivers: self.drivers.iter().map(slice_driver).collect(),
            aggregate: self.aggregate,
            is_angle: self.is_angle,
            readings: Vec::new(),
        }
    }
}

/// How many of `values` are no gap, and their mean. It is summed from the first of them, so that
/// a large level costs no precision and a constant comes back exactly.
pub(crate) fn known_mean(values: &[f64]) -> Option<(usize, f64)> {
    let mut known = values.iter().filter(|value| !value.is_nan());
    let first = known.next()?;
    let (count, excess) =
        known.fold((1, 0.0), |(count, sum), value| (count + 1, sum + (value - first)));
    Some((count, first + excess / count as f64))
}
