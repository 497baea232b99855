//! Differences a cumulative meter across resets, rollovers and glitches.
//!
//! | Reading | Gain |
//! |---|---|
//! | A fall of over 10% | A reset or rollover: the reading itself, counted from zero |
//! | A return to the total before a jump | The jump was a glitch: the gain since that total |
//! | A leap to over 8 times the total, or below zero | Deferred until 10 more readings confirm it |
//! | A leap at or just after a reset | Unknown |
//! | The first 10 zeros after a total of over 100 gains | Unknown |
//! | Any other | The difference |
//!
//! A jump exceeds twice the largest gain so far, and a leap ten times that gain.

use super::Reading;

/// The most readings of a glitch, not counting repeats of one low value.
const MAX_GLITCH_LENGTH: u32 = 10;

/// The readings since a jump, which a return to `baseline` would show to be a glitch.
#[derive(Clone, Copy, Debug)]
struct Excursion<T> {
    /// The meter's `total`, `largest_gain` and `age` before the jump. The age keeps counting.
    baseline: T,
    largest_gain: T,
    age: u32,
    /// The gain that its readings have added to the open step.
    counted: T,
    reading_count: u32,
    change_count: u32,
}

impl<T: Reading> Excursion<T> {
    /// Whether the meter jumps from `total` back to the baseline, or a little above it.
    fn is_ended_by(&self, total: T, reading: T) -> bool {
        let (jump, gain) = (abs(reading - total), reading - self.baseline);
        let is_reversal = (reading < total) == (self.baseline < total);
        is_reversal && gain >= T::from(0.0) && jump > max(gain, self.largest_gain) * T::from(2.0)
    }
}

/// The state of a cumulative meter.
#[derive(Clone, Copy, Debug)]
pub struct Meter<T> {
    /// The latest accepted reading, and the number of steps that have ended since.
    total: T,
    age: u32,
    largest_gain: T,
    /// Whether `total` has not changed since a reset.
    was_reset: bool,
    excursion: Option<Excursion<T>>,
    deferred_count: u32,
    glitch_length: u32,
}

impl<T: Reading> Meter<T> {
    /// A meter whose first reading is `total`.
    pub fn new(total: T) -> Self {
        Self {
            total,
            age: 0,
            largest_gain: T::from(0.0),
            was_reset: false,
            excursion: None,
            deferred_count: 0,
            glitch_length: 0,
        }
    }

    /// How many readings just before the latest were a glitch, as the latest has shown.
    pub fn glitch_length(&self) -> u32 {
        self.glitch_length
    }

    /// How many of the latest readings are implausible, and not yet confirmed.
    pub fn deferred_count(&self) -> u32 {
        self.deferred_count
    }

    /// Returns the gain up to `reading`, or `None` if it is unknown or deferred.
    pub fn push(&mut self, reading: T) -> Option<T> {
        let is_implausible = self.is_implausible(reading);
        if is_implausible && self.deferred_count < MAX_GLITCH_LENGTH {
            (self.deferred_count, self.glitch_length) = (self.deferred_count + 1, 0);
            return None;
        }
        let deferred_count = core::mem::take(&mut self.deferred_count);
        if is_implausible {
            // The deferred readings were real, so their steps were no gap.
            self.age = self.age.saturating_sub(deferred_count);
            return self.accept(reading);
        }
        let gain = self.accept(reading);
        self.glitch_length = self.glitch_length.saturating_add(deferred_count);
        gain
    }

    /// Like [`push`](Self::push), but never defers `reading`.
    pub(super) fn accept(&mut self, reading: T) -> Option<T> {
        let (zero, before) = (T::from(0.0), *self);
        (self.total, self.age, self.glitch_length) = (reading, 0, 0);
        let is_ended = |excursion: &mut Excursion<T>| excursion.is_ended_by(before.total, reading);
        if let Some(glitch) = self.excursion.take_if(is_ended) {
            (self.largest_gain, self.was_reset) = (glitch.largest_gain, false);
            self.glitch_length = glitch.reading_count;
            return (glitch.age <= 1).then_some(reading - glitch.baseline - glitch.counted);
        }

        let is_reset = reading >= zero && reading < before.total * T::from(0.9);
        let gain = if is_reset { reading } else { reading - before.total };
        let has_rate = before.largest_gain > zero;
        let is_leap = gain > before.largest_gain * T::from(10.0);
        // A total that took 100 gains or more does not grow 8 times in one: the meter was replaced.
        let is_replaced =
            before.is_implausible(reading) && before.total > before.largest_gain * T::from(100.0);
        // A zero in place of a large total is more often a meter that is offline than one at rest.
        let (baseline, zero_count) = (before.excursion)
            .filter(|_| before.total == zero)
            .map_or((before.total, 0), |excursion| (excursion.baseline, excursion.reading_count));
        let is_offline = reading == zero
            && zero_count < MAX_GLITCH_LENGTH
            && baseline > before.largest_gain * T::from(100.0);
        let is_unknown = before.age > 1
            || is_offline
            || is_leap && is_reset
            || has_rate && (is_replaced || is_leap && before.was_reset);
        if !is_unknown {
            self.largest_gain = max(self.largest_gain, abs(gain));
        }
        self.was_reset = is_reset || (self.was_reset && gain == zero);
        self.track_excursion(&before, if is_unknown { zero } else { gain });
        (!is_unknown).then_some(gain)
    }

    /// Records that the open step has ended, and that the latest reading is `gap_steps` older.
    pub(super) fn end_step(&mut self, gap_steps: u32) {
        self.age = self.age.saturating_add(gap_steps);
        if let Some(excursion) = &mut self.excursion {
            excursion.age = excursion.age.saturating_add(gap_steps);
            excursion.counted = T::from(0.0);
        }
    }

    fn is_implausible(&self, reading: T) -> bool {
        let zero = T::from(0.0);
        let is_out_of_range =
            reading > self.total * T::from(8.0) || reading < zero && self.largest_gain > zero;
        let is_leap = abs(reading - self.total) > self.largest_gain * T::from(10.0);
        // The return from a fall is judged against the total before that fall.
        let is_return = |excursion: Excursion<T>| excursion.is_ended_by(self.total, reading);
        self.total > zero && is_out_of_range && is_leap && !self.excursion.is_some_and(is_return)
    }

    /// Starts, extends or expires the excursion, after a reading that added `gain` to its step.
    fn track_excursion(&mut self, before: &Self, gain: T) {
        let is_jump = abs(self.total - before.total) > before.largest_gain * T::from(2.0);
        // A rise is usually real use, so a later jump replaces its baseline.
        let has_fallen = self.excursion.is_some_and(|excursion| before.total < excursion.baseline);
        // A rise from zero that falls back is a reset, and a first gain has no rate to exceed.
        let can_be_glitch = before.total > T::from(0.0)
            && (before.largest_gain > T::from(0.0) || self.total < before.total);
        if is_jump && can_be_glitch && !has_fallen {
            self.excursion = Some(Excursion {
                baseline: before.total,
                largest_gain: before.largest_gain,
                age: before.age,
                counted: T::from(0.0),
                reading_count: 0,
                change_count: 0,
            });
        }
        if let Some(excursion) = &mut self.excursion {
            excursion.counted = excursion.counted + gain;
            excursion.reading_count = excursion.reading_count.saturating_add(1);
            // A meter that is offline may report 0 for any length of time.
            let is_offline = self.total == before.total && self.total < excursion.baseline;
            excursion.change_count += u32::from(!is_offline);
        }
        self.excursion.take_if(|excursion| excursion.change_count > MAX_GLITCH_LENGTH);
    }
}

fn abs<T: Reading>(value: T) -> T {
    max(value, T::from(0.0) - value)
}

fn max<T: Reading>(a: T, b: T) -> T {
    if b > a { b } else { a }
}
