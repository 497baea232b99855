//! Turns timed readings into even steps, in fixed memory.
//!
//! ```
//! use tinycast_core::resample::{Aggregate, Phase, Resampler};
//!
//! // Times are in any one unit: seconds here, with a step of a minute.
//! let mut minutes = Resampler::new(0, 60, Phase::Fixed { early: 0 }, Aggregate::Mean);
//! assert_eq!(minutes.push(10, Some(20.0_f32)).count(), 0);
//! assert_eq!(minutes.push(40, Some(21.0)).count(), 0);
//! assert!(minutes.push(130, Some(25.0)).eq([Some(20.5), None]));
//! ```

mod meter;

use core::ops::{Add, Div, Mul, Sub};

pub use meter::Meter;

/// What readings are made of: `f32` on a board, `f64` where a large total must keep its decimals.
pub trait Reading:
    Copy
    + PartialOrd
    + From<f32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
}

impl Reading for f32 {}
impl Reading for f64 {}

/// How the readings in one step become its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Aggregate {
    /// Their mean.
    Mean,
    /// Their mean, each weighted by the time until the next. This implies [`Resampler::holding`].
    TimeWeighted,
    /// Their sum.
    Sum,
    /// The last one.
    Last,
    /// The largest.
    Max,
    /// What a meter gained since the step before, across any reset or glitch: see [`Meter`].
    Change,
}

/// Where steps begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Phase {
    /// At whole steps from the start.
    Fixed {
        /// How long before a step a reading may come and still belong to it.
        early: i64,
    },
    /// On the beat of readings that come about once a step. Each belongs to the nearest step, and
    /// the steps follow their drift by up to a twentieth of a step at a time.
    Following,
}

/// The steps that a reading has ended, oldest first. A gap is `None`.
#[derive(Clone, Copy, Debug)]
pub struct Closed<T> {
    next: Option<T>,
    /// The value of the steps that had no readings.
    idle: Option<T>,
    steps: u64,
}

impl<T> Closed<T> {
    /// How many steps are left. After a jump of the clock it can be vast, so look before looping.
    pub fn steps(&self) -> u64 {
        self.steps
    }
}

impl<T: Copy> Iterator for Closed<T> {
    type Item = Option<T>;

    fn next(&mut self) -> Option<Option<T>> {
        self.steps = self.steps.checked_sub(1)?;
        Some(core::mem::replace(&mut self.next, self.idle))
    }
}

/// A step's value so far. A mean is `base + excess / weight`, which loses nothing to a large base.
#[derive(Clone, Copy, Debug)]
struct Partial<T> {
    base: T,
    excess: T,
    weight: T,
}

/// Moves `angle` by at most one turn towards `[min, min + 360)`.
fn wrap_degrees<T: Reading>(angle: T, min: f32) -> T {
    let turn = T::from(360.0);
    // The sum may round up to the excluded bound, which the second comparison corrects.
    let angle = if angle < T::from(min) { angle + turn } else { angle };
    if angle >= T::from(min + 360.0) { angle - turn } else { angle }
}

/// Returns `angle` in `[0, 360)`, or `None` if it is more than one turn from that range.
fn normalize_degrees<T: Reading>(angle: T) -> Option<T> {
    Some(wrap_degrees(angle, 0.0)).filter(|angle| (T::from(0.0)..T::from(360.0)).contains(angle))
}

/// Gathers readings into steps. No step uses a reading from after its end.
#[derive(Clone, Copy, Debug)]
pub struct Resampler<T> {
    /// When the open step begins.
    start: i64,
    step: i64,
    phase: Phase,
    aggregate: Aggregate,
    holds: bool,
    is_circular: bool,
    defers_leaps: bool,
    open: Option<Partial<T>>,
    /// The time from `start` to the open step's nearest reading.
    miss: i64,
    /// The latest reading, and when it came or the open step began.
    latest: Option<(i64, T)>,
    meter: Option<Meter<T>>,
}

impl<T: Reading> Resampler<T> {
    /// A resampler whose first step begins at `start`. A `step` under 1 is taken as 1.
    pub const fn new(start: i64, step: i64, phase: Phase, aggregate: Aggregate) -> Self {
        Self {
            start,
            step: if step > 0 { step } else { 1 },
            phase,
            aggregate,
            holds: matches!(aggregate, Aggregate::TimeWeighted),
            is_circular: false,
            defers_leaps: true,
            open: None,
            miss: i64::MAX,
            latest: None,
            meter: None,
        }
    }

    /// For a log of changes: a reading holds until the next, so a step without one is no gap.
    pub const fn holding(mut self) -> Self {
        self.holds = true;
        self
    }

    /// For directions in degrees: [`Aggregate::Mean`] and [`Aggregate::TimeWeighted`] give 0 for
    /// 350 and 10. Each reading is unwrapped to within 180 of the running mean, so no trigonometry
    /// is linked. Means are in `[0, 360)`, and a reading outside `[-360, 720)` counts as missing.
    /// Other aggregates are unaffected.
    pub const fn circular(mut self) -> Self {
        self.is_circular = matches!(self.aggregate, Aggregate::Mean | Aggregate::TimeWeighted);
        self
    }

    /// For a log whose glitches were already removed: [`Aggregate::Change`] counts a leap in its
    /// own step, and does not wait for later readings to confirm it.
    pub const fn without_deferral(mut self) -> Self {
        self.defers_leaps = false;
        self
    }

    /// When the open step begins.
    pub fn start(&self) -> i64 {
        self.start
    }

    /// The open step's value, were it to end now.
    pub fn open_value(&self) -> Option<T> {
        match self.open {
            Some(open) if open.weight > T::from(0.0) => Some(open.base + open.excess / open.weight),
            Some(open) => Some(open.base),
            None => self.idle_value(),
        }
    }

    /// Takes a finite reading, or `None` if the sensor gave none, and returns the steps that
    /// ended before it. One from before the open step counts towards the open step.
    #[inline]
    pub fn push(&mut self, time: i64, reading: Option<T>) -> Closed<T> {
        let reading = if self.is_circular { reading.and_then(normalize_degrees) } else { reading };
        let closed = self.advance(time);
        let miss = time.saturating_sub(self.start);
        if miss.unsigned_abs() < self.miss.unsigned_abs() {
            self.miss = miss;
        }
        self.weigh_until(time);
        self.latest = reading.map(|reading| (time, reading));
        if let Some(reading) = reading {
            self.take(reading);
        }
        closed
    }

    /// Returns the steps that have ended by `now`, for a caller whose sensor has gone quiet.
    #[inline]
    pub fn advance(&mut self, now: i64) -> Closed<T> {
        let (early, drift) = match self.phase {
            Phase::Fixed { early } => (early, 0),
            Phase::Following if self.miss == i64::MAX => ((self.step - 1) / 2, 0),
            Phase::Following => {
                let limit = self.step / 20;
                ((self.step - 1) / 2, (self.miss / 4).max(-limit).min(limit))
            }
        };
        let start = self.start.saturating_add(drift);
        let elapsed = now.saturating_sub(start).saturating_add(early).max(0);
        let steps = (elapsed.unsigned_abs()).checked_div(self.step.unsigned_abs()).unwrap_or(0);
        if steps == 0 {
            let (next, idle) = (None, None);
            return Closed { next, idle, steps };
        }
        self.weigh_until(self.start.saturating_add(self.step));
        let (next, idle) = (self.open_value(), self.idle_value());
        self.start = start.saturating_add(self.step.saturating_mul(steps as i64));
        let held = self.latest.filter(|_| self.holds);
        if let Some(meter) = &mut self.meter {
            meter.end_step(if held.is_some() { 0 } else { steps.try_into().unwrap_or(u32::MAX) });
        }
        self.latest = held.map(|(_, reading)| (self.start, reading));
        self.miss = i64::MAX;
        self.open = None;
        if let (Aggregate::Max, Some((_, held))) = (self.aggregate, held)
            && now > self.start
        {
            self.take(held);
        }
        Closed { next, idle, steps }
    }

    fn idle_value(&self) -> Option<T> {
        let (_, held) = self.latest.filter(|_| self.holds)?;
        match self.aggregate {
            Aggregate::Sum | Aggregate::Change => Some(T::from(0.0)),
            _ => Some(held),
        }
    }

    fn weigh_until(&mut self, time: i64) {
        if let (Aggregate::TimeWeighted, Some((since, held))) = (self.aggregate, self.latest)
            && time > since
        {
            self.average(held, T::from(time.saturating_sub(since) as f32));
        }
    }

    fn average(&mut self, reading: T, weight: T) {
        let open = self.open.get_or_insert(Self::partial(reading));
        open.weight = open.weight + weight;
        let offset = reading - open.base;
        if self.is_circular {
            // `base` is the running mean, and `excess` stays zero.
            let offset = wrap_degrees(offset, -180.0);
            open.base = wrap_degrees(open.base + offset * weight / open.weight, 0.0);
        } else {
            open.excess = open.excess + offset * weight;
        }
    }

    fn partial(base: T) -> Partial<T> {
        Partial { base, excess: T::from(0.0), weight: T::from(0.0) }
    }

    #[inline]
    fn take(&mut self, reading: T) {
        let so_far = self.open.map(|open| open.base);
        let plus = |amount: T| so_far.map_or(amount, |sum| sum + amount);
        let value = match self.aggregate {
            Aggregate::Mean => return self.average(reading, T::from(1.0)),
            Aggregate::TimeWeighted => return,
            Aggregate::Sum => Some(plus(reading)),
            Aggregate::Last => Some(reading),
            Aggregate::Max => so_far.filter(|&max| max > reading).or(Some(reading)),
            Aggregate::Change => self.gain(reading).map(plus).or(so_far),
        };
        self.open = value.map(Self::partial);
    }

    fn gain(&mut self, reading: T) -> Option<T> {
        match &mut self.meter {
            Some(meter) if self.defers_leaps => meter.push(reading),
            Some(meter) => meter.accept(reading),
            None => {
                self.meter = Some(Meter::new(reading));
                None
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use proptest::prelude::*;

    use super::*;

    const ON_THE_CLOCK: Phase = Phase::Fixed { early: 0 };

    fn steps(mut resampler: Resampler<f64>, readings: &[(i64, f64)]) -> Vec<Option<f64>> {
        let mut steps = Vec::new();
        for &(time, reading) in readings {
            steps.extend(resampler.push(time, Some(reading).filter(|r| r.is_finite())));
        }
        steps.push(resampler.open_value());
        steps
    }

    fn tens(aggregate: Aggregate) -> Resampler<f64> {
        Resampler::new(0, 10, ON_THE_CLOCK, aggregate)
    }

    #[test]
    fn each_aggregate() {
        let readings = [(0, 10.0), (3, 12.0), (9, 11.0), (25, 20.0)];
        for (aggregate, first) in [
            (Aggregate::Mean, 11.0),
            (Aggregate::Sum, 33.0),
            (Aggregate::Last, 11.0),
            (Aggregate::Max, 12.0),
        ] {
            let expected = [Some(first), None, Some(20.0)];
            assert_eq!(steps(tens(aggregate), &readings), expected);
        }
    }

    #[test]
    fn circular_means_wrap_at_north() {
        let readings = [(0, 350.0), (8, 10.0), (10, -20.0), (15, 360.0), (20, 90.0), (25, 999.0)];
        for (aggregate, expected) in [
            (Aggregate::Mean, [0.0, 350.0, 90.0]),
            (Aggregate::TimeWeighted, [354.0, 350.0, 90.0]),
            (Aggregate::Last, [10.0, 360.0, 999.0]),
        ] {
            assert_eq!(steps(tens(aggregate).circular(), &readings), expected.map(Some));
        }
        assert_eq!(steps(tens(Aggregate::Mean).circular(), &[(0, -1e-20)]), [Some(0.0)]);
    }

    #[test]
    fn a_value_holds_until_the_next_or_an_outage() {
        let readings = [(0, 0.0), (8, 100.0), (25, f64::NAN), (45, 4.0)];
        let expected = [Some(20.0), Some(100.0), Some(100.0), None, Some(4.0)];
        assert_eq!(steps(tens(Aggregate::TimeWeighted), &readings), expected);
    }

    #[test]
    fn change_survives_a_reset_a_glitch_and_a_gap() {
        let meter = [900.0, 903.0, 0.0, 907.0, 909.0, 1.0, 4.0, f64::NAN, 9.0, 11.0];
        let readings: Vec<_> = (0..).step_by(10).zip(meter).collect();
        let gains = steps(tens(Aggregate::Change), &readings);
        let gains: Vec<_> = gains.iter().map(|gain| gain.unwrap_or(-1.0)).collect();
        assert_eq!(gains, [-1.0, 3.0, -1.0, -1.0, 2.0, 1.0, 3.0, -1.0, -1.0, 2.0]);
    }

    /// The gains of a meter that counts 1 a reading from 800, with `glitch` at reading 25.
    fn compute_gains(step: i64, glitch: &[f64]) -> Vec<Option<f64>> {
        let mut totals: Vec<_> = (800..860).map(f64::from).collect();
        totals[25..25 + glitch.len()].copy_from_slice(glitch);
        let readings: Vec<_> = (0..).zip(totals).collect();
        steps(Resampler::new(0, step, ON_THE_CLOCK, Aggregate::Change), &readings)
    }

    #[test]
    fn a_glitch_is_not_consumption() {
        let glitches: [&[f64]; 8] = [
            &[f64::NAN, 0.0],
            &[0.0; 7],
            &[0.0, f64::NAN, f64::NAN, 0.0],
            &[8250.0],
            &[8250.0; 6],
            &[f64::NAN, 8260.0, 0.0],
            &[82.5],
            &[-1.0],
        ];
        for glitch in glitches {
            let gains = compute_gains(1, glitch);
            assert!(gains.iter().flatten().all(|gain| (0.0..=1.0).contains(gain)), "{glitch:?}");
            assert_eq!(gains[35..], [Some(1.0); 25]);
            let total: f64 = compute_gains(10, glitch).iter().flatten().sum();
            assert_eq!(total, 59.0, "{glitch:?}");
        }
        assert_eq!(compute_gains(10, &[1200.0, 1201.0])[2], Some(10.0));
    }

    #[test]
    fn resets_rollovers_and_bursts_count() {
        let compute_total = |totals: &[f64]| -> f64 {
            let readings: Vec<_> = (0..).step_by(10).zip(totals.iter().copied()).collect();
            steps(tens(Aggregate::Change), &readings).iter().flatten().sum()
        };
        assert_eq!(compute_total(&[0.0, 1.0, 2.0, 3.0, 0.0, 1.0, 2.0, 3.0, 1.0, 2.0]), 8.0);
        assert_eq!(compute_total(&[9995.0, 9997.0, 9999.0, 1.0, 3.0]), 7.0);
        assert_eq!(compute_total(&[800.0, 801.0, 901.0, 902.0, 0.0, 903.0, 904.0]), 103.0);
        let new_meter: Vec<_> = (1..4).chain(100..120).map(f64::from).collect();
        assert_eq!(compute_total(&new_meter), 118.0);
        let replaced_meter: Vec<_> = (800..804).chain(50_000..50_020).map(f64::from).collect();
        assert_eq!(compute_total(&replaced_meter), 12.0);
    }

    #[test]
    fn steps_follow_a_drifting_beat() {
        for period in [990, 1010] {
            let time = |i: i64| i * period + i * 7919 % 181 - 90;
            let readings: Vec<_> = (0..5000).map(|i| (time(i), i as f64)).collect();
            let resampler = Resampler::new(0, 1000, Phase::Following, Aggregate::Mean);
            let expected = readings.iter().map(|&(_, reading)| Some(reading));
            assert!(steps(resampler, &readings).into_iter().eq(expected));
        }
    }

    proptest! {
        #[test]
        fn no_time_overflows(start: i64, step: i64, early: Option<i64>, times: [i64; 4]) {
            let phase = early.map_or(Phase::Following, |early| Phase::Fixed { early });
            let mut resampler = Resampler::new(start, step, phase, Aggregate::TimeWeighted);
            for time in times {
                resampler.push(time, Some(1.0_f32));
            }
            prop_assert_eq!(resampler.open_value(), Some(1.0));
        }
    }
}
