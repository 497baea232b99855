//! Daylight-saving changes, for models whose seasons follow the wall clock.
//!
//! Such a model forecasts consecutive wall-clock steps. Where the clock changes by `shift` steps,
//! the values from there on become `values[index + shift]`, clamped to the ends of the slice.

/// A change of the wall clock's offset from UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct ClockChange {
    /// The index of the first step on the new offset.
    pub step_index: u32,
    /// The steps by which the clock goes forward, or back if negative.
    pub shift: i32,
}

/// The changes of a series' clock, in order, and the index of the current step.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct ClockChanges<'a> {
    pub changes: &'a [ClockChange],
    pub step_index: u32,
}

/// The changes that a sample carries. Without the cargo feature it has no size, and none of this
/// module is linked.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub(crate) struct ClockSchedule<'a>(pub [ClockChanges<'a>; cfg!(feature = "dst") as usize]);

impl<'a> ClockSchedule<'a> {
    pub const NONE: Self = Self([ClockChanges { changes: &[], step_index: 0 }; _]);

    #[inline(always)]
    pub fn get_changes(&self) -> Option<&ClockChanges<'a>> {
        self.0.first().filter(|clock| !clock.changes.is_empty())
    }
}

impl ClockChanges<'_> {
    /// Aligns the window before the current step, if the clock changes at that step.
    pub fn shift_window(&self, window: &mut [f32]) {
        let change = self.changes.iter().find(|change| change.step_index == self.step_index);
        if let Some(change) = change.filter(|change| change.is_day_within(window.len())) {
            shift_values(window, 0, change.shift);
        }
    }

    /// Aligns the forecast of a model that remembers `seasonal_steps` steps.
    pub fn shift_forecast(&self, forecast: &mut [f32], seasonal_steps: usize) {
        for change in self.changes.iter().filter(|change| change.is_day_within(seasonal_steps)) {
            if let Some(start) = change.step_index.checked_sub(self.step_index.wrapping_add(1)) {
                shift_values(forecast, start as usize, change.shift);
            }
        }
    }
}

impl ClockChange {
    /// Whether `step_count` steps span a day, given that the clock changes by an hour. A model
    /// with a shorter memory has no daily season to align.
    fn is_day_within(&self, step_count: usize) -> bool {
        step_count / 24 >= self.shift.unsigned_abs() as usize
    }
}

fn shift_values(values: &mut [f32], start: usize, shift: i32) {
    let cells = core::cell::Cell::from_mut(values).as_slice_of_cells();
    let copy_value = |(index, cell): (usize, &core::cell::Cell<f32>)| {
        let source = cells.get(index.saturating_add_signed(shift as isize)).or(cells.last());
        cell.set(source.unwrap_or(cell).get());
    };
    let targets = cells.iter().enumerate().skip(start);
    if shift > 0 { targets.for_each(copy_value) } else { targets.rev().for_each(copy_value) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_skip_or_repeat_from_the_change_on() {
        let shift_ramp = |shift, seasonal_steps| {
            let mut forecast = [1.0, 2.0, 3.0, 4.0, 5.0];
            let changes = &[ClockChange { step_index: 13, shift }];
            ClockChanges { changes, step_index: 10 }.shift_forecast(&mut forecast, seasonal_steps);
            forecast
        };
        assert_eq!(shift_ramp(1, 24), [1.0, 2.0, 4.0, 5.0, 5.0]);
        assert_eq!(shift_ramp(-1, 24), [1.0, 2.0, 2.0, 3.0, 4.0]);
        assert_eq!(shift_ramp(1, 23), [1.0, 2.0, 3.0, 4.0, 5.0]);
    }
}
