//! Gathers one column's numbers, and settles their decimal mark and unit from all of them.

use std::ops::Range;

use super::number::{self, Number, Spelling};
use super::rows::cell_text;
use super::{DecimalMark, Error, Options};
use crate::text::{counted, excerpt, list, printable};

const MAX_UNITS: usize = 32;

/// Cells that the user declared to be missing readings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Missing {
    numbers: Vec<f64>,
    words: Vec<String>,
}

impl Missing {
    pub fn new(cells: &[String]) -> Self {
        let numbers = cells.iter().filter_map(|cell| number::parse(cell.as_bytes()));
        Self { numbers: numbers.map(|number| number.value).collect(), words: cells.to_vec() }
    }

    pub fn has_number(&self, value: f64) -> bool {
        self.numbers.contains(&value)
    }

    pub fn has_cell(&self, cell: &[u8]) -> bool {
        number::is_missing(cell)
            || (self.words.iter()).any(|w| cell.eq_ignore_ascii_case(w.as_bytes()))
    }
}

/// Rows, as runs.
#[derive(Default)]
struct Rows(Vec<Range<u32>>);

impl Rows {
    fn push(&mut self, row: usize) {
        let row = row as u32;
        match self.0.last_mut() {
            Some(run) if run.end == row => run.end += 1,
            _ => self.0.push(row..row + 1),
        }
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|run| run.start as usize..run.end as usize)
    }

    fn count(&self) -> usize {
        self.0.iter().map(ExactSizeIterator::len).sum()
    }
}

/// What a column's cells say about one of the two marks.
#[derive(Default)]
struct Evidence {
    proofs: usize,
    doubtful: Rows,
    example: String,
}

pub(super) struct Values {
    pub name: String,
    pub values: Vec<f64>,
    missing: Missing,
    /// For the point and for the comma.
    marks: [Evidence; 2],
    has_whole_hundreds: bool,
    units: Vec<(String, Rows)>,
    unreadable: usize,
    first_unreadable: String,
}

impl Values {
    pub fn new(name: String, options: &Options) -> Self {
        Self {
            name,
            values: Vec::new(),
            missing: Missing::new(&options.missing),
            marks: Default::default(),
            has_whole_hundreds: false,
            units: Vec::new(),
            unreadable: 0,
            first_unreadable: String::new(),
        }
    }

    #[inline]
    pub fn push(&mut self, cell: &[u8]) {
        let value = match number::parse(cell) {
            Some(number) if self.missing.has_number(number.value) => f64::NAN,
            Some(number) => self.record(number, cell),
            None if self.missing.has_cell(cell) => f64::NAN,
            None => number::switch_state(cell).unwrap_or_else(|| self.reject(cell)),
        };
        self.values.push(value);
    }

    #[inline]
    fn record(&mut self, number: Number, cell: &[u8]) -> f64 {
        let row = self.values.len();
        if !number.unit.is_empty() {
            let known = self.units.iter().position(|(unit, _)| unit == number.unit);
            if known.is_none() && self.units.len() == MAX_UNITS {
                return self.reject(cell);
            } else if known.is_none() {
                self.units.push((number.unit.into(), Rows::default()));
            }
            let unit = known.unwrap_or(self.units.len() - 1);
            self.units[unit].1.push(row);
        }
        match number.spelling {
            Spelling::Whole => self.has_whole_hundreds |= number.value.abs() >= 100.0,
            Spelling::Proves(mark) => self.marks[mark as usize].proofs += 1,
            Spelling::Either(mark) => {
                let evidence = &mut self.marks[mark as usize];
                if evidence.example.is_empty() {
                    evidence.example = cell_text(cell);
                }
                evidence.doubtful.push(row);
            }
        }
        number.value
    }

    #[cold]
    fn reject(&mut self, cell: &[u8]) -> f64 {
        if self.unreadable == 0 {
            self.first_unreadable = excerpt(&cell_text(cell));
        }
        self.unreadable += 1;
        f64::NAN
    }

    /// Settles the values, and returns their unit if they were written with one. `file_mark` is
    /// the decimal mark of the rest of the file.
    pub fn finish(
        &mut self,
        options: &Options,
        delimiter: u8,
        file_mark: Option<DecimalMark>,
        notes: &mut Vec<String>,
    ) -> Result<Option<String>, Error> {
        if self.marks.iter().any(|mark| !mark.example.is_empty()) {
            let mark =
                options.decimal.map_or_else(|| self.decimal_mark(delimiter, file_mark), Ok)?;
            for row in self.marks[1 - mark as usize].doubtful.iter() {
                self.values[row] = number::as_thousands(self.values[row]);
            }
        }
        let unit = self.settle_unit()?;
        let (name, example) = (excerpt(&self.name), &self.first_unreadable);
        if self.unreadable > 0 {
            if self.unreadable > self.values.iter().filter(|value| !value.is_nan()).count() {
                let found = format!("text like `{example}`");
                return Err(Error::NotNumbers { column: name, found });
            }
            let cells = counted(self.unreadable, "cell");
            notes
                .push(format!("{name}: {cells} like `{example}` taken as missing, not as numbers"));
        }
        Ok(unit)
    }

    fn decimal_mark(
        &self,
        delimiter: u8,
        file_mark: Option<DecimalMark>,
    ) -> Result<DecimalMark, Error> {
        use DecimalMark::{Comma, Point};
        let [point, comma] = &self.marks;
        let proven = match (point.proofs > 0, comma.proofs > 0) {
            (false, false) => file_mark,
            (true, false) => Some(Point),
            (false, true) => Some(Comma),
            (true, true) if point.proofs / 20 > comma.proofs => Some(Point),
            (true, true) => (comma.proofs / 20 > point.proofs).then_some(Comma),
        };
        // Semicolons come with decimal commas. 987 beside 1,024 hints at thousands instead.
        let only_points = comma.example.is_empty() && comma.proofs == 0;
        let only_commas = point.example.is_empty() && point.proofs == 0;
        let hints_at_thousands = self.has_whole_hundreds
            && [point, comma]
                .iter()
                .flat_map(|mark| mark.doubtful.iter())
                .all(|row| self.values[row].abs() < 100.0);
        let customary = match (delimiter, hints_at_thousands) {
            (b',', true) if only_commas => Some(Point),
            (b';', false) if only_commas => Some(Comma),
            (b',', _) | (_, false) if only_points => Some(Point),
            _ => None,
        };
        proven.or(customary).ok_or_else(|| Error::AmbiguousNumber {
            column: excerpt(&self.name),
            example: excerpt(if only_points { &point.example } else { &comma.example }),
        })
    }

    /// Brings `950 W` and `1.2 kW`, or `730` and `1.5K`, to one unit. A stray suffix spoils its cell.
    fn settle_unit(&mut self) -> Result<Option<String>, Error> {
        let mut units = std::mem::take(&mut self.units);
        units.sort_by_key(|(_, rows)| std::cmp::Reverse(rows.count()));
        let Some((commonest, _)) = units.first() else {
            return Ok(None);
        };
        let numbers = self.values.iter().filter(|value| !value.is_nan()).count();
        let bare = numbers - units.iter().map(|(_, rows)| rows.count()).sum::<usize>();
        let scales =
            |base: &str| units.iter().filter(|(unit, _)| factor(unit, base).is_some()).count();
        let unprefixed = &commonest[commonest.chars().next().map_or(0, char::len_utf8)..];
        let base = match factor(commonest, unprefixed) {
            Some(_) if scales(unprefixed) > 1 || (unprefixed.is_empty() && bare > 0) => unprefixed,
            _ => commonest,
        };
        for (unit, rows) in &units {
            let factor = factor(unit, base);
            if factor.is_none() && rows.count() > 1 + numbers / 100 {
                return Err(Error::MixedUnits {
                    column: excerpt(&self.name),
                    units: list([commonest, unit]),
                });
            }
            for row in rows.iter() {
                let value = self.values[row];
                let scaled = factor.map(|factor| value * factor).filter(|value| value.is_finite());
                self.values[row] =
                    scaled.unwrap_or_else(|| self.reject(format!("{value}{unit}").as_bytes()));
            }
        }
        Ok((!base.is_empty() && bare * 2 <= numbers).then(|| printable(base)))
    }
}

/// How many of `base` make one `unit`, if `unit` is `base` with or without a prefix.
fn factor(unit: &str, base: &str) -> Option<f64> {
    Some(match (unit.strip_suffix(base)?, base) {
        ("", _) => 1.0,
        ("k" | "K", _) => 1e3,
        ("M", _) => 1e6,
        ("G", _) | ("B", "") => 1e9,
        (_, "") => return None,
        ("m", _) => 1e-3,
        ("µ" | "μ" | "u", _) => 1e-6,
        ("n", _) => 1e-9,
        _ => return None,
    })
}
