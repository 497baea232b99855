//! A causal filter that withholds an extreme reading until the next one confirms it.
//!
//! The filter tracks the peak absolute change between consecutive steps. A change of more than
//! 2.5 times the peak is extreme. The reading is accepted if the reading before it was extreme too
//! (a level shift), or if outliers recur on a schedule, as those of a timer do. Otherwise it is
//! withheld.
//!
//! It reads no forecast, so fitting, warm-up and live forecasting all reject the same readings.

use crate::format::Tag;
use crate::{Model, Step};
use bytemuck::{Pod, Zeroable};

/// A factor of two, in units of [`to_log_magnitude`].
const OCTAVE: u32 = 256;
/// The ratio of an extreme change to the peak: about 2.5.
const THRESHOLD: u32 = 4 * OCTAVE / 3;
/// The readings that only initialize the peak.
const WARM_UP_COUNT: u8 = 16;

/// The reading is withheld.
const PENDING: u8 = 1;
/// The reading was a scheduled spike, so the return from it is not extreme.
const SCHEDULED: u8 = 2;
/// Three outliers within this many steps of a constant signal show its resolution.
const DITHER_STEPS: u16 = 64;

/// What the filter decided about a reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// The model gets the reading. If the previous reading was withheld, it was a glitch.
    Accept,
    /// The model gets the reading, and the previous one, which was withheld.
    Confirm,
    /// The model gets the reading, which is extreme but came on schedule.
    Scheduled,
    /// The model gets a gap.
    Withhold,
}

/// What a reading is compared with.
#[derive(Clone, Copy, Debug)]
pub struct Context {
    /// The model's value for the step before.
    pub previous: f32,
    /// The pending outlier, if there is one.
    pub withheld: f32,
    /// The steps since the last accepted reading.
    pub gap_count: u32,
    /// The series' step.
    pub step: Step,
    /// The peak does not decay below this: the size of the scheduled spikes in training, or zero.
    pub min_peak: f32,
}

/// The filter's state. The default is a filter that has seen no reading.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct OutlierFilter {
    /// The decaying peak of the changes, as a log magnitude.
    peak: u16,
    /// The steps since the latest outlier, modulo 2¹⁶.
    elapsed_steps: u16,
    /// The steps between the latest three outliers, most recent first.
    intervals: [u16; 2],
    /// The changes seen, saturating.
    change_count: u8,
    /// [`PENDING`], [`SCHEDULED`] or zero, for the latest reading.
    status: u8,
}

impl OutlierFilter {
    /// Whether the latest reading is withheld.
    pub fn is_pending(&self) -> bool {
        self.status == PENDING
    }

    /// Forgets a withheld reading, which nothing can confirm after a discontinuity.
    pub(crate) fn clear_pending(&mut self) {
        self.status = 0;
    }

    /// Decides on `reading`. Across a gap, the threshold grows with `√(gap_count + 1)`.
    pub fn check_reading(&mut self, reading: f32, context: &Context) -> Decision {
        let status = core::mem::take(&mut self.status);
        let missing_count = context.gap_count.saturating_sub((status == PENDING).into());
        self.elapsed_steps = self.elapsed_steps.wrapping_add(missing_count as u16).wrapping_add(1);
        self.change_count = self.change_count.saturating_add(1);
        let allowance = missing_count.saturating_add(1).checked_ilog2().unwrap_or(0) * OCTAVE / 2;
        let distance = to_log_magnitude(reading - context.previous);
        let magnitude = distance.saturating_sub(allowance);
        // A repeat says nothing of how large changes are.
        let decay = if distance > 0 { self.get_decay() } else { 0 };
        let peak =
            u32::from(self.peak).saturating_sub(decay).max(to_log_magnitude(context.min_peak));
        // A real jump at most doubles a nonzero peak, so that later glitches stay extreme.
        let raised_peak = if peak == 0 { magnitude } else { peak + OCTAVE };

        let is_extreme = magnitude > peak + THRESHOLD && self.change_count > WARM_UP_COUNT;
        let (decision, peak) = match status {
            _ if !is_extreme => (Decision::Accept, peak.max(magnitude)),
            PENDING if to_log_magnitude(reading - context.withheld) < distance => {
                (Decision::Confirm, raised_peak)
            }
            PENDING => (Decision::Accept, raised_peak),
            SCHEDULED => (Decision::Accept, peak),
            _ if self.record_outlier(context.step) => (Decision::Scheduled, raised_peak),
            _ if peak == 0 && self.is_dithering() => (Decision::Accept, raised_peak),
            _ => (Decision::Withhold, peak),
        };
        self.peak = peak as u16;
        self.status = match decision {
            Decision::Withhold => PENDING,
            Decision::Scheduled => SCHEDULED,
            _ => 0,
        };
        decision
    }

    fn is_dithering(&self) -> bool {
        let [latest, earlier] = self.intervals;
        earlier > 0 && latest.saturating_add(earlier) < DITHER_STEPS
    }

    /// The peak decays as `1 / change_count` from 32 changes on, which forgets a glitch during the
    /// warm-up, and from 255 on by half in 1,024 steps.
    fn get_decay(&self) -> u32 {
        match self.change_count {
            ..32 => 0,
            u8::MAX => self.elapsed_steps.is_multiple_of(4).into(),
            count => OCTAVE >> (count | 1).ilog2(),
        }
    }

    /// Returns whether the outlier is a day or a week after the previous one, or repeats an
    /// interval that fits the clock, singly or in a pair.
    fn record_outlier(&mut self, step: Step) -> bool {
        const DAY: u64 = 86_400_000_000;
        let (interval, [latest, earlier]) = (self.elapsed_steps, self.intervals);
        (self.elapsed_steps, self.intervals) = (0, [interval, latest]);
        let is_repeat = interval == latest || interval == earlier;
        let Step::Duration { micros } = step else { return is_repeat };
        let pair_length = if is_repeat && interval != latest { latest } else { 0 };
        let period = (u64::from(interval) + u64::from(pair_length)).wrapping_mul(micros);
        // In units of 64 µs a day fits 32 bits, and no 64-bit division is linked.
        let remainder = ((DAY >> 6) as u32).checked_rem((period >> 6) as u32);
        let divides_day = period < DAY && remainder == Some(0);
        latest > 0 && (period == DAY || period == 7 * DAY) || is_repeat && divides_day
    }
}

/// The [`Context::min_peak`] in the file of `model`.
#[inline]
pub(crate) fn get_min_peak(model: &Model) -> f32 {
    let body = cfg!(feature = "outliers").then(|| model.section(Tag::MIN_PEAK)).flatten();
    body.and_then(<[u32]>::first).map_or(0.0, |&bits| f32::from_bits(bits))
}

/// `OCTAVE · (log₂|value| + 127)`, linear within each octave: the top bits of the float.
fn to_log_magnitude(value: f32) -> u32 {
    value.abs().to_bits() >> 15
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::vec::Vec;

    const MINUTE: Step = Step::Duration { micros: 60_000_000 };

    /// The indices that are withheld and not confirmed, when `events` replace a sawtooth of 0 to 2.
    fn find_rejected(length: usize, events: &[(usize, f32)]) -> Vec<usize> {
        let (mut filter, mut previous, mut rejected) = (OutlierFilter::default(), 0.0, Vec::new());
        let mut latest = 0.0;
        for index in 0..length {
            let event = events.iter().find(|(event_index, _)| *event_index == index);
            let reading = event.map_or((index % 3) as f32, |&(_, value)| value);
            let withheld = core::mem::replace(&mut latest, reading);
            let gap_count = filter.is_pending().into();
            let context = Context { previous, withheld, gap_count, step: MINUTE, min_peak: 0.0 };
            match filter.check_reading(reading, &context) {
                Decision::Withhold => rejected.push(index),
                Decision::Accept | Decision::Scheduled => previous = reading,
                Decision::Confirm => (previous, _) = (reading, rejected.pop()),
            }
        }
        rejected
    }

    #[test]
    fn isolated_spikes_are_rejected() {
        let events = [(40, 85.0), (90, -127.0), (400, 85.0), (431, 9.0)];
        assert_eq!(find_rejected(500, &events), [40, 90, 400, 431]);
    }

    #[test]
    fn a_confirmed_shift_does_not_hide_a_later_spike() {
        let events = [(40, 85.0), (41, 85.0), (42, 85.0), (100, 85.0)];
        assert_eq!(find_rejected(200, &events), [100]);
    }

    #[test]
    fn a_spike_during_the_warm_up_is_forgotten() {
        assert_eq!(find_rejected(400, &[(5, 85.0), (300, 85.0)]), [300]);
    }

    #[test]
    fn a_coincidence_of_intervals_does_not_hide_later_spikes() {
        let events = [100, 130, 160, 211, 300].map(|index| (index, 85.0));
        assert_eq!(find_rejected(400, &events), [100, 130, 211, 300]);
    }

    #[test]
    fn a_coarse_sensor_may_flicker() {
        let get_reading = |index| match index {
            140 | 151 | 158 | 175 | 199 => 0.5,
            220 => 85.0,
            _ => 0.0,
        };
        let events: Vec<_> = (0..250).map(|index| (index, get_reading(index))).collect();
        assert_eq!(find_rejected(250, &events), [140, 151, 220]);
    }

    #[test]
    fn evenly_spaced_spikes_off_the_clock_are_rejected() {
        let events: Vec<_> = (1..6).map(|cycle| (cycle * 97, 85.0)).collect();
        assert_eq!(find_rejected(500, &events), [97, 194, 291, 388, 485]);
    }

    #[test]
    fn periodic_spikes_are_accepted_once_they_recur() {
        for (period, rejected_count) in [(24, 2), (96, 2), (1440, 1)] {
            let events: Vec<_> = (0..8).map(|cycle| (300 + cycle * period, 85.0)).collect();
            assert_eq!(
                find_rejected(300 + 8 * period, &events),
                [300, 300 + period][..rejected_count]
            );
        }
    }
}
