//! The daylight-saving changes of a timeline, as core takes them.

use crate::series::calendar::{DAY, length};
use crate::series::{Clock, Timeline};
use std::ops::Range;
use tinycast_core::ClockChange;

/// The changes at `steps` that move the wall clock by at least one step.
pub fn find_clock_changes(timeline: &Timeline, steps: Range<usize>) -> Vec<ClockChange> {
    let (clock, step_length) = (timeline.clock(), length(timeline.step()));
    if !matches!(clock, Clock::Utc(_)) || step_length >= DAY {
        return Vec::new();
    }
    let get_offset = |step: usize| clock.wall(timeline.time(step)) - timeline.time(step);
    // No zone changes twice in a day, so each day is searched by bisection.
    let steps_per_day = (DAY / step_length) as usize;
    let find_change = |mut before: usize| {
        let mut after = (before + steps_per_day).min(steps.end);
        let offset = get_offset(before);
        let shift = ((get_offset(after) - offset) / step_length) as i32;
        while shift != 0 && after - before > 1 {
            let middle = before.midpoint(after);
            *(if get_offset(middle) == offset { &mut before } else { &mut after }) = middle;
        }
        (shift != 0).then_some(ClockChange { step_index: after as u32, shift })
    };
    steps.clone().step_by(steps_per_day).filter_map(find_change).collect()
}
