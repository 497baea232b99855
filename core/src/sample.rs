//! What a forecaster is told at each step.

use crate::LocalTime;
use crate::dst::ClockSchedule;

/// One step's reading or gap, with its time and drivers if there are any.
///
/// A bare `f32` converts into one. NaN and infinity are gaps.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Sample<'a> {
    value: f32,
    is_offset: bool,
    pub(crate) time: Option<LocalTime>,
    pub(crate) drivers: &'a [f32],
    pub(crate) clock_schedule: ClockSchedule<'a>,
}

impl<'a> Sample<'a> {
    /// A step with no reading. It keeps its place in time.
    pub const GAP: Self = Self::new(f32::NAN);

    /// A reading in the sensor's units.
    pub const fn new(reading: f32) -> Self {
        Self {
            value: reading,
            is_offset: false,
            time: None,
            drivers: &[],
            clock_schedule: ClockSchedule::NONE,
        }
    }

    /// A reading less the model's [origin](crate::Model::origin), for values that f32 cannot hold.
    pub const fn offset(offset: f32) -> Self {
        Self { is_offset: true, ..Self::new(offset) }
    }

    /// Adds the time of this step.
    pub const fn at(self, time: LocalTime) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Adds this step's drivers, in the model's order, and after them a row like that for any
    /// number of steps ahead. Of those rows, only the drivers that are known in advance are read.
    ///
    /// A category is its label's position, or −1 for another. Where a value is NaN or left off,
    /// the last one holds.
    pub const fn with_drivers(self, drivers: &'a [f32]) -> Self {
        Self { drivers, ..self }
    }

    /// Adds the daylight-saving `changes` of the series, in order, and this step's index among
    /// theirs. Daily patterns then keep their wall-clock time across a change inside the horizon.
    #[cfg(feature = "dst")]
    pub const fn with_clock_changes(
        self,
        changes: &'a [crate::ClockChange],
        step_index: u32,
    ) -> Self {
        Self {
            clock_schedule: ClockSchedule([crate::dst::ClockChanges { changes, step_index }]),
            ..self
        }
    }

    /// The reading less `origin`, which is not finite for a gap.
    pub fn offset_from(&self, origin: f32) -> f32 {
        if self.is_offset { self.value } else { self.value - origin }
    }
}

impl From<f32> for Sample<'_> {
    fn from(reading: f32) -> Self {
        Self::new(reading)
    }
}

impl From<Option<f32>> for Sample<'_> {
    fn from(reading: Option<f32>) -> Self {
        reading.map_or(Self::GAP, Self::new)
    }
}
