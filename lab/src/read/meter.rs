//! Recognizes a cumulative meter, and removes the glitches from its log.

use tinycast_core::resample::Meter;

use super::names;
use crate::text::excerpt;

/// Replaces the glitches in `totals` by NaN, and returns their count.
///
/// Core's [`Meter`] recognizes a glitch when it ends. A file can then go back and remove it.
pub(super) fn remove_glitches(totals: &mut [f64]) -> usize {
    let mut removed_count = remove_leading_zeros(totals);
    let Some(first) = totals.iter().position(|total| !total.is_nan()) else { return 0 };
    let mut meter = Meter::new(totals[first]);
    for index in first + 1..totals.len() {
        if !totals[index].is_nan() {
            meter.push(totals[index]);
            removed_count += remove_last(&mut totals[..index], meter.glitch_length() as usize);
        }
    }
    removed_count + remove_last(totals, meter.deferred_count() as usize)
}

/// A log that starts during a glitch has zeros, and then a total of over 100 times the next gains.
fn remove_leading_zeros(totals: &mut [f64]) -> usize {
    let Some(first) = totals.iter().position(|&total| total > 0.0) else { return 0 };
    let pairs = totals[first..].windows(2).take(20);
    let largest_gain = pairs.map(|pair| pair[1] - pair[0]).fold(0.0, f64::max);
    let is_glitch = largest_gain > 0.0 && totals[first] > 100.0 * largest_gain;
    if is_glitch { remove_last(&mut totals[..first], first) } else { 0 }
}

/// Replaces the last `count` readings of `totals` by NaN, and returns how many there were.
fn remove_last(totals: &mut [f64], count: usize) -> usize {
    let readings = totals.iter_mut().rev().filter(|total| !total.is_nan()).take(count);
    readings.map(|total| *total = f64::NAN).count()
}

/// Counts the rises and falls of a column or channel.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeterDetector {
    previous: Option<f64>,
    rise_count: usize,
    reset_count: usize,
    /// Whether the readings are negative or fell without a reset, which rules out a meter.
    is_excluded: bool,
}

impl MeterDetector {
    /// Returns false once the readings cannot be those of a meter.
    pub fn observe(&mut self, reading: f64) -> bool {
        if !reading.is_nan() {
            let previous = self.previous.replace(reading).unwrap_or(reading);
            self.rise_count += usize::from(reading > previous);
            self.reset_count += usize::from(reading < previous);
            self.is_excluded |= reading < 0.0 || (previous / 2.0..previous).contains(&reading);
        }
        !self.is_excluded
    }

    /// The hint to use `--aggregate change`, if the readings so far are those of a meter.
    pub fn get_hint(&self, name: &str) -> Option<String> {
        let is_meter = !self.is_excluded && self.rise_count >= 10 + 5 * self.reset_count;
        (is_meter && !names::mentions(name, "temp temperature")).then(|| {
            format!(
                "{} looks like a cumulative meter; --aggregate change gives the gain in each step",
                excerpt(name)
            )
        })
    }
}

/// Whether `label`, a name with its unit, is typical of a cumulative meter.
pub(crate) fn is_meter_label(label: &str) -> bool {
    names::mentions(
        label,
        "meter energy total counter odometer consumption pulses kwh wh mwh m3 m³",
    )
}
