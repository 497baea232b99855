//! The alarms that need no settings: each compares a series with its own past.

use super::Alarm;
use super::record::Record;
use crate::history::running::{approach, between, greater, lesser, rate, within};
use bytemuck::{Pod, Zeroable};

/// A surprise, in mean absolute errors: 5.6 standard deviations of normal noise.
const SURPRISE: f32 = 7.0;
/// A shift, in the level's mean distances from its baseline.
const SHIFT: f32 = 4.5;
/// The shortest run that is stuck.
const STUCK: f32 = 20.0;
/// The readings that must differ from the one before, until it knows what is usual.
const FIRST_CHANGES: u32 = 48;
/// Calm readings that end an event.
const SURPRISE_HOLD: u16 = 24;
const SHIFT_HOLD: u16 = 256;
/// Larger changes count as this, so that sums stay finite.
const FAR: f32 = 1e28;

/// A reading, and what its neighbours say about it.
pub(crate) struct Reading {
    pub value: f32,
    /// The median of the last three readings, which one spike does not move.
    pub steady: f32,
    /// How far noise and rounding alone move a reading.
    pub jitter: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Anomalies {
    /// Oldest first.
    latest: [f32; 3],
    readings: u32,
    changes: u32,
    smallest_change: f32,
    /// Mean absolute errors.
    recent_noise: f32,
    usual_noise: f32,
    /// The smoothed level and its baseline, each less the steady reading, and their mean distance.
    level: f32,
    baseline: f32,
    spread: f32,
    /// The mean absolute change, up to the start of this run of equal readings.
    pace: f32,
    run: u32,
    runs: Record,
    is_stuck: u32,
    /// Calm readings still to come before another surprise, or another shift, is a new event.
    surprise_hold: u16,
    shift_hold: u16,
}

impl Anomalies {
    /// Takes a reading that follows `gaps` gaps. `has_shifted` is the model's own evidence.
    pub fn check(
        &mut self,
        reading: f32,
        error: Option<f32>,
        gaps: u32,
        has_shifted: bool,
    ) -> Option<Alarm> {
        if self.readings == 0 {
            self.latest = [reading; 3];
        }
        let ([_, older, old], was_steady, was_stuck) = (self.latest, self.steady(), self.is_stuck);
        self.latest = [older, old, reading];
        self.readings = self.readings.saturating_add(1);
        if self.readings > 1 {
            self.follow_runs(within(reading - old, FAR));
        }
        // The error of a forecast across a gap may be as large as those of its steps together.
        let error = error.filter(|_| reading != old).map(|error| error.abs() / (gaps as f32 + 1.0));
        let is_surprise = error.is_some_and(|error| self.is_surprise(error));
        let is_shift = self.is_shift(within(self.steady() - was_steady, FAR)) || has_shifted;

        let alarm = if self.is_stuck != was_stuck {
            (was_stuck == 0).then_some(Alarm::Stuck)
        } else if is_surprise && self.surprise_hold == 0 {
            Some(Alarm::Surprise)
        } else {
            (is_shift && self.shift_hold == 0 && self.surprise_hold == 0).then_some(Alarm::Shift)
        };
        let hold = |left: u16, is_on: bool, most| if is_on { most } else { left.saturating_sub(1) };
        let is_event = is_surprise || was_stuck != 0 || alarm.is_some();
        self.surprise_hold = hold(self.surprise_hold, is_event, SURPRISE_HOLD);
        self.shift_hold = hold(self.shift_hold, is_shift, SHIFT_HOLD);
        alarm
    }

    /// Sets the field that saved state version 1 kept in a word of its own.
    pub fn migrate_state(&mut self, shift_hold: u32) {
        self.shift_hold = shift_hold as u16;
    }

    /// Keeps only the reading, which identifies a repeat and restores a confirmed outlier.
    pub fn skip(&mut self, reading: f32) {
        self.latest[2] = reading;
    }

    pub fn latest(&self) -> f32 {
        self.latest[2]
    }

    /// The latest reading.
    pub fn reading(&self) -> Reading {
        let jitter = 4.0 * self.usual_noise + self.resolution();
        Reading { value: self.latest(), steady: self.steady(), jitter }
    }

    /// The smallest change is the sensor's own step if readings repeat. If they never do, the
    /// series just moves fast.
    fn resolution(&self) -> f32 {
        let has_repeated = self.readings > self.changes.saturating_add(1);
        if has_repeated { self.smallest_change } else { self.smallest_change / 64.0 }
    }

    fn steady(&self) -> f32 {
        let [older, old, latest] = self.latest;
        between(latest, lesser(older, old), greater(older, old))
    }

    fn follow_runs(&mut self, change: f32) {
        if change == 0.0 {
            self.run = self.run.saturating_add(1);
            // A sensor that moves by less than its resolution stays flat for long by chance.
            let patience = greater(self.resolution() / self.pace, 1.0);
            let longest = STUCK * patience * patience * patience + 4.0 * self.runs.usual;
            self.is_stuck = u32::from(self.changes >= FIRST_CHANGES && self.run as f32 > longest);
            return;
        }
        self.changes = self.changes.saturating_add(1);
        let (size, run) = (change.abs(), self.run as f32);
        self.smallest_change =
            if self.changes == 1 { size } else { lesser(size, self.smallest_change) };
        approach(&mut self.pace, size / (run + 1.0), rate(self.changes, 64));
        self.runs.fade(|length| greater(length - 1.0 / 16.0, 0.0));
        self.runs.push(run);
        (self.run, self.is_stuck) = (0, 0);
    }

    fn is_surprise(&mut self, error: f32) -> bool {
        let noise = greater(self.recent_noise, self.usual_noise);
        let bound = greater(SURPRISE * noise, 2.5 * self.resolution());
        let size = lesser(lesser(error, 0.5 * bound), FAR);
        approach(&mut self.recent_noise, size, rate(self.changes, 32));
        // A model's first errors are its largest, and the long mean forgets them early.
        approach(&mut self.usual_noise, size, rate(self.changes / 4, 512));
        self.usual_noise = lesser(self.usual_noise, 4.0 * self.recent_noise);
        self.changes >= FIRST_CHANGES && error > bound
    }

    /// Whether the level is further from its baseline than it usually strays.
    fn is_shift(&mut self, change: f32) -> bool {
        self.level = within(self.level - change, FAR);
        self.baseline = within(self.baseline - change, FAR);
        approach(&mut self.level, 0.0, rate(self.readings, 16));
        approach(&mut self.baseline, self.level, rate(self.readings, 2048));
        let bound =
            greater(SHIFT * self.spread, 2.0 * greater(self.usual_noise, self.resolution()));
        let knows = self.readings >= 256 && self.changes >= FIRST_CHANGES;
        let is_shift = knows && (self.level - self.baseline).abs() > bound;
        if is_shift {
            // The baseline is dragged along, so that a wild spell does not hide later shifts.
            self.baseline = self.level + within(self.baseline - self.level, bound);
        }
        approach(&mut self.spread, (self.level - self.baseline).abs(), rate(self.readings, 2048));
        is_shift
    }
}
