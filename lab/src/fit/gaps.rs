//! What fitting sees at the steps that have no reading.

use crate::series::calendar::{DAY, length};
use tinycast_core::Step;
use tinycast_core::online::SWITCH_OFF_CHANGES;

/// The cycles over which the profile of [`impute_gaps`] forgets.
const PROFILE_MEMORY: f32 = 8.0;

/// Fills each NaN with `latest + profile(step) − profile(step of latest)`, from earlier readings
/// only. That stands in for the model's own forecast, which fills gaps once there is a model. With
/// no `period`, or at a phase with no reading yet, the last value holds. Leading gaps are zeros.
pub fn impute_gaps(readings: &[f32], period: Option<usize>) -> impl Iterator<Item = f32> {
    // For each phase, the running mean and the number of its readings.
    let mut profile = vec![(f32::NAN, 0.0); period.unwrap_or(0)];
    let (mut latest, mut residual) = (0.0, f32::NAN);
    readings.iter().enumerate().map(move |(step, &reading)| {
        let bin = step.checked_rem(profile.len()).map(|phase| &mut profile[phase]);
        let expected = bin.as_ref().map_or(f32::NAN, |(mean, _)| *mean);
        if reading.is_finite() {
            (latest, residual) = (reading, reading - expected);
            if let Some((mean, count)) = bin {
                *count = f32::min(*count + 1.0, PROFILE_MEMORY);
                *mean = if residual.is_finite() { expected + residual / *count } else { reading };
            }
        } else if (expected + residual).is_finite() {
            latest = expected + residual;
        }
        latest
    })
}

/// Makes targets of the gaps of four hours to a day, if at least every other day has one: an
/// inverter's nights, or a shop's closed hours. With no target there, a model would extrapolate.
/// Their imputed `values` become `floor` if the series switches off on its way to that bound.
pub fn fill_daily_gaps(values: &mut [f32], is_target: &mut [bool], step: Step, floor: Option<f32>) {
    let steps_per_day = if step == Step::Row { 0 } else { (DAY / length(step)) as usize };
    let (mut gaps, mut start) = (Vec::new(), 0);
    let (mut travel, mut change_count) = (0.0, 0);
    for run in is_target.chunk_by(bool::eq) {
        let steps = start..start + run.len();
        start = steps.end;
        if run[0] {
            let changes = values[steps].windows(2).map(|pair| f64::from((pair[1] - pair[0]).abs()));
            (travel, change_count) = (travel + changes.sum::<f64>(), change_count + run.len() - 1);
        } else if ((steps_per_day / 6).max(2)..steps_per_day).contains(&run.len()) {
            gaps.push(steps);
        }
    }
    if gaps.len() < 2 || 2 * gaps.len() * steps_per_day < is_target.len() {
        return;
    }
    let max_distance = SWITCH_OFF_CHANGES * (travel / change_count as f64) as f32;
    let floor = floor.filter(|floor| {
        let near = gaps.iter().filter(|gap| values[gap.start - 1] - floor <= max_distance);
        2 * near.count() > gaps.len()
    });
    for gap in gaps {
        is_target[gap.clone()].fill(true);
        if let Some(floor) = floor {
            values[gap].fill(floor);
        }
    }
}
