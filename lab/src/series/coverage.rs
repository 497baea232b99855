//! Finds the steps that their readings cover only in part.
//!
//! A step is compared with its neighbours, so a log of business hours has complete days.

use tinycast_core::resample::Aggregate;
use tinycast_core::time::Step;

use super::cadence::{Cadence, median};
use super::calendar::{DAY, length};
use super::grid::Gridder;
use super::{Clock, Stamp};

/// The number of neighbours that show whether a logger writes at every interval.
const NEIGHBOUR_COUNT: usize = 32;
/// The number that show when its steps' readings begin and end. It is small, since daylight drifts.
const NEAR_NEIGHBOUR_COUNT: usize = 7;

/// The times of one step and of its rows.
#[derive(Clone, Copy, Debug)]
struct Coverage {
    index: usize,
    start: i64,
    end: i64,
    /// The first and last row with a value: `end` and `start` if there is none.
    first_reading: i64,
    last_reading: i64,
    last_row: i64,
    reading_count: usize,
}

impl Coverage {
    fn duration(&self) -> i64 {
        self.end - self.start
    }
}

/// The coverage of each step that has rows.
#[derive(Clone, Debug)]
pub(crate) struct CoverageLog {
    steps: Vec<Coverage>,
    clock: Clock,
    aggregate: Aggregate,
    /// The cadence of the readings, which a stream updates until it has settled.
    pub cadence: Cadence,
}

impl CoverageLog {
    pub fn new(clock: Clock, aggregate: Aggregate, cadence: Cadence) -> Self {
        Self { steps: Vec::new(), clock, aggregate, cadence }
    }

    /// Whether a `step` has several readings, so that it can be incomplete.
    pub fn applies_to(&self, step: Step) -> bool {
        length(step) >= self.interval().saturating_mul(3) / 2 && step != self.cadence.step
    }

    /// Records the row that `gridder` has just taken.
    #[inline]
    pub fn record(&mut self, gridder: &Gridder, time: i64, value: f64) {
        let index = gridder.index;
        if self.steps.last().is_none_or(|step| step.index != index) {
            let (start, end) = (gridder.time(index), gridder.time(index + 1));
            let (first_reading, last_reading, last_row, reading_count) = (end, start, time, 0);
            self.steps.push(Coverage {
                index,
                start,
                end,
                first_reading,
                last_reading,
                last_row,
                reading_count,
            });
        }
        let Some(step) = self.steps.last_mut() else { return };
        step.last_row = time;
        if !value.is_nan() {
            (step.first_reading, step.last_reading) = (step.first_reading.min(time), time);
            step.reading_count += 1;
        }
    }

    /// Discards the steps that no later one is compared with, which bounds a stream's memory.
    pub fn discard_old_steps(&mut self) {
        self.steps.drain(..self.steps.len().saturating_sub(NEIGHBOUR_COUNT + 1));
    }

    /// The start of the last step, if the log stops before that step's usual last row.
    pub fn find_unfinished_step(&self) -> Option<Stamp> {
        let position = self.steps.len().checked_sub(1)?;
        let is_unfinished = self.ends_early(position, |step| step.last_row);
        is_unfinished.then(|| self.clock.stamp(self.steps[position].start))
    }

    /// The indices of a file's steps whose value would be wrong for lack of readings.
    pub fn find_incomplete_steps(&self) -> impl Iterator<Item = usize> {
        // Rows without a value may follow the last reading.
        let last = self.steps.iter().rposition(|step| step.reading_count > 0);
        let is_cut_off = move |position| {
            Some(position) == last
                && self.is_regular(position)
                && self.ends_early(position, |step| step.last_reading)
        };
        (0..self.steps.len())
            .filter(move |&position| self.is_incomplete(position) || is_cut_off(position))
            .map(|position| self.steps[position].index)
    }

    /// Whether the value of a stream's latest step would be wrong for lack of readings.
    pub fn is_latest_incomplete(&self) -> bool {
        self.steps.len().checked_sub(1).is_some_and(|position| self.is_incomplete(position))
    }

    fn is_incomplete(&self, position: usize) -> bool {
        let step = &self.steps[position];
        let (is_first, head) = (step.index == 0, step.first_reading - step.start);
        let is_long = |duration: i64| duration > step.duration() / 10;
        match self.aggregate {
            _ if step.reading_count == 0 => false,
            Aggregate::Last => false,
            Aggregate::Sum | Aggregate::Change if is_first && self.starts_late(position) => true,
            Aggregate::Sum => {
                step.reading_count * 10 < self.get_expected_count(step) * 9
                    && self.is_regular(position)
            }
            // An outage across the boundary of two steps moves gain from the first to the second.
            Aggregate::Change => {
                let stops_early =
                    |step: &Coverage| is_long(step.end - step.last_reading - self.interval());
                let previous = self.steps[..position].last();
                let previous = previous.filter(|previous| {
                    previous.index + 1 == step.index && previous.reading_count > 0
                });
                let has_wrong_start = previous.map_or(is_long(head + self.interval()), stops_early);
                (has_wrong_start || stops_early(step)) && self.is_regular(position)
            }
            Aggregate::Mean | Aggregate::TimeWeighted | Aggregate::Max => {
                is_first && head > step.duration() / 2 && self.starts_late(position)
            }
        }
    }

    fn starts_late(&self, position: usize) -> bool {
        let step = &self.steps[position];
        let has_first_reading =
            self.cadence.steady && self.get_due_time(step.first_reading, -1) < step.start;
        !has_first_reading && self.is_unusual(position, |step| step.first_reading - step.start)
    }

    fn ends_early(&self, position: usize, get_last: fn(&Coverage) -> i64) -> bool {
        let step = &self.steps[position];
        let has_last_reading =
            self.cadence.steady && self.get_due_time(get_last(step), 1) >= step.end;
        !has_last_reading && self.is_unusual(position, |step| step.end - get_last(step))
    }

    /// The latest time of the reading `offset` intervals from `time`, allowing for jitter.
    fn get_due_time(&self, time: i64, offset: i64) -> i64 {
        self.clock.advance(time, self.cadence.step, offset) + self.interval().min(DAY) / 10
    }

    /// Whether the time without readings at one end of a step exceeds that of its neighbours.
    fn is_unusual(&self, position: usize, get_uncovered: impl Fn(&Coverage) -> i64) -> bool {
        let (step, interval) = (&self.steps[position], self.interval());
        let mut durations: Vec<_> =
            self.get_neighbours(position, NEAR_NEIGHBOUR_COUNT).map(&get_uncovered).collect();
        durations.sort_unstable();
        let usual = median(&durations).unwrap_or(interval / 4);
        let margin = match self.cadence.steady {
            true => interval / 2,
            false => (2 * interval).min(step.duration() / 4),
        };
        get_uncovered(step) > usual + margin.max(step.duration() / 100)
    }

    /// Whether the logger writes at every interval, so that an absent row is a lost reading. In a
    /// log of events or of trading days, it means that there was nothing to count.
    fn is_regular(&self, position: usize) -> bool {
        let is_full = |step: &&Coverage| {
            let expected_count = self.get_expected_count(step);
            step.reading_count.abs_diff(expected_count) * 10 <= expected_count
        };
        let neighbours = || self.get_neighbours(position, NEIGHBOUR_COUNT);
        let is_mostly_full =
            neighbours().filter(is_full).count() * 2 >= neighbours().count().max(1);
        self.cadence.steady && self.cadence.step != Step::Weekday && is_mostly_full
    }

    /// Up to `count` steps with readings: those before `position`, or else those after it.
    fn get_neighbours(&self, position: usize, count: usize) -> impl Iterator<Item = &Coverage> {
        let before = &self.steps[position.saturating_sub(count)..position];
        let others = before.iter().chain(&self.steps[position + 1..]).take(count);
        others.filter(|step| step.reading_count > 0)
    }

    /// The number of readings in a complete `step`. The tenth allows for months and short days.
    fn get_expected_count(&self, step: &Coverage) -> usize {
        ((step.duration() + self.interval() / 10) / self.interval()) as usize
    }

    fn interval(&self) -> i64 {
        length(self.cadence.step)
    }
}

/// The note that the step at `start` is left out.
pub(crate) fn describe_unfinished_step(start: Stamp) -> String {
    format!("the readings stop within the step at {start}, so that step is left out")
}
