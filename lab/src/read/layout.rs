//! Finds the table in a file's first rows: its dialect, its header, and what each column holds.

use std::collections::HashSet;

use super::number::{self, Number, Spelling};
use super::outline::{Line, Outline, sample};
use super::rows::Dialect;
use super::{DecimalMark, Error, Reason, Summary, dialect, names, written};

/// What a cell holds, or what most of a column's cells do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Missing,
    Text,
    Switch,
    Number,
    Stamp,
}

impl Kind {
    pub fn of(cell: &str) -> Self {
        let cell = cell.as_bytes();
        if number::parse(cell).is_some() {
            Self::Number
        } else if number::is_missing(cell) {
            Self::Missing
        } else if number::switch_state(cell).is_some() {
            Self::Switch
        } else if written::parse(cell).is_some() {
            Self::Stamp
        } else {
            Self::Text
        }
    }

    pub(super) fn most_common(kinds: impl Iterator<Item = Self> + Clone) -> Self {
        let count = |kind| kinds.clone().filter(|&other| other == kind).count();
        let counted = [Self::Text, Self::Switch, Self::Number, Self::Stamp].map(|k| (count(k), k));
        let most = counted.into_iter().max_by_key(|&(count, _)| count);
        most.filter(|&(count, _)| count > 0).map_or(Self::Missing, |(_, kind)| kind)
    }

    pub fn is_data(self) -> bool {
        matches!(self, Self::Switch | Self::Number | Self::Stamp)
    }
}

pub(crate) struct Column {
    /// Empty if the header gives none.
    pub name: String,
    pub unit: Option<String>,
    pub kind: Kind,
    /// Its cells in the first rows, as far as they are of its kind.
    pub sample: Vec<String>,
    pub decimal: Option<DecimalMark>,
}

impl Column {
    /// Its name and its unit together.
    pub fn label(&self) -> String {
        format!("{} {}", self.name, self.unit.as_deref().unwrap_or(""))
    }

    pub fn numbers(&self) -> Vec<f64> {
        let parsed = (self.sample.iter()).filter_map(|cell| number::parse(cell.as_bytes()));
        parsed.map(|number| number.under(self.decimal)).collect()
    }

    /// The decimal mark of a time counter whose cells, such as `1.998`, have grouped thousands.
    ///
    /// They do in an integer counter, in a counter that would otherwise fall, and in milliseconds
    /// or less if nothing in the file proves a decimal mark.
    fn infer_counter_mark(&self) -> Option<DecimalMark> {
        let label = self.label();
        let is_subsecond = names::time_unit(&label).is_some_and(|micros| micros <= 1e3);
        if !names::is_time(&self.name) && !names::is(&self.name, "ms msec us milliseconds") {
            return None;
        }
        let numbers: Vec<_> =
            self.sample.iter().filter_map(|cell| number::parse(cell.as_bytes())).collect();
        let separator = numbers.iter().find_map(|number| match number.spelling {
            Spelling::Either(mark) => Some(mark),
            _ => None,
        });
        // The first rows may all be under 1000.
        let separator =
            separator.or(self.decimal.map(DecimalMark::other)).unwrap_or(DecimalMark::Point);
        let count_falls = |get_value: &dyn Fn(&Number) -> f64| {
            numbers.windows(2).filter(|pair| get_value(&pair[1]) < get_value(&pair[0])).count()
        };
        let is_grouped = names::is_integer_counter(&label)
            || is_subsecond && self.decimal.is_none()
            || count_falls(&|number| number.as_integer()) < count_falls(&|number| number.value);
        let has_fraction =
            numbers.iter().any(|number| number.spelling == Spelling::Proves(separator));
        (is_grouped && !has_fraction).then_some(separator.other())
    }

    /// Whether it counts its rows, from 0 or 1 unless `from_anywhere`.
    pub fn counts_rows(&self, from_anywhere: bool) -> bool {
        let mut numbers = self.numbers();
        if numbers.last() < numbers.first() {
            numbers.reverse();
        }
        let steps = numbers.windows(2).filter(|pair| pair[1] - pair[0] == 1.0);
        let starts = numbers.first().is_some_and(|&n| from_anywhere || n == 0.0 || n == 1.0);
        let is_whole = self.sample.iter().all(|cell| cell.parse::<u64>().is_ok());
        starts && is_whole && steps.count() * 50 >= (numbers.len() - 1) * 49
    }

    pub fn distinct(&self) -> usize {
        self.sample.iter().collect::<HashSet<_>>().len()
    }
}

pub(super) struct Layout {
    pub dialect: Dialect,
    pub columns: Vec<Column>,
    /// The decimal mark, if it was given or the first rows prove it.
    pub decimal: Option<DecimalMark>,
    /// The number of cells in most rows.
    pub width: usize,
    /// Whether rows often leave out their last cells.
    pub ragged: bool,
    /// The size of all that is above the first row of data.
    pub preamble_bytes: usize,
}

impl Layout {
    pub fn find(
        head: &[u8],
        decimal: Option<DecimalMark>,
        summary: &mut Summary,
    ) -> Result<Self, Error> {
        let start = &head[..head.len().min(4096)];
        let is_binary = |byte: &&u8| matches!(byte, 0..9 | 14..27);
        if start.trim_ascii().is_empty() {
            return Err(Error::Empty);
        } else if start.iter().filter(is_binary).count() * 8 > start.len() {
            return Err(Error::NotText);
        }
        Self::with_dialect(head, dialect::sniff(head), decimal, summary)
    }

    fn with_dialect(
        head: &[u8],
        dialect: Dialect,
        decimal: Option<DecimalMark>,
        summary: &mut Summary,
    ) -> Result<Self, Error> {
        let lines = sample(head, dialect)?;
        let Outline { width, filled_width, header, first, first_fit } =
            Outline::of(&lines).ok_or(Error::NoRows)?;
        let body: Vec<_> = lines[first_fit..].iter().filter(|line| line.has_data()).collect();
        let is_mark_given = decimal.is_some();
        let decimal = decimal.or_else(|| proven_mark(&body));
        let header_width = header.map_or(0, |header| lines[header].filled_width());
        let column = |column: usize| {
            let kind = Kind::most_common(body.iter().map(|line| line.kind(column)));
            let alike = body.iter().filter(|line| line.kind(column) == kind);
            Column {
                name: String::new(),
                unit: None,
                kind,
                decimal,
                sample: alike.filter_map(|l| l.cells.get(column)).cloned().collect(),
            }
        };
        let short = body.iter().filter(|line| line.cells.len() < width).count();
        let mut layout = Self {
            dialect,
            decimal,
            columns: (0..filled_width.max(header_width)).map(column).collect(),
            width,
            ragged: short > 2 && short * 20 > body.len(),
            preamble_bytes: lines[first].offset,
        };
        if let Some(header) = header {
            let names = &lines[header].cells[..header_width];
            if layout.splits_decimals(names)? {
                summary.notes.push(
                    "one name heads two fields, so the comma is taken as a decimal mark".into(),
                );
                return Self::with_dialect(head, Dialect { delimiter: b';' }, decimal, summary);
            }
            let units = lines[header + 1..first].first().filter(|line| line.is_units());
            layout.name_columns(names, units.map_or(&[], |line| &line.cells), filled_width);
        }
        for column in layout.columns.iter_mut().filter(|_| !is_mark_given) {
            column.decimal = column.infer_counter_mark().or(decimal);
        }
        summary.skip(Reason::NotData, first - usize::from(header.is_some()));
        Ok(layout)
    }

    /// Whether the first column has row names, over which R and others write no header cell.
    fn has_row_names(&self, names: &[String]) -> bool {
        let [first, second, ..] = &self.columns[..] else {
            return false;
        };
        let is_unnamed = match first.kind {
            Kind::Number => first.counts_rows(false) || second.kind == Kind::Stamp,
            Kind::Stamp => !names::is_time(&names[0]) || second.kind == Kind::Stamp,
            _ => first.distinct() == first.sample.len(),
        };
        names.len() + 1 == self.columns.len() && is_unnamed
    }

    /// Whether the table is one column of numbers with decimal commas. It is an error if such
    /// commas part the numbers of a wider one.
    fn splits_decimals(&self, names: &[String]) -> Result<bool, Error> {
        let fields = self.columns.len();
        let is_split = |pair: &&[Column]| {
            pair[0].sample.iter().all(|cell| cell.parse::<i64>().is_ok())
                && pair[1].sample.iter().all(|cell| cell.parse::<u64>().is_ok())
        };
        let splits = self.columns.windows(2).filter(is_split).count();
        let is_explained = names.len() < fields && names.len() + splits >= fields;
        if self.dialect.delimiter != b',' || !is_explained || self.has_row_names(names) {
            return Ok(false);
        }
        match names {
            [name] => Ok(fields == 2 && !name.ends_with(['.', '!', ':'])),
            _ => Err(Error::CommasInNumbers { names: names.len(), fields }),
        }
    }

    fn name_columns(&mut self, names: &[String], units: &[String], filled_width: usize) {
        let unnamed = usize::from(self.has_row_names(names));
        let is_title = names.len() == 1 && filled_width > 1 + unnamed;
        if is_title || (self.dialect.delimiter == b' ' && names.len() > filled_width) {
            self.columns.truncate(filled_width);
            return;
        }
        for (i, (column, name)) in self.columns[unnamed..].iter_mut().zip(names).enumerate() {
            let below = units.get(i).map(|unit| unit.trim_matches(['(', ')', '[', ']', '-']));
            let unit = below.filter(|unit| !unit.is_empty());
            column.unit = unit.or(names::bracketed_unit(name)).map(Into::into);
            column.name.clone_from(name);
        }
    }

    /// What to call `column`: its name, or else its position.
    pub fn name(&self, column: usize) -> String {
        match &*self.columns[column].name {
            "" => format!("column {}", column + 1),
            name => name.into(),
        }
    }

    pub fn names(&self) -> Vec<String> {
        (0..self.columns.len()).map(|i| self.name(i)).collect()
    }
}

/// The decimal mark, if some cell of `lines` proves one and none the other.
fn proven_mark(lines: &[&Line]) -> Option<DecimalMark> {
    let cells = lines.iter().flat_map(|line| &line.cells);
    let mut marks = cells.filter_map(|cell| match number::parse(cell.as_bytes())?.spelling {
        Spelling::Proves(mark) => Some(mark),
        _ => None,
    });
    let first = marks.next()?;
    marks.all(|mark| mark == first).then_some(first)
}
