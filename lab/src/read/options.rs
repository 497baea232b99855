//! What a user can say about a file.

use super::{Aggregate, DateOrder, DecimalMark};
use crate::series::{Span, Zone};

/// How to read a table. The default finds everything out from the file. Columns are given as
/// [`find_column`](super::find_column) takes them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The column of values.
    pub target: Target,
    /// The column of times.
    pub time: Time,
    /// Other columns to read.
    pub drivers: Drivers,
    /// The step, where it is not the inferred one. `Span::from(step)` asks for a model's own.
    pub every: Option<Span>,
    /// How a step's readings become its value. By default it is their mean, weighted by time in
    /// a log of changes.
    pub aggregate: Option<Aggregate>,
    /// Whether to keep the readings within each step too, for checking limits.
    pub keeps_readings: bool,
    /// Pairs of a column and the text that it must hold, to take one series from a stacked file.
    pub filters: Vec<(String, String)>,
    /// Numbers or words that stand for a missing reading.
    pub missing: Vec<String>,
    /// Whether a missing-value code such as -9999 stays a value.
    pub keeps_missing_codes: bool,
    /// The zone of bare stamps, and the calendar of stamps with offsets.
    pub zone: Option<Zone>,
    /// The order in dates like `01/02/2024`.
    pub date_order: Option<DateOrder>,
    /// The mark in numbers like `1,234`.
    pub decimal: Option<DecimalMark>,
    /// What one unit of a numeric time column is.
    pub time_unit: Option<Span>,
}

/// Which column holds a series' values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Target {
    /// The first column of numbers that is neither a time nor an id.
    #[default]
    First,
    /// This column, or this series of a stacked file.
    Column(String),
    /// No column, as in a file of drivers. The values are 0 where the file has a row, else gaps.
    None,
}

/// Which column holds a series' times.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Time {
    /// Whichever columns look like it, if any.
    #[default]
    Detect,
    /// This column, with any other that completes it, as an hour does a date.
    Column(String),
    /// No column: the rows are the steps, in the file's order.
    None,
}

/// Which other columns to read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Drivers {
    /// No others.
    #[default]
    None,
    /// These, in this order.
    Columns(Vec<String>),
    /// Every column of numbers or categories that is not the target, a time or an id.
    All,
}
