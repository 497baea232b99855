//! Checks the limits on each reading within a step, by the rule of the firmware's alarm state.

use super::record::ALARMS;
use super::{Raised, Settings};
use std::collections::VecDeque;
use tinycast_core::alarm::Alarm;

/// An excursion ends after one step's number of readings inside the limits, or after this many.
const MAX_HOLD_READINGS: usize = 30;

/// A run of readings past one limit.
struct Excursion {
    /// Its first reading.
    start: Raised,
    last_step: usize,
    /// False if a model's alarm had already reported it.
    is_reported: bool,
}

/// The latest excursions, oldest first.
#[derive(Default)]
pub(super) struct LimitMonitor {
    excursions: VecDeque<Excursion>,
    /// While the last excursion is active, the readings since the last one past its limit.
    inside_count: Option<usize>,
    /// The number of readings in the open step, and in the last step that had any.
    reading_count: usize,
    readings_per_step: Option<usize>,
}

impl LimitMonitor {
    /// Checks a reading of `step`, and returns the alarm that it raises. `model_alarm` is the limit
    /// that a model has already reported. For a total so far, `is_total` skips the lower limit.
    pub fn check_reading(
        &mut self,
        step: usize,
        value: f64,
        is_total: bool,
        settings: &Settings,
        model_alarm: impl FnOnce(&Self) -> Option<Alarm>,
    ) -> Option<Alarm> {
        self.reading_count += 1;
        self.extend_excursion(step);
        let passed = find_passed_limit(value, settings);
        let Some(alarm) = passed.filter(|&alarm| !is_total || alarm == Alarm::Above) else {
            let hold_count = self.readings_per_step.unwrap_or(usize::MAX).max(self.reading_count);
            let inside_count = self.inside_count.map(|count| count + 1);
            self.inside_count =
                inside_count.filter(|&count| count < hold_count.min(MAX_HOLD_READINGS));
            return None;
        };
        let is_new = self.get_active_alarm() != Some(alarm);
        self.inside_count = Some(0);
        if !is_new {
            return None;
        }
        let is_reported = model_alarm(self) != Some(alarm);
        let start = Raised { step, alarm, value, crosses_in: Some(0) };
        self.excursions.push_back(Excursion { start, last_step: step, is_reported });
        self.excursions.drain(..self.excursions.len().saturating_sub(ALARMS));
        is_reported.then_some(alarm)
    }

    /// Ends `step`. If none of its readings was checked, its `value` stands for them.
    pub fn end_step(&mut self, step: usize, value: f64, settings: &Settings) {
        self.extend_excursion(step);
        match std::mem::take(&mut self.reading_count) {
            0 if value.is_nan()
                || find_passed_limit(value, settings) == self.get_active_alarm() => {}
            0 => self.inside_count = None,
            reading_count => self.readings_per_step = Some(reading_count),
        }
    }

    /// The limit of the active excursion.
    pub fn get_active_alarm(&self) -> Option<Alarm> {
        self.inside_count.and(self.excursions.back()).map(|excursion| excursion.start.alarm)
    }

    /// The alarms that readings have raised, oldest first.
    pub fn get_alarms(&self) -> impl Iterator<Item = Raised> {
        let reported = self.excursions.iter().filter(|excursion| excursion.is_reported);
        reported.map(|excursion| excursion.start)
    }

    /// Whether a model's alarm is for the same event as an excursion.
    pub fn is_duplicate(&self, raised: &Raised) -> bool {
        let first = self.excursions.partition_point(|excursion| excursion.last_step < raised.step);
        let mut overlapping = self
            .excursions
            .range(first..)
            .take_while(|excursion| excursion.start.step <= raised.step);
        overlapping.any(|excursion| {
            matches!(raised.alarm, Alarm::Surprise | Alarm::Shift)
                || raised.alarm == excursion.start.alarm
        })
    }

    fn extend_excursion(&mut self, step: usize) {
        if let Some(excursion) = self.inside_count.and(self.excursions.back_mut()) {
            excursion.last_step = step;
        }
    }
}

fn find_passed_limit(value: f64, settings: &Settings) -> Option<Alarm> {
    let above = settings.above.filter(|&limit| value > limit).map(|_| Alarm::Above);
    above.or(settings.below.filter(|&limit| value < limit).map(|_| Alarm::Below))
}
