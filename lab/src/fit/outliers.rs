//! Training readings as core's forecaster would pass them to a model.

use tinycast_core::Step;
use tinycast_core::angle::AngleRange;
use tinycast_core::outlier::{Context, Decision, OutlierFilter};

/// What the outlier filter found in a series.
#[derive(Clone, Debug, Default)]
pub struct Outliers {
    /// The outliers that no reading confirmed.
    pub indices: Vec<usize>,
    /// The size of the spikes that come on a schedule, or zero.
    pub min_peak: f32,
}

/// Replaces each unconfirmed outlier among the centered `readings` with NaN, and unwraps angles.
///
/// The filter needs a few spikes to recognize a schedule. If it finds one, a second pass accepts
/// those first spikes too.
pub fn remove_outliers(
    readings: &mut [f32],
    angle_range: Option<AngleRange>,
    step: Step,
) -> Outliers {
    let (mut indices, scheduled) = run_filter(readings, angle_range, step, 0.0);
    let mut min_peak = 0.0;
    // Among many glitches, a few have matching intervals by chance.
    if scheduled.len() >= 2 && 2 * scheduled.len() >= indices.len() {
        min_peak = scheduled.into_iter().fold(f32::MAX, f32::min);
        (indices, _) = run_filter(readings, angle_range, step, min_peak);
    }
    indices.iter().for_each(|&index| readings[index] = f32::NAN);
    Outliers { indices, min_peak }
}

/// Unwraps `readings`, and returns the outliers' indices and the sizes of the scheduled spikes.
fn run_filter(
    readings: &mut [f32],
    angle_range: Option<AngleRange>,
    step: Step,
    min_peak: f32,
) -> (Vec<usize>, Vec<f32>) {
    let (mut filter, mut indices, mut scheduled) =
        (OutlierFilter::default(), Vec::new(), Vec::new());
    let mut accepted: Option<(usize, f32)> = None;
    let mut withheld = 0.0;
    for (index, reading) in readings.iter_mut().enumerate().filter(|(_, value)| value.is_finite()) {
        let previous = accepted.map(|(_, value)| value);
        let value = angle_range.map_or(*reading, |range| range.unwrap_degrees(*reading, previous));
        let decision = accepted.map_or(Decision::Accept, |(accepted_index, previous)| {
            let gap_count = (index - accepted_index - 1) as u32;
            filter.check_reading(value, &Context { previous, withheld, gap_count, step, min_peak })
        });
        *reading = value - angle_range.map_or(0.0, |range| range.get_rebase(value));
        match decision {
            Decision::Withhold => {
                indices.push(index);
                withheld = value;
                continue;
            }
            Decision::Confirm => drop(indices.pop()),
            Decision::Scheduled => {
                scheduled.extend(previous.map(|previous| (value - previous).abs()))
            }
            Decision::Accept => {}
        }
        accepted = Some((index, *reading));
    }
    (indices, scheduled)
}
