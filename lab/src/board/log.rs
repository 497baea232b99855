//! A board's log, with dates where they can be known.
//!
//! A run lasts from one restart to the next. Its entries count seconds from its start, and a
//! computer that sets the clock at any point of a run dates all of it.

use crate::series::Stamp;
use tinycast_core::link::{Alarms, Entry, Event};

/// The [label](Row::label) of a change of sensor, scale or offset.
pub const SENSOR_CHANGED: &str = "sensor changed";

/// A reading, a gap or an event.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The local time in seconds since 1970. For a reading, it is the start of its interval.
    pub time: Option<i64>,
    /// The run that it is in, from 1.
    pub run: usize,
    /// The seconds since that run began.
    pub uptime: i64,
    /// What happened.
    pub event: Event,
}

impl Row {
    /// Its time, if that is known.
    pub fn stamp(&self) -> Option<Stamp> {
        self.time.map(|seconds| Stamp::Wall(1_000_000 * seconds))
    }

    /// Its reading, if it is one.
    pub fn value(&self) -> Option<f32> {
        if let Event::Reading(value) = self.event { Some(value) } else { None }
    }

    /// Its event in words. A reading or a gap has none.
    pub fn label(&self) -> String {
        match self.event {
            Event::Restart { by_watchdog: true } => "restart by watchdog".into(),
            Event::Restart { by_watchdog: false } => "restart".into(),
            Event::Alarm(alarms) => alarm_names(alarms).join(" "),
            Event::SensorChanged => SENSOR_CHANGED.into(),
            _ => String::new(),
        }
    }
}

/// The name of each alarm in a set.
pub fn alarm_names(alarms: Alarms) -> Vec<&'static str> {
    let lost = alarms.meets(Alarms::SENSOR_LOST).then_some("lost");
    alarms.kinds().map(|alarm| alarm.name()).chain(lost).collect()
}

/// The rows of a log. With `back_to_back`, a run that never learned the time is taken to have ended
/// as the next began.
pub fn rows(entries: &[Entry], back_to_back: bool) -> Vec<Row> {
    let mut entries = entries.to_vec();
    entries.retain(|entry| !matches!(entry.event, Event::Page(_)));
    let runs = entries.chunk_by(|_, entry| !matches!(entry.event, Event::Restart { .. }));
    let mut runs: Vec<_> = runs.zip(1..).map(|(entries, run)| date(entries, run)).collect();
    let mut next_start = None;
    for run in runs.iter_mut().rev().filter(|_| back_to_back) {
        let length = run.iter().map(|row| row.uptime).max().unwrap_or(0) + interval(run);
        for row in run.iter_mut() {
            row.time = row.time.or(next_start.map(|start: i64| start - length + row.uptime));
        }
        next_start = run.first().and_then(|row| Some(row.time? - row.uptime));
    }
    runs.concat()
}

/// The seconds that the last reading of a run covers.
fn interval(run: &[Row]) -> i64 {
    let readings = run.iter().rev().filter(|row| row.label().is_empty());
    match readings.map(|row| row.uptime).take(2).collect::<Vec<_>>()[..] {
        [last, before] => last - before,
        _ => 0,
    }
}

fn date(entries: &[Entry], run: usize) -> Vec<Row> {
    let wrap = i64::from(Entry::WRAP);
    // A reading is stamped with the start of its interval, so seconds can go back a little.
    let unwrapped = entries.iter().scan(None, |last, &Entry { seconds, event }| {
        let (seconds, near) = (i64::from(seconds), last.unwrap_or(i64::from(seconds)));
        let uptime = near + (seconds - near + wrap / 2).rem_euclid(wrap) - wrap / 2;
        Some((*last.insert(uptime), event))
    });
    let start_by = |(uptime, event)| match event {
        Event::Clock(time) => Some(i64::from(time) - uptime),
        _ => None,
    };
    let mut start = unwrapped.clone().find_map(start_by);
    let mut rows = Vec::new();
    for (uptime, event) in unwrapped {
        match start_by((uptime, event)) {
            None => rows.push(Row { time: start.map(|start| start + uptime), run, uptime, event }),
            set => start = set,
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    const RESTART: Event = Event::Restart { by_watchdog: false };
    const READING: Event = Event::Reading(1.0);

    fn times(entries: &[(u32, Event)], back_to_back: bool) -> Vec<Option<i64>> {
        let entries: Vec<_> =
            entries.iter().map(|&(seconds, event)| Entry { seconds, event }).collect();
        rows(&entries, back_to_back).iter().map(|row| row.time).collect()
    }

    #[test]
    fn a_clock_dates_its_own_run_backwards_and_no_other() {
        let log = [
            (0, RESTART),
            (0, READING),
            (60, READING),
            (0, RESTART),
            (0, READING),
            (70, Event::Clock(1070)),
            (60, READING),
        ];
        assert_eq!(times(&log, false), [None, None, None, Some(1000), Some(1000), Some(1060)]);
        assert_eq!(times(&log, true)[..3], [Some(880), Some(880), Some(940)]);
    }

    #[test]
    fn the_seconds_wrap_and_the_clock_is_corrected() {
        let log = [
            (Entry::WRAP - 30, Event::Clock(1000)),
            (Entry::WRAP - 30, READING),
            (0x2C_7A57, Event::Page(9)),
            (30, READING),
            (40, Event::Clock(1075)),
            (85, READING),
        ];
        assert_eq!(times(&log, false), [Some(1000), Some(1060), Some(1120)]);
    }
}
