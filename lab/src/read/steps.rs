//! Puts a file's rows in order and lays them on even steps.

use tinycast_core::time::Step;

use super::meter::{MeterDetector, remove_glitches};
use super::scan::Readings;
use super::times::{UNREADABLE, is_newest_first};
use super::{Aggregate, Error, MAX_STEPS, MAX_VALUES, Options, Reason, Summary, Target, names};
use crate::series::cadence::{Cadence, round_interval, sorted_intervals};
use crate::series::calendar::{DAY, SECOND, duration, is_weekend, length};
use crate::series::coverage::{CoverageLog, describe_unfinished_step};
use crate::series::grid::{Grid, Gridder};
use crate::series::{
    Clock, Series, Span, StepReading, Timeline, describe_step, is_angle, known_mean,
};
use crate::text::{counted, excerpt};

pub(super) fn lay_out(
    mut readings: Readings,
    options: &Options,
    summary: &mut Summary,
) -> Result<Series, Error> {
    summary.skip(Reason::NoTime, readings.retain(|time| time != UNREADABLE));
    readings.sort();
    let mut cadence = readings.cadence();
    if cadence.is_some_and(|cadence| readings.drop_strays(length(cadence.step), summary)) {
        cadence = readings.cadence();
    }
    readings.describe(summary)?;

    // A recording's times of arrival are steps only if they keep a beat that a sensor could have.
    let keeps_beat = cadence.is_some_and(|c| c.steady && length(c.step) >= SECOND / 200);
    let counts_steps = matches!(options.every, None | Some(Span::Steps(_)));
    if readings.time_name == names::RECEIVED && !keeps_beat && counts_steps {
        readings.clock = Clock::Rows;
    }
    let (aggregate, is_angle) = (readings.get_aggregate(options), readings.is_angle(options));
    readings.check_meter(aggregate, &mut summary.notes);
    let timeline = match readings.clock {
        Clock::Rows => readings.step_by_rows(options, summary)?,
        _ => readings.step_by_time(cadence, options, summary)?,
    };
    let series = Series {
        aggregate,
        is_angle,
        name: readings.name,
        unit: readings.unit,
        values: readings.values,
        timeline,
        drivers: readings.drivers,
        readings: readings.step_readings,
    };
    summary.step = describe_step(series.step());
    let (known, mean) =
        known_mean(&series.values).ok_or_else(|| Error::NoValues(excerpt(&series.name)))?;
    (summary.steps, summary.gaps, summary.step_mean) = (series.len(), series.len() - known, mean);
    Ok(series)
}

impl Readings {
    fn columns(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        let drivers = self.drivers.iter_mut().map(|driver| &mut driver.values);
        drivers.chain([&mut self.values])
    }

    fn step_by_rows(
        &mut self,
        options: &Options,
        summary: &mut Summary,
    ) -> Result<Timeline, Error> {
        let rows_per_step = if let Some(Span::Steps(rows)) = options.every { rows } else { 1 };
        if rows_per_step > 1 || options.aggregate == Some(Aggregate::Change) {
            self.times = (0..self.values.len() as i64).collect();
            let cadence = Cadence { step: duration(1), steady: true };
            self.resample(duration(rows_per_step as i64), cadence, options, summary)?;
        }
        match options.every {
            None | Some(Span::Steps(_)) => Ok(Timeline::rows()),
            Some(every) => {
                Ok(Timeline::new(Clock::Elapsed, 0, self.allow(every.as_step(Step::Row))?))
            }
        }
    }

    fn step_by_time(
        &mut self,
        cadence: Option<Cadence>,
        options: &Options,
        summary: &mut Summary,
    ) -> Result<Timeline, Error> {
        let first = self.times[0];
        if cadence.is_none() && self.times.len() > 2 {
            return Err(Error::OneTime(self.clock.stamp(first).to_string()));
        }
        // A single time shows no step, beyond being a date or not.
        let is_date = self.clock.has_calendar() && first % DAY == 0;
        let step = duration(if is_date { DAY } else { SECOND });
        let cadence = cadence.unwrap_or(Cadence { step, steady: true });
        let step = options.every.map_or(cadence.step, |every| every.as_step(cadence.step));
        self.resample(self.allow(step)?, cadence, options, summary)
    }

    /// The times of the rows that have a value.
    fn valued_times(&self) -> impl Iterator<Item = i64> + Clone {
        let rows = self.times.iter().zip(&self.values);
        rows.filter(|(_, value)| !value.is_nan()).map(|(&time, _)| time)
    }

    /// Keeps the rows whose time passes, and returns how many did not.
    fn retain(&mut self, keep: impl Fn(i64) -> bool) -> usize {
        let dropped = self.times.iter().filter(|&&time| !keep(time)).count();
        if dropped > 0 {
            let mut times = std::mem::take(&mut self.times);
            for column in self.columns() {
                let mut times = times.iter();
                column.retain(|_| times.next().is_some_and(|&time| keep(time)));
            }
            times.retain(|&time| keep(time));
            self.times = times;
        }
        dropped
    }

    /// Rows with equal times stay in the order in which they were logged.
    fn sort(&mut self) {
        if self.times.is_sorted() {
            return;
        }
        if is_newest_first(&self.times) {
            self.times.reverse();
            self.columns().for_each(|column| column.reverse());
        }
        let mut order: Vec<u32> = (0..self.times.len() as u32).collect();
        order.sort_by_key(|&row| self.times[row as usize]);
        self.times = order.iter().map(|&row| self.times[row as usize]).collect();
        for column in self.columns() {
            *column = order.iter().map(|&row| column[row as usize]).collect();
        }
    }

    /// Home Assistant writes a row only when a state changes.
    fn is_change_log(&self) -> bool {
        names::is(&self.time_name, "lastchanged lastupdated lastchangedts lastupdatedts")
    }

    /// The aggregate of the target column.
    fn get_aggregate(&self, options: &Options) -> Aggregate {
        let default = if self.is_change_log() { Aggregate::TimeWeighted } else { Aggregate::Mean };
        options.aggregate.unwrap_or(default)
    }

    /// Whether the target column holds directions.
    fn is_angle(&self, options: &Options) -> bool {
        let (unit, aggregate) = (self.unit.as_deref(), self.get_aggregate(options));
        let mut names = self.filter_values.iter().chain([&self.name]);
        names.any(|name| is_angle(name, unit, aggregate, &self.values))
    }

    /// Removes the glitches of a meter that is read as one, and gives a hint if it is not.
    fn check_meter(&mut self, aggregate: Aggregate, notes: &mut Vec<String>) {
        let mut detector = MeterDetector::default();
        if aggregate == Aggregate::Change {
            let glitch_count = remove_glitches(&mut self.values);
            if glitch_count > 0 {
                let readings = counted(glitch_count, "reading");
                notes.push(format!("treated {readings} as missing: a glitch of the meter"));
            }
        } else if self.values.iter().all(|&value| detector.observe(value)) {
            notes.extend(detector.get_hint(&self.name));
        }
    }

    /// The cadence of the rows, or of those with values if they keep their own: a column may be
    /// filled once an hour in a log of minutes.
    fn cadence(&self) -> Option<Cadence> {
        let valued = self.valued_times().count();
        // A few values keep a cadence by chance, unless all their intervals are alike.
        let is_even = || {
            let intervals = sorted_intervals(self.valued_times());
            matches!(intervals[..], [min, _, _, _, .., max] if max - min <= min / 10)
        };
        let is_sparse = (valued > 20 || is_even()) && valued * 3 < self.times.len() * 2;
        let own = is_sparse.then(|| Cadence::infer(self.valued_times(), &self.clock)).flatten();
        let of_rows = || Cadence::infer(self.times.iter().copied(), &self.clock);
        let cadence = own.filter(|own| own.steady).or_else(of_rows)?;
        if !self.is_change_log() {
            return Some(cadence);
        }
        // A few busy minutes must not cut weeks of quiet into tiny steps.
        let span = self.times[self.times.len() - 1] - self.times[0];
        let finest = round_interval(span as f64 / self.times.len() as f64 / 10.0);
        let usual = round_interval(length(cadence.step) as f64);
        Some(Cadence { step: duration(usual.max(finest)), steady: false })
    }

    /// Drops the few rows at either end that a clock's glitch has put ages from the rest, and
    /// says whether there were any.
    fn drop_strays(&mut self, step: i64, summary: &mut Summary) -> bool {
        let times = &self.times;
        let few = if times.len() < 4 { 0 } else { 1 + times.len() / 100 };
        let (mut first, mut last) = (few, times.len() - 1 - few);
        let far =
            (times[last] - times[first]).saturating_mul(10).max(step.saturating_mul(1000)).max(DAY);
        while first > 0 && times[first] - times[first - 1] < far {
            first -= 1;
        }
        while last + 1 < times.len() && times[last + 1] - times[last] < far {
            last += 1;
        }
        let kept = times[first]..=times[last];
        let Some(&stray) = times.iter().find(|time| !kept.contains(time)) else {
            return false;
        };
        let stray = self.clock.stamp(stray);
        summary.notes.push(format!("{stray} is far from the other times, so it is left out"));
        summary.skip(Reason::StrayTime, self.retain(|time| kept.contains(&time)));
        true
    }

    fn describe(&self, summary: &mut Summary) -> Result<(), Error> {
        let (count, mean) =
            known_mean(&self.values).ok_or_else(|| Error::NoValues(excerpt(&self.name)))?;
        let stamp = |time: Option<&i64>| self.clock.stamp(*time?).dated();
        summary.column = excerpt(&self.name);
        (summary.rows, summary.values) = (self.values.len(), count);
        summary.mean = mean;
        (summary.first, summary.last) = (stamp(self.times.first()), stamp(self.times.last()));
        Ok(())
    }

    fn allow(&self, step: Step) -> Result<Step, Error> {
        match step {
            Step::Months(_) | Step::Weekday if !self.clock.has_calendar() => {
                Err(Error::NoCalendar(Span::from(step).to_string()))
            }
            _ => Ok(step),
        }
    }

    /// Replaces each column's readings by its steps, and returns their timeline.
    fn resample(
        &mut self,
        step: Step,
        cadence: Cadence,
        options: &Options,
        summary: &mut Summary,
    ) -> Result<Timeline, Error> {
        let clock = self.clock.clone();
        if step == Step::Weekday {
            summary.skip(Reason::Weekend, self.retain(|time| !is_weekend(clock.wall(time))));
        }
        if self.times.is_empty() {
            return Err(Error::NoValues(excerpt(&self.name)));
        }
        let holds = self.is_change_log() || options.aggregate == Some(Aggregate::TimeWeighted);
        let usual = if holds { Aggregate::TimeWeighted } else { Aggregate::Mean };
        let aggregate = self.get_aggregate(options);
        let cadence = Cadence { steady: cadence.steady && !holds, ..cadence };
        let grid = Grid::new(clock.clone(), step, cadence, &self.times);
        self.check_size(&grid, holds)?;
        self.note_repeats(aggregate, &mut summary.notes);
        if aggregate == Aggregate::TimeWeighted && options.aggregate.is_none() {
            summary.notes.push("a log of changes: each value holds until the next row".into());
        }
        let create_gridder = |aggregate, is_angle| {
            Gridder::new(grid.clone(), aggregate, holds).with_angles(is_angle)
        };
        for driver in &mut self.drivers {
            let aggregate = if driver.labels.is_some() { Aggregate::Last } else { usual };
            let gridder =
                create_gridder(aggregate, is_angle(&driver.name, None, aggregate, &driver.values));
            driver.values = gridder.run(&self.times, &driver.values, |_, _, _| ()).0;
        }
        // A file of drivers keeps every step, since its last rows are the future.
        let has_target = options.target != Target::None;
        let coverage = CoverageLog::new(clock.clone(), aggregate, cadence);
        let mut coverage = (has_target && coverage.applies_to(step)).then_some(coverage);
        let mut readings = Vec::new();
        let gridder = create_gridder(aggregate, self.is_angle(options));
        let (values, anchors) = gridder.run(&self.times, &self.values, |gridder, time, value| {
            if let Some(coverage) = &mut coverage {
                coverage.record(gridder, time, value);
            }
            if has_target
                && options.keeps_readings
                && let Some(value) = gridder.get_limit_value(value)
            {
                let stamp =
                    clock.stamp(if clock == Clock::Rows { gridder.index as i64 } else { time });
                readings.push(StepReading { step: gridder.index, stamp, value });
            }
        });
        // A reading that is its whole step is checked as that step.
        let is_whole_step = |group: &[StepReading]| matches!(group, [reading] if reading.value == values[reading.step]);
        let groups = readings.chunk_by(|a, b| a.step == b.step);
        self.step_readings =
            groups.filter(|group| !is_whole_step(group)).flatten().copied().collect();
        self.values = values;
        if let Some(coverage) = coverage {
            self.remove_incomplete_steps(&coverage, &mut summary.notes)?;
        }
        Ok(Timeline::anchored(clock, step, anchors))
    }

    /// Drops an unfinished last step, and makes a gap of any other incomplete step.
    fn remove_incomplete_steps(
        &mut self,
        coverage: &CoverageLog,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        let had_value = self.values.iter().any(|value| !value.is_nan());
        if let Some(start) = coverage.find_unfinished_step() {
            let step_count = self.values.len() - 1;
            self.columns().for_each(|column| column.truncate(step_count));
            notes.push(describe_unfinished_step(start));
        }
        let mut gap_count = 0;
        for index in coverage.find_incomplete_steps() {
            if let Some(value) = self.values.get_mut(index).filter(|value| !value.is_nan()) {
                *value = f64::NAN;
                gap_count += 1;
            }
        }
        if gap_count > 0 {
            notes.push(format!(
                "treated {} with too few readings as missing",
                counted(gap_count, "step")
            ));
        }
        if had_value && self.values.iter().all(|value| value.is_nan()) {
            return Err(Error::NoCompleteStep(excerpt(&self.name)));
        }
        Ok(())
    }

    fn note_repeats(&self, aggregate: Aggregate, notes: &mut Vec<String>) {
        let times = self.valued_times();
        let mut repeats = times.clone().zip(times.skip(1)).filter(|(a, b)| a == b);
        if let (Aggregate::Mean, Some((first, _))) = (aggregate, repeats.next()) {
            let (rows, first) = (counted(1 + repeats.count(), "row"), self.clock.stamp(first));
            notes.push(format!("averaged {rows} with a repeated time, the first at {first}"));
        }
    }

    /// Refuses a grid that is too large, or large and nearly all gaps, before it takes any memory.
    fn check_size(&self, grid: &Grid, holds: bool) -> Result<(), Error> {
        let (rows, last) = (self.times.len(), self.times[self.times.len() - 1]);
        let steps = grid.steps_to(last);
        let mut most = MAX_STEPS.min(MAX_VALUES / (1 + self.drivers.len()));
        if !holds {
            most = most.min((100 * rows).max(1_000_000));
        }
        if steps <= most {
            return Ok(());
        }
        let longest = self.times.windows(2).max_by_key(|pair| pair[1] - pair[0]);
        let stamp = |time| self.clock.stamp(time).to_string();
        Err(Error::ManySteps {
            rows,
            first: stamp(self.times[0]),
            last: stamp(last),
            steps,
            step: describe_step(grid.step),
            gap: stamp(longest.map_or(last, |pair| pair[0])),
        })
    }
}
