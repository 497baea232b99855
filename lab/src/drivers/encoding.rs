//! How core is to read the drivers, settled from the steps that are fitted.

use super::{Role, Table};
use crate::file::Section;
use std::ops::Range;
use tinycast_core::features::{self, Column, Drivers, Level, Quantity, Source};
use tinycast_core::format::Tag;
use tinycast_core::net::MAX_FEATURE;

/// The most steps that the slow mean spans.
const MAX_SPAN: usize = 2880;
/// About how many values the knots are read from.
const SAMPLE: usize = 1000;

/// What a driver holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Numbers, of which about this many differ.
    Number(usize),
    /// This many labels. A column of zeros and ones has one.
    Category(u16),
}

/// The owner of what [`Drivers`] views.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encoding {
    rates: [f32; 2],
    columns: Vec<Column>,
    kinds: Vec<Kind>,
    holidays: Vec<i32>,
}

impl Encoding {
    /// The slow mean is like one over `span` steps, and the fast one over a quarter of them.
    pub fn new(table: &Table, steps: Range<usize>, span: usize, holidays: &[i32]) -> Self {
        let rows = table.rows(steps.start, steps.len().saturating_sub(1));
        let (columns, kinds) = (table.names.iter().enumerate())
            .map(|(at, named)| {
                let role = match named.role {
                    Role::Past => features::Role::PAST,
                    Role::Known => features::Role::KNOWN,
                    Role::Clock => features::Role::CLOCK,
                };
                let plain = Column { role, centre: 0.0, scale: 1.0, knots: [0.0; 5] };
                let values = rows.iter().skip(at).step_by(table.names.len());
                match named.labels.len() {
                    _ if named.role == Role::Clock => (plain, Kind::Number(0)),
                    0 => numeric(plain, values.copied().filter(|it| !it.is_nan()).collect()),
                    labels => (Column { centre: -1.0, ..plain }, Kind::Category(labels as u16)),
                }
            })
            .unzip();
        let span = span.clamp(8, MAX_SPAN) as f32;
        let rates = [span / 4.0, span].map(|span| 2.0 / (span + 1.0));
        Self { rates, columns, kinds, holidays: holidays.to_vec() }
    }

    pub fn drivers(&self) -> Drivers<'_> {
        Drivers { rates: self.rates, columns: &self.columns, holidays: &self.holidays }
    }

    /// The position, the kind and whether it is known, of each driver that varies.
    pub fn varying(&self) -> impl Iterator<Item = (u16, Kind, bool)> {
        let all = (0..).zip(self.kinds.iter().zip(&self.columns));
        all.map(|(at, (&kind, column))| (at, kind, column.role == features::Role::KNOWN))
            .filter(|(_, kind, _)| !matches!(kind, Kind::Number(0 | 1)))
    }

    /// The flags of the calendar that say what kind of day it is.
    pub fn days_off(&self, periods: super::Periods) -> impl Iterator<Item = Source> {
        let flags =
            [(periods.week, Quantity::WEEKEND), (!self.holidays.is_empty(), Quantity::HOLIDAY)];
        flags.into_iter().filter(|flag| flag.0).map(|(_, quantity)| Source { quantity, column: 0 })
    }

    /// Every driver's level after each of `steps`, as core will have them.
    pub fn levels(&self, table: &Table, steps: Range<usize>) -> Vec<Level> {
        let mut levels = vec![Level::default(); self.columns.len()];
        let mut all = Vec::with_capacity(steps.len() * levels.len());
        for step in steps.start.saturating_sub(self.drivers().get_history_steps())..steps.end {
            self.drivers().observe(&mut levels, table.rows(step, 0));
            if step >= steps.start {
                all.extend_from_slice(&levels);
            }
        }
        all
    }

    /// A section that starts with this.
    pub fn section(&self, tag: Tag) -> Section {
        let section = Section::new(tag).with(&self.rates);
        let section = section.with_counts([self.columns.len()]).with(&self.columns);
        section.with_counts([self.holidays.len()]).with(&self.holidays)
    }
}

fn numeric(plain: Column, values: Vec<f32>) -> (Column, Kind) {
    let (low, high) =
        values.iter().fold((f32::MAX, f32::MIN), |(l, h), &it| (it.min(l), it.max(h)));
    if low >= high {
        return (Column { scale: 0.0, ..plain }, Kind::Number(0));
    } else if values.iter().all(|&value| value == 0.0 || value == 1.0) {
        return (plain, Kind::Category(1));
    }
    let mean = |of: &dyn Fn(f64) -> f64| {
        values.iter().map(|&value| of(value.into())).sum::<f64>() / values.len() as f64
    };
    let centre = mean(&|value| value);
    let deviation = mean(&|value| (value - centre).powi(2)).sqrt();
    let furthest = (f64::from(high) - centre).max(centre - f64::from(low));
    let scale = (2.0 * deviation).max(furthest / f64::from(MAX_FEATURE)).recip().min(1e30);

    // An odd stride keeps out of step with most seasons.
    let mut sample: Vec<f32> =
        values.iter().copied().step_by((values.len() / SAMPLE) | 1).collect();
    sample.extend([low, high]);
    sample.sort_unstable_by(f32::total_cmp);
    sample.dedup();
    let knots = std::array::from_fn(|quarter| {
        ((f64::from(sample[(sample.len() - 1) * quarter / 4]) - centre) * scale) as f32
    });
    let (centre, scale) = (centre as f32, scale as f32);
    (Column { centre, scale, knots, ..plain }, Kind::Number(sample.len()))
}
