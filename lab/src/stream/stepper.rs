//! Turns one channel's readings into steps as they arrive.

use std::mem::{discriminant, replace, take};
use std::ops::ControlFlow::{self, Break, Continue};

use tinycast_core::resample::Phase;
use tinycast_core::time::{LocalTime, Step};

use super::{Channel, LineTime};
use crate::read::meter::{MeterDetector, is_meter_label};
use crate::read::times::wrap;
use crate::read::{Aggregate, Options};
use crate::series::cadence::Cadence;
use crate::series::calendar::{DAY, SECOND, duration, length};
use crate::series::coverage::{CoverageLog, describe_unfinished_step};
use crate::series::grid::{Grid, Gridder};
use crate::series::{Clock, Span, Stamp, is_angle};

/// How many stamps settle the step.
const SETTLING_STAMPS: usize = 9;
/// A longer leap is a clock being set, not an outage, and leaves no gaps.
const MAX_GAP_STEPS: i64 = 100_000;
/// Where `millis()`, `micros()` and a time of day start again.
const WRAPS: [i64; 3] = [1000 << 32, 1 << 32, DAY];

/// One step for a forecaster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tick {
    /// When it is, to show.
    pub stamp: Stamp,
    /// When it is on the sensor's wall clock, if lines have dates.
    pub local: Option<LocalTime>,
    /// A finite value, or NaN for a gap.
    pub value: f64,
}

/// Makes steps of one channel.
///
/// Each reading is a step, given at once. If readings have times, the step is inferred from them
/// and missed ones become gaps. With a step in `every`, faster readings are gathered into steps,
/// each given when a later reading ends it.
#[derive(Clone, Debug)]
pub struct Stepper {
    every: Option<Span>,
    aggregate: Option<Aggregate>,
    /// The channel's name and unit, which say whether it is a direction.
    name: String,
    unit: Option<String>,
    clock: Clock,
    cadence: Option<Cadence>,
    /// The first times, until they have settled the cadence.
    stamps: Vec<i64>,
    /// What wraps and restarts have added to a counter.
    carried: i64,
    /// The latest reading's time, with that added.
    latest: Option<i64>,
    /// The latest step's time.
    given: Option<i64>,
    /// A first reading that waits for a second, to show how they lie on steps.
    waiting: Option<(i64, f64)>,
    gridder: Option<(Gridder, CoverageLog)>,
    /// For lines without times: their gridder, and the number of rows that it has taken.
    row_group: Option<(Gridder, i64)>,
    /// Whether the gridder's open step has been given already.
    is_ahead: bool,
    /// `Some` while the channel may still get the hint for a cumulative meter.
    meter_detector: Option<MeterDetector>,
    has_reported_incomplete: bool,
    notes: Vec<String>,
}

impl Stepper {
    /// A stepper that follows the `every` and `aggregate` of `options`.
    pub fn new(options: &Options) -> Self {
        Self {
            every: options.every.filter(|&every| every != Span::Steps(1)),
            aggregate: options.aggregate,
            name: String::new(),
            unit: None,
            clock: Clock::Rows,
            cadence: None,
            stamps: Vec::new(),
            carried: 0,
            latest: None,
            given: None,
            waiting: None,
            gridder: None,
            row_group: None,
            is_ahead: false,
            meter_detector: None,
            has_reported_incomplete: false,
            notes: Vec::new(),
        }
    }

    /// Sets the channel that it resamples, so that a direction is averaged as an angle.
    pub fn with_channel(self, channel: &Channel) -> Self {
        // Any smooth series rises for a while, so a stream's hint needs the label too.
        let mut labels = channel.unit.iter().chain([&channel.name]);
        let may_need_hint =
            self.aggregate() != Aggregate::Change && labels.any(|label| is_meter_label(label));
        let meter_detector = may_need_hint.then(MeterDetector::default);
        Self { name: channel.name.clone(), unit: channel.unit.clone(), meter_detector, ..self }
    }

    /// Returns the notes for the user since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        take(&mut self.notes)
    }

    /// How the readings of a step become its value.
    pub fn aggregate(&self) -> Aggregate {
        self.aggregate.unwrap_or(Aggregate::Mean)
    }

    /// The step so far: a row until two times have differed, unless `every` gives it. The
    /// first few times may still change it.
    pub fn step(&self) -> Step {
        let native = self.cadence.map_or(Step::Row, |cadence| cadence.step);
        self.every.map_or(native, |every| every.as_step(native))
    }

    /// What the times of its steps count.
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Takes a reading, or NaN for a missing one, and gives each step that is now known.
    ///
    /// If the reading is only a part of its step, it returns what a limit should check now: the
    /// reading at its own time, or the step's total so far for a sum or a change.
    pub fn push(
        &mut self,
        time: Option<&LineTime>,
        value: f64,
        mut give: impl FnMut(Tick),
    ) -> Option<Tick> {
        if let Some(detector) = &mut self.meter_detector
            && detector.observe(value)
            && let Some(hint) = detector.get_hint(&self.name)
        {
            self.notes.push(hint);
            self.meter_detector = None;
        }
        let Some(time) = time else {
            return self.push_untimed(value, &mut give);
        };
        if discriminant(&time.clock) != discriminant(&self.clock) {
            self.finish(&mut give);
            (self.latest, self.cadence, self.carried) = (None, None, 0);
            self.stamps.clear();
        }
        self.clock.clone_from(&time.clock);
        let time = self.unwound(time.micros);
        if self.stamps.len() < SETTLING_STAMPS && self.stamps.last() != Some(&time) {
            self.stamps.retain(|&earlier| earlier < time);
            self.stamps.push(time);
            self.cadence = Cadence::infer(self.stamps.iter().copied(), &self.clock);
        }
        let previous = self.latest.replace(time).unwrap_or(time);
        if self.every.is_some() || self.aggregate.is_some() {
            return self.gather(previous, time, value, &mut give);
        }
        for missed in 1..self.steps_between(previous, time) {
            let missed = self.clock.advance(previous, self.step(), missed);
            self.give(missed, None, &mut give);
        }
        self.give(time, Some(value), &mut give);
        None
    }

    /// Gives the step that is still gathering readings, at the end of a stream, if it is finished.
    pub fn finish(&mut self, mut give: impl FnMut(Tick)) {
        if let Some((time, value)) = self.waiting.take() {
            let is_level = self.aggregate != Some(Aggregate::Change);
            self.give(time, is_level.then_some(value), &mut give);
        }
        if let Some((gridder, coverage)) = self.gridder.take().filter(|_| !self.is_ahead) {
            match coverage.find_unfinished_step().filter(|_| coverage.applies_to(self.step())) {
                Some(start) => self.notes.push(describe_unfinished_step(start)),
                None => {
                    let value = self.filter_incomplete(&coverage, gridder.open_value());
                    self.give(gridder.time(gridder.index), value, &mut give);
                }
            }
        }
        if let Some((gridder, row_count)) = self.row_group.take()
            && row_count % length(gridder.grid.step) != 0
        {
            self.notes.push(describe_unfinished_step(Clock::Rows.stamp(gridder.index as i64)));
        }
        self.is_ahead = false;
    }

    fn give(&mut self, time: i64, value: Option<f64>, give: &mut dyn FnMut(Tick)) {
        self.given = Some(time);
        give(self.create_tick(time, value));
    }

    fn create_tick(&self, time: i64, value: Option<f64>) -> Tick {
        Tick {
            stamp: self.clock.stamp(time),
            local: (self.clock.has_calendar()).then(|| LocalTime(self.clock.wall(time))),
            value: value.filter(|value| value.is_finite()).unwrap_or(f64::NAN),
        }
    }

    fn push_untimed(&mut self, value: f64, give: &mut dyn FnMut(Tick)) -> Option<Tick> {
        let step = self.step();
        if self.clock == Clock::Rows && step != Step::Row {
            self.clock = Clock::Elapsed;
        }
        match self.latest {
            Some(latest) if self.gridder.is_some() => self.gather(latest, latest, value, give),
            _ => {
                let time = self.given.map_or(0, |given| self.clock.advance(given, step, 1));
                let value = match self.group_row(value) {
                    Break(step_value) => step_value,
                    Continue(limit_value) => {
                        return limit_value.map(|value| self.create_tick(time, Some(value)));
                    }
                };
                if self.clock.has_calendar() {
                    self.latest = Some(time);
                }
                self.give(time, value, give);
                None
            }
        }
    }

    /// A counter's time, running on through a wrap, and through a restart after one gap.
    fn unwound(&mut self, time: i64) -> i64 {
        let previous = self.latest.map_or(time, |latest| latest - self.carried);
        if self.clock == Clock::Elapsed && time < previous {
            let usual = self.cadence.map_or(SECOND, |cadence| length(cadence.step));
            let amount = wrap(previous, time, usual, &WRAPS).unwrap_or(previous - time + 2 * usual);
            self.carried = (self.carried + amount).min(1 << 58);
        }
        time + self.carried
    }

    /// The whole steps from one reading to the next, or 0 where that says nothing of gaps.
    fn steps_between(&self, from: i64, to: i64) -> i64 {
        let Some(Cadence { step, steady }) = self.cadence.filter(|_| self.stamps.len() > 2) else {
            return 0;
        };
        let distance = self.clock.position(to, step) - self.clock.position(from, step);
        let steps = (distance + length(step) / 2) / length(step);
        let counted = if steady { 2 } else { 5 }..=MAX_GAP_STEPS;
        if counted.contains(&steps) { steps } else { 0 }
    }

    /// Adds a line without a time to its group of rows. Breaks with the group's value if that
    /// completes it, and otherwise continues with what a limit checks.
    fn group_row(&mut self, value: f64) -> ControlFlow<Option<f64>, Option<f64>> {
        let rows_per_step = if let Some(Span::Steps(rows)) = self.every { rows as i64 } else { 1 };
        if rows_per_step == 1 && self.aggregate() != Aggregate::Change {
            return Break(Some(value));
        }
        let (mut gridder, row_count) = self.row_group.take().unwrap_or_else(|| {
            let (step, phase) = (duration(rows_per_step), Phase::Fixed { early: 0 });
            (self.create_gridder(Grid { clock: Clock::Rows, step, start: 0, phase }, value), 0)
        });
        gridder.push(row_count, value).for_each(drop);
        let is_complete = (row_count + 1) % rows_per_step == 0;
        let result = if is_complete {
            Break(gridder.open_value())
        } else {
            Continue(gridder.get_limit_value(value))
        };
        self.row_group = Some((gridder, row_count + 1));
        result
    }

    fn create_gridder(&self, grid: Grid, first_value: f64) -> Gridder {
        let is_angle = is_angle(&self.name, self.unit.as_deref(), self.aggregate(), &[first_value]);
        Gridder::new(grid, self.aggregate(), false).with_angles(is_angle)
    }

    /// Whether each reading holds until the next, so that none is a step by itself.
    fn holds_readings(&self) -> bool {
        self.aggregate() == Aggregate::TimeWeighted
    }

    /// The cadence of the readings, which is the step's own unless it clearly differs.
    fn get_reading_cadence(&self) -> Cadence {
        let (step, steady) = (self.step(), self.cadence.is_some());
        let differs = |own: &Cadence| (length(own.step) - length(step)).abs() > length(step) / 5;
        let cadence = self.cadence.filter(differs).unwrap_or(Cadence { step, steady });
        Cadence { steady: cadence.steady && !self.holds_readings(), ..cadence }
    }

    /// The gridder and the coverage for readings that began with this one.
    fn start_gridder(&self, (time, value): (i64, f64)) -> (Gridder, CoverageLog) {
        let cadence = self.get_reading_cadence();
        let grid = Grid::new(self.clock.clone(), self.step(), cadence, &[time]);
        let mut gridder = self.create_gridder(grid, value);
        let mut coverage = CoverageLog::new(self.clock.clone(), self.aggregate(), cadence);
        gridder.push(time, value).for_each(drop);
        coverage.record(&gridder, time, value);
        (gridder, coverage)
    }

    /// Returns the `value` of the latest step in `coverage`, unless that step is incomplete.
    fn filter_incomplete(&mut self, coverage: &CoverageLog, value: Option<f64>) -> Option<f64> {
        if value.is_none() || !coverage.applies_to(self.step()) || !coverage.is_latest_incomplete()
        {
            return value;
        }
        if !replace(&mut self.has_reported_incomplete, true) {
            self.notes.push("a step with too few readings is treated as missing".into());
        }
        None
    }

    fn gather(
        &mut self,
        previous: i64,
        time: i64,
        value: f64,
        give: &mut dyn FnMut(Tick),
    ) -> Option<Tick> {
        let moved = (time - previous) / length(self.step());
        if self.step() == Step::Row || !(0..=MAX_GAP_STEPS).contains(&moved) {
            self.finish(&mut *give);
        }
        let first = self.waiting.take().map(|first| self.start_gridder(first));
        let Some((mut gridder, mut coverage)) = self.gridder.take().or(first) else {
            self.waiting = Some((time, value));
            let is_level = self.aggregate() != Aggregate::Change && !value.is_nan();
            return is_level.then(|| self.create_tick(time, Some(value)));
        };
        coverage.cadence = self.get_reading_cadence();
        let before = gridder.clone();
        for (index, mut closed) in (before.index..).zip(gridder.push(time, value)) {
            if index == before.index {
                closed = self.filter_incomplete(&coverage, closed);
                coverage.discard_old_steps();
            }
            if !take(&mut self.is_ahead) {
                self.give(before.time(index), closed, give);
            }
        }
        coverage.record(&gridder, time, value);
        // Where a step has one reading, there is nothing to wait for.
        let is_alone = |cadence: Cadence| length(cadence.step) / 3 > length(gridder.grid.step) / 4;
        let is_whole_step = gridder.index > before.index
            && self.cadence.is_some_and(is_alone)
            && !self.holds_readings();
        if is_whole_step {
            self.is_ahead = true;
            self.give(gridder.time(gridder.index), gridder.open_value(), give);
        }
        let limit_value = gridder.get_limit_value(value).filter(|_| !is_whole_step);
        self.gridder = Some((gridder, coverage));
        limit_value.map(|value| self.create_tick(time, Some(value)))
    }
}
