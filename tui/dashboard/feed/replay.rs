//! A file, played at a pace.

use super::{Desk, Link, Sink};
use anyhow::Result;
use std::time::Instant;

/// In steps a second.
const SPEEDS: [f64; 13] = [1., 2., 4., 8., 15., 30., 60., 120., 300., 1e3, 3e3, 1e4, 1e5];

/// The place in a file, and how it moves.
pub struct Replay {
    pub speed: f64,
    pub paused: bool,
    /// The steps that are due.
    position: f64,
    moved: Instant,
}

impl Replay {
    /// Starts at step `start` of `len`, by default at a speed that takes some minutes to the end.
    pub fn new(start: usize, len: usize, speed: Option<u32>) -> Self {
        let unhurried = SPEEDS.into_iter().rfind(|speed| speed * 300.0 <= (len - start) as f64);
        let speed = speed.map_or(unhurried.unwrap_or(0.0).clamp(4.0, 60.0), f64::from);
        Self { speed, paused: false, position: start as f64, moved: Instant::now() }
    }

    pub fn faster(&mut self) {
        self.speed = SPEEDS.into_iter().find(|&speed| speed > self.speed).unwrap_or(self.speed);
    }

    pub fn slower(&mut self) {
        self.speed = SPEEDS.into_iter().rfind(|&speed| speed < self.speed).unwrap_or(self.speed);
    }

    /// Pauses, one step further on.
    pub fn step(&mut self) {
        (self.paused, self.position) = (true, self.position.floor() + 1.0);
    }

    pub fn skip_to_end(&mut self) {
        self.position = f64::INFINITY;
    }

    /// The steps that should have been played by now, of which `played` have.
    pub(super) fn due(&mut self, played: usize) -> usize {
        let elapsed = std::mem::replace(&mut self.moved, Instant::now()).elapsed();
        // The pace waits for models that cannot keep up with it.
        if !self.paused && self.position < played as f64 + 1.0 + self.speed / 10.0 {
            self.position += self.speed * elapsed.as_secs_f64();
        }
        self.position as usize
    }

    pub(super) fn pump(
        &mut self,
        desk: &mut Desk,
        shown: usize,
        deadline: Instant,
        sink: Sink,
    ) -> Result<bool> {
        let live = &mut desk.channels[shown].live;
        let (before, len) =
            (live.history.now(), live.history.file.as_ref().map_or(0, |it| it.len()));
        let due = self.due(before);
        while live.history.now() < due
            && (live.history.now() % 16 != 15
                || live.history.now() == before
                || Instant::now() < deadline)
            && let Some(report) =
                live.replay_readings().map_or_else(|| live.replay(), |report| Ok(Some(report)))?
        {
            sink(live, report)?;
        }
        // The readings of an unfinished last step.
        while live.history.now() == len
            && let Some(report) = live.replay_readings()
        {
            sink(live, report)?;
        }
        let link = if live.history.now() == len { Link::Ended } else { Link::Open };
        let has_turned = std::mem::replace(&mut desk.link, link) != desk.link;
        Ok(live.history.now() > before || has_turned)
    }
}
