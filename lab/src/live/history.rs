//! The readings so far, and their times.

use super::{Inputs, Track};
use crate::read::Aggregate;
use crate::series::{Anchor, Clock, Series, Timeline, is_angle};
use crate::stream::Tick;
use std::sync::Arc;
use tinycast_core::{LocalTime, Step};

/// The most readings that are kept.
pub const MAX_HISTORY: usize = 1 << 20;
/// With more anchors than this, every other one is dropped.
const ANCHORS: usize = 4096;

/// The readings of a file being replayed, or of a stream. Steps count from its first.
#[derive(Clone, Debug)]
pub struct History {
    /// The column's or channel's name.
    pub name: String,
    /// Its unit.
    pub unit: Option<String>,
    /// How the readings of each step became its value.
    pub aggregate: Aggregate,
    /// The latest readings.
    pub readings: Track,
    /// The whole file, if it is one.
    pub file: Option<Arc<Series>>,
    /// What else of the file a fit reads.
    pub inputs: Inputs,
    clock: Clock,
    step: Step,
    /// Where a stream's times have left the grid.
    anchors: Vec<Anchor>,
}

impl History {
    /// The history of a stream, of which nothing has come yet.
    pub fn stream(name: String, unit: Option<String>) -> Self {
        let (readings, anchors) = (Track::new(0, MAX_HISTORY), vec![Anchor { index: 0, time: 0 }]);
        Self {
            name,
            unit,
            aggregate: Aggregate::Mean,
            readings,
            file: None,
            inputs: Inputs::default(),
            clock: Clock::Rows,
            step: Step::Row,
            anchors,
        }
    }

    /// The history of a file, of which nothing has been replayed yet.
    pub fn file(series: Arc<Series>) -> Self {
        let stream = Self::stream(series.name.clone(), series.unit.clone());
        Self { step: series.step(), aggregate: series.aggregate, file: Some(series), ..stream }
    }

    /// The number of steps so far, with gaps and those that were forgotten.
    pub fn now(&self) -> usize {
        self.readings.steps().end
    }

    /// The distance from one step to the next.
    pub fn step(&self) -> Step {
        self.step
    }

    /// That in seconds, unless steps are rows.
    pub fn step_seconds(&self) -> Option<f64> {
        Timeline::new(Clock::Elapsed, 0, self.step).step_seconds()
    }

    /// The time of each step, past or to come.
    pub fn timeline(&self) -> Timeline {
        match &self.file {
            Some(series) => series.timeline.clone(),
            None => Timeline::anchored(self.clock.clone(), self.step, self.anchors.clone()),
        }
    }

    /// The whole file, or what is kept of the stream, with the step that it starts at.
    pub fn series(&self) -> (Arc<Series>, usize) {
        if let Some(series) = &self.file {
            return (series.clone(), 0);
        }
        let held = self.readings.steps();
        let values = self.readings.values(held.clone());
        let series = Series {
            aggregate: self.aggregate,
            is_angle: is_angle(&self.name, self.unit.as_deref(), self.aggregate, &values),
            name: self.name.clone(),
            unit: self.unit.clone(),
            timeline: self.timeline().skip(held.start),
            ..Series::from_values(values, self.step)
        };
        (Arc::new(series), held.start)
    }

    /// The last reading before `step`.
    pub fn latest(&self, step: usize) -> Option<(usize, f64)> {
        let mut steps = (self.readings.steps().start..step).rev();
        steps.find_map(|step| Some((step, self.readings.get(step)?)))
    }

    pub(super) fn push(&mut self, tick: &Tick, clock: &Clock, step: Step) {
        let index = self.now();
        self.readings.push(tick.value);
        if self.file.is_some() {
            return;
        }
        let time = tick.stamp.time();
        if self.clock != *clock {
            self.clock = clock.clone();
        }
        self.step = step;
        let last = self.anchors[self.anchors.len() - 1];
        let due = |steps: usize| clock.advance(last.time, step, (steps - last.index) as i64);
        if index == 0 {
            self.anchors[0].time = time;
        } else if time != due(index)
            && (time - due(index)).abs() > (due(index + 1) - due(index)) / 4
        {
            if self.anchors.len() == ANCHORS {
                self.anchors = self.anchors.iter().step_by(2).copied().collect();
            }
            self.anchors.push(Anchor { index, time });
        }
    }

    /// The held readings from `step` on, with their times on the sensor's clock.
    pub(super) fn since(
        &self,
        step: usize,
    ) -> impl Iterator<Item = (usize, f64, Option<LocalTime>)> {
        let timeline = self.timeline();
        let reading = |step| self.readings.get(step).unwrap_or(f64::NAN);
        (step.max(self.readings.steps().start)..self.now())
            .map(move |step| (step, reading(step), timeline.local(step)))
    }
}
