//! When to read the sensor, and how its readings become steps.

use crate::Board;
use tinycast_core::link::{Sensor, Settings};
use tinycast_core::resample::{Aggregate, Phase, Resampler};

/// One reading, in the user's units.
pub(crate) fn read(board: &mut impl Board, settings: &Settings) -> Option<f32> {
    let raw = match settings.sensor {
        Sensor::Temperature => board.temperature(),
        Sensor::Analog(pin) => board.analog(pin),
        Sensor::Computer => None,
    };
    Some(raw? * settings.scale + settings.offset).filter(|reading| reading.is_finite())
}

/// Combines readings into steps that begin on the clock: hourly ones on the hour.
#[derive(Default)]
pub(crate) struct StepAggregator {
    open: Option<(StepRule, Resampler<f32>)>,
    /// Whether the open step began before its first reading, so that its total would be too low.
    is_partial: bool,
}

/// How readings become steps.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct StepRule {
    pub step_micros: u64,
    pub aggregate: Aggregate,
    pub is_angle: bool,
}

impl StepRule {
    /// Whether a step's value accumulates over its readings.
    pub fn is_total(&self) -> bool {
        matches!(self.aggregate, Aggregate::Sum | Aggregate::Change)
    }
}

/// A step that has ended.
pub(crate) struct ClosedStep {
    pub start: i64,
    pub value: Option<f32>,
    /// The steps just after it in which nothing was read, since the board was busy.
    pub missed: u64,
}

impl StepAggregator {
    /// Takes the reading of `time`, with the next one due at `next`. A step ends with its last
    /// reading, not at the next step's first, unless that last one was missed.
    pub fn push(
        &mut self,
        rule: StepRule,
        [time, next]: [i64; 2],
        reading: Option<f32>,
    ) -> impl Iterator<Item = ClosedStep> + use<> {
        self.open = self.open.filter(|&(open_rule, _)| open_rule == rule);
        let (_, resampler) = self.open.get_or_insert_with(|| {
            let step = rule.step_micros as i64;
            let elapsed = time.rem_euclid(step);
            self.is_partial = rule.is_total() && elapsed >= next - time;
            let resampler =
                Resampler::new(time - elapsed, step, Phase::Fixed { early: 0 }, rule.aggregate);
            (rule, if rule.is_angle { resampler.circular() } else { resampler })
        });
        let mut close_step = |start, value: Option<f32>, missed| {
            let is_partial = core::mem::take(&mut self.is_partial);
            ClosedStep { start, value: value.filter(|_| !is_partial), missed }
        };
        let start = resampler.start();
        let mut overdue = resampler.push(time, reading);
        let late = overdue.next().map(|value| close_step(start, value, overdue.steps()));
        let start = resampler.start();
        let due = resampler.advance(next).next().map(|value| close_step(start, value, 0));
        [late, due].into_iter().flatten()
    }

    /// The open step's value so far.
    pub fn get_open_value(&self) -> Option<f32> {
        self.open.as_ref()?.1.open_value()
    }

    /// Starts afresh if the clock has jumped by much of a step.
    pub fn follow_jump(&mut self, jump: u64) {
        self.open = self.open.filter(|(rule, _)| jump < rule.step_micros / 10);
    }
}
