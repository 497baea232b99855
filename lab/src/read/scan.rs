//! The one pass over a file's rows.

use std::collections::BTreeSet;

use super::choose::{Filter, Plan};
use super::labels::{Labels, NO_LABEL};
use super::layout::{Column, Kind, Layout};
use super::missing_codes::{CodeFilter, describe_code};
use super::outline::is_comment;
use super::rows::{Row, Text, cell_text};
use super::times::Times;
use super::values::Values;
use super::{DateOrder, Drivers, Error, MAX_STEPS, MAX_VALUES, Options, Reason, Summary};
use super::{names, number, stacked};
use crate::series::{Clock, Driver, StepReading};
use crate::text::{counted, excerpt, list};

/// A series' rows as the file has them.
pub(super) struct Readings {
    pub name: String,
    pub unit: Option<String>,
    /// What selected the series in a stacked file, such as `sensor.wind_bearing`.
    pub filter_values: Vec<String>,
    pub clock: Clock,
    /// Empty where the clock counts rows.
    pub times: Vec<i64>,
    /// The name of the first column that the times come from.
    pub time_name: String,
    pub values: Vec<f64>,
    pub drivers: Vec<Driver>,
    /// Empty until the rows are resampled.
    pub step_readings: Vec<StepReading>,
}

enum Gathered {
    Numbers(Box<Values>),
    Labels(Box<Labels>),
}

struct Scan<'a> {
    layout: &'a Layout,
    times: Option<Times>,
    time_column: usize,
    target: Option<(usize, Values)>,
    drivers: Vec<(usize, Gathered)>,
    keys: Vec<(usize, Labels)>,
    /// With some of the cells that each has turned away.
    filters: Vec<(Filter, BTreeSet<String>)>,
    /// In a recording, the target: it is empty on lines that had only other channels.
    sparse_column: Option<usize>,
    rows: usize,
    previous_width: usize,
    first_bad_time: Option<String>,
}

pub(super) fn scan(
    mut text: Text,
    layout: &Layout,
    plan: Plan,
    options: &Options,
    summary: &mut Summary,
) -> Result<Readings, Error> {
    let values = |column| Values::new(layout.name(column), options);
    let labels = |column| Labels::new(layout.name(column));
    let driver = |&column: &usize| match layout.columns[column].kind {
        Kind::Text | Kind::Stamp => (column, Gathered::Labels(labels(column).into())),
        _ => (column, Gathered::Numbers(values(column).into())),
    };
    let time_column = plan.time.as_ref().map_or(0, |time| time.columns()[0]);
    let mut scan = Scan {
        layout,
        time_column,
        times: plan.time.map(|source| Times::new(source, layout.columns[time_column].decimal)),
        target: plan.target.map(|column| (column, values(column))),
        drivers: plan.drivers.iter().map(driver).collect(),
        keys: plan.keys.iter().map(|&key| (key, labels(key))).collect(),
        filters: (plan.filters.into_iter().map(|f| (f, BTreeSet::new()))).collect(),
        sparse_column: plan.target.filter(|_| layout.columns[0].name == names::RECEIVED),
        rows: 0,
        previous_width: layout.width,
        first_bad_time: None,
    };
    let most_rows = MAX_STEPS.min(MAX_VALUES / (1 + plan.drivers.len()));
    while let Some(row) = text.next_row(layout.dialect)? {
        match scan.take(&row) {
            Ok(()) if scan.rows > most_rows => return Err(Error::ManyRows),
            Err(reason) if row.filled_width() > 0 => summary.skip(reason, 1),
            _ => {}
        }
    }
    scan.check(summary)?;
    scan.finish(options, summary)
}

fn has_data(row: &Row) -> bool {
    (0..row.cells.len()).any(|column| Kind::of(&cell_text(row.cell(column))).is_data())
}

impl Scan<'_> {
    #[inline]
    fn take(&mut self, row: &Row) -> Result<(), Reason> {
        if !row.text.first().is_some_and(u8::is_ascii_digit) && is_comment(row.text, row.cell(0)) {
            return Err(Reason::NotData);
        }
        if row.cells.len() != self.layout.width || self.previous_width != self.layout.width {
            self.check_width(row)?;
        }
        if !self.filters.is_empty() {
            self.filter(row)?;
        }
        if self.sparse_column.is_some_and(|column| row.cell(column).is_empty()) {
            return Err(Reason::OtherSeries);
        }
        let time = match self.times.as_mut().map(|times| times.parse(row)) {
            Some(time) => Some(time.ok_or_else(|| self.reject_time(row))?),
            None if self.is_reading(row) => None,
            None => return Err(Reason::NotData),
        };
        if !row.terminated && self.is_cut_off(row) {
            return Err(Reason::Broken);
        }
        if let (Some(times), Some(time)) = (&mut self.times, time) {
            times.push(time);
        }
        if let Some((column, values)) = &mut self.target {
            values.push(row.cell(*column));
        }
        for (column, driver) in &mut self.drivers {
            match driver {
                Gathered::Numbers(values) => values.push(row.cell(*column)),
                Gathered::Labels(labels) => labels.push(row.cell(*column)),
            }
        }
        for (column, labels) in &mut self.keys {
            labels.push(row.cell(*column));
        }
        self.rows += 1;
        Ok(())
    }

    /// A lone row of another width was cut short, or has the next one run into it. Two alike mean
    /// that the logger changed its columns.
    #[cold]
    fn check_width(&mut self, row: &Row) -> Result<(), Reason> {
        let (width, filled) = (row.cells.len(), row.filled_width());
        if filled == 0 {
            return Err(Reason::NotData);
        }
        let repeats = std::mem::replace(&mut self.previous_width, width) == width;
        let layout = self.layout;
        let is_whole = if width < layout.width {
            let passes_target = self.target.as_ref().is_some_and(|&(i, _)| i + 1 < width);
            row.terminated && (layout.ragged || passes_target) || width >= layout.columns.len()
        } else {
            filled <= layout.width.max(layout.columns.len())
        };
        match is_whole || repeats {
            true => Ok(()),
            false if has_data(row) => Err(Reason::Broken),
            false => Err(Reason::NotData),
        }
    }

    fn filter(&mut self, row: &Row) -> Result<(), Reason> {
        for (Filter { columns, value, .. }, seen) in &mut self.filters {
            let matches = |&column: &usize| {
                let cell = row.cell(column);
                cell.eq_ignore_ascii_case(value.as_bytes())
                    || !value.is_ascii() && cell_text(cell).to_lowercase() == value.to_lowercase()
            };
            if !columns.iter().any(matches) {
                if self.rows == 0 && seen.len() < 100 {
                    seen.insert(cell_text(row.cell(columns[0])));
                }
                return Err(Reason::OtherSeries);
            }
        }
        Ok(())
    }

    #[cold]
    fn reject_time(&mut self, row: &Row) -> Reason {
        if !has_data(row) {
            return Reason::NotData;
        }
        (self.first_bad_time).get_or_insert_with(|| cell_text(row.cell(self.time_column)));
        Reason::NoTime
    }

    /// With no time to vouch for a row, it must hold data or a missing reading, and be no total.
    fn is_reading(&self, row: &Row) -> bool {
        let cell = row.cell(self.target.as_ref().map_or(0, |&(column, _)| column));
        let is_label = |column| row.cell(column).first().is_some_and(u8::is_ascii_alphabetic);
        let is_total = |column| {
            let is_word =
                || names::is(&cell_text(row.cell(column)), "total totals sum average mean");
            is_label(column)
                && matches!(row.cell(column)[0] | 0x20, b't' | b's' | b'a' | b'm')
                && is_word()
        };
        if is_total(0) || is_total(row.cells.len().saturating_sub(1)) {
            return false;
        }
        // pandas writes a missing value in a lone column as two quotes.
        let is_gap = || (!cell.is_empty() && number::is_missing(cell)) || row.text == b"\"\"";
        number::parse(cell).is_some() || is_gap() || has_data(row)
    }

    /// Whether a last line without a line end stops inside its time or the target's number.
    #[cold]
    fn is_cut_off(&self, row: &Row) -> bool {
        let last = row.cells.len() - 1;
        let Some(column) = self.layout.columns.get(last).filter(|_| !row.text.ends_with(b"\""))
        else {
            return false;
        };
        let cell = cell_text(row.cell(last));
        let is_time =
            self.times.as_ref().is_some_and(|times| times.source.columns().contains(&last));
        let mut earlier = column.sample.iter().take(self.rows).peekable();
        match &self.target {
            Some((target, values)) if *target == last => {
                is_cut_number(&cell, column, &values.values)
            }
            _ => {
                is_time && earlier.peek().is_some() && earlier.all(|other| other.len() > cell.len())
            }
        }
    }

    /// Refuses a file that gave nothing, or in which most times could not be read.
    fn check(&mut self, summary: &Summary) -> Result<(), Error> {
        if summary.skipped_for(Reason::NoTime) > self.rows {
            return Err(Error::NotTimes {
                column: excerpt(&self.layout.name(self.time_column)),
                example: excerpt(self.first_bad_time.as_deref().unwrap_or("")),
            });
        } else if self.rows > 0 {
            return Ok(());
        }
        let strictest = self.filters.iter_mut().rfind(|(_, seen)| !seen.is_empty());
        let (filter, seen) = strictest.ok_or(Error::NoRows)?;
        let name = self.layout.name(filter.columns[0]);
        Err(filter.otherwise.take().unwrap_or_else(|| Error::NoMatch {
            wanted: excerpt(&format!("{name}={}", filter.value)),
            found: list(seen.iter()),
        }))
    }

    fn finish(mut self, options: &Options, summary: &mut Summary) -> Result<Readings, Error> {
        let (layout, notes) = (self.layout, &mut summary.notes);
        if let Some(times) = &mut self.times {
            let column = &layout.columns[self.time_column];
            times.settle(options.date_order.or(DateOrder::stated(&column.label())))?;
        }
        let keys: Vec<_> = self.keys.into_iter().map(|(_, labels)| labels).collect();
        stacked::check(&keys, self.times.as_ref().map_or(&[], |times| &times.times))?;
        let (times, clock) =
            (self.times).map_or((Vec::new(), Clock::Rows), |t| t.finish(options, notes));

        let mut settle = |column: usize, values: &mut Values| {
            let unit = values.finish(options, layout.dialect.delimiter, layout.decimal, notes)?;
            let unit = unit.or_else(|| layout.columns[column].unit.clone());
            if !options.keeps_missing_codes {
                let filter = CodeFilter::new(&values.name, unit.as_deref());
                for (code, count) in filter.filter_column(&mut values.values) {
                    let note = describe_code(&values.name, code);
                    notes.push(format!("{note}, in {}", counted(count, "row")));
                }
            }
            Ok::<_, Error>(unit)
        };
        let (name, unit, values) = match self.target {
            Some((column, mut values)) => {
                let unit = settle(column, &mut values)?;
                (values.name, unit, values.values)
            }
            None => (layout.name(self.time_column), None, vec![0.0; self.rows]),
        };
        let is_optional = options.drivers == Drivers::All;
        let mut drivers = Vec::new();
        for (column, gathered) in self.drivers {
            let driver = match gathered {
                Gathered::Numbers(mut values) => settle(column, &mut values).map(|_| Driver {
                    name: values.name,
                    values: values.values,
                    labels: None,
                }),
                Gathered::Labels(labels) if is_optional && labels.is_free_text() => continue,
                Gathered::Labels(labels) => categorical(*labels),
            };
            match driver {
                Ok(driver) if is_optional && driver.values.iter().all(|v| v.is_nan()) => {}
                Err(Error::NotNumbers { .. }) if is_optional => {}
                driver => drivers.push(driver?),
            }
        }
        Ok(Readings {
            name,
            unit,
            filter_values: self.filters.into_iter().map(|(filter, _)| filter.value).collect(),
            clock,
            times,
            time_name: layout.name(self.time_column),
            values,
            drivers,
            step_readings: Vec::new(),
        })
    }
}

fn categorical(labels: Labels) -> Result<Driver, Error> {
    if labels.overflowed {
        return Err(Error::ManyCategories(excerpt(&labels.name)));
    }
    let value = |code| if code == NO_LABEL { f64::NAN } else { f64::from(code) };
    Ok(Driver {
        values: labels.codes().map(value).collect(),
        name: labels.name,
        labels: Some(labels.labels),
    })
}

/// Whether `cell` is the start of a number like those of `column`: it lacks decimals that they are
/// all padded to, or lacks digits and falls far out of the range of the `earlier` values.
fn is_cut_number(cell: &str, column: &Column, earlier: &[f64]) -> bool {
    let decimals = |cell: &str| cell.rfind(['.', ',']).map(|mark| cell.len() - mark);
    let others = &column.sample[..column.sample.len().min(earlier.len())];
    let Some(first) = others.first().filter(|_| others.len() >= 5) else {
        return false;
    };
    let is_padded = others.iter().all(|other| decimals(other) == decimals(first))
        && others.iter().any(|other| other.ends_with('0'));
    if cell.ends_with(['.', ',', '-']) || (is_padded && decimals(cell) < decimals(first)) {
        return true;
    }
    let Ok(whole) = cell.parse::<i64>().map(|whole| whole.abs() as f64) else {
        return false;
    };
    let mut known = earlier.iter().filter(|value| !value.is_nan());
    whole > 0.0 && known.all(|value| value.abs() > whole * 5.0)
}
