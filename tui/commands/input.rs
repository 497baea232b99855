//! The flags that say how to read a file, shared by every command that reads one.

use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tinycast_lab::read::{
    self, Aggregate, DateOrder, DecimalMark, Drivers, Options, Summary, Target, Time,
};
use tinycast_lab::series::{Series, Span, Zone};
use tinycast_lab::text::printable;

/// How to read a table. The file itself is each command's own argument.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "reading")]
#[command(next_help_heading = "Reading")]
pub struct Args {
    /// The column of values: a name, the start of one, or a position from 1 [default: the first]
    #[arg(long, value_name = "C")]
    pub column: Option<String>,

    /// The column of times, or `none` to take the rows as steps [default: found]
    #[arg(long, value_name = "C")]
    pub time: Option<String>,

    /// The step, such as 15m, 1d or 1mo [default: found]
    #[arg(long, value_name = "SPAN")]
    pub every: Option<Span>,

    /// How a step's readings become its value [default: mean, or hold in a log of changes]
    #[arg(long, value_name = "HOW", value_parser = one_of(const { &[
        (Aggregate::Mean.name(), Aggregate::Mean),
        (Aggregate::Sum.name(), Aggregate::Sum),
        (Aggregate::Last.name(), Aggregate::Last),
        (Aggregate::Max.name(), Aggregate::Max),
        (Aggregate::Change.name(), Aggregate::Change),
        (Aggregate::TimeWeighted.name(), Aggregate::TimeWeighted),
    ] }))]
    pub aggregate: Option<Aggregate>,

    /// Take one series out of a stacked file (may repeat)
    #[arg(long = "where", value_name = "COL=VALUE", value_parser = filter)]
    pub filters: Vec<(String, String)>,

    /// A number or word that means no reading, such as -200 (may repeat)
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    pub missing: Vec<String>,

    /// Keep codes such as -9999 as values [default: missing, if far from all other values]
    #[arg(long)]
    pub keep_missing_codes: bool,

    /// The zone of bare stamps and the calendar of UTC ones: Europe/Berlin, +01:00 or local
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub tz: Option<Zone>,

    /// The order in dates like 01/02/24 [default: settled from the whole column]
    #[arg(long, value_name = "ORDER", value_parser = one_of(&[
        ("dmy", DateOrder::DayFirst),
        ("mdy", DateOrder::MonthFirst),
        ("ymd", DateOrder::YearFirst),
    ]))]
    pub date_order: Option<DateOrder>,

    /// The decimal mark in numbers like 1,234 [default: settled from the whole column]
    #[arg(long, value_name = "MARK", value_parser = one_of(&[
        ("point", DecimalMark::Point),
        ("comma", DecimalMark::Comma),
    ]))]
    pub decimal: Option<DecimalMark>,

    /// What a numeric time column counts, such as 1ms or 1s [default: found]
    #[arg(long, value_name = "SPAN")]
    pub time_unit: Option<Span>,
}

fn one_of<T>(choices: &'static [(&str, T)]) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync,
{
    PossibleValuesParser::new(choices.iter().map(|&(name, _)| name)).try_map(move |typed| {
        let found = choices.iter().find(|(name, _)| *name == typed);
        found.map(|&(_, value)| value).ok_or("not a choice")
    })
}

fn filter(text: &str) -> Result<(String, String), &'static str> {
    let (column, value) = text.split_once('=').ok_or("write it as COLUMN=VALUE")?;
    Ok((column.into(), value.into()))
}

impl Args {
    /// These flags as the lab takes them, with no drivers.
    pub fn options(&self) -> Options {
        Options {
            target: self.column.clone().map_or(Target::First, Target::Column),
            time: match self.time.as_deref() {
                None => Time::Detect,
                Some(none) if none.eq_ignore_ascii_case("none") => Time::None,
                Some(column) => Time::Column(column.into()),
            },
            drivers: Drivers::None,
            every: self.every,
            aggregate: self.aggregate,
            keeps_readings: false,
            filters: self.filters.clone(),
            missing: self.missing.clone(),
            keeps_missing_codes: self.keep_missing_codes,
            zone: self.tz.clone(),
            date_order: self.date_order,
            decimal: self.decimal,
            time_unit: self.time_unit,
        }
    }
}

/// Reads `file`, or standard input for `-`, and says on stderr what was read.
pub fn load(file: &Path, options: &Options) -> Result<(Series, Summary)> {
    let (series, summary) = match file.to_str() {
        Some("-") => read::read_from(io::stdin().lock(), options),
        _ => read::read(file, options),
    }
    .with_context(|| format!("cannot read {}", printable(&file.to_string_lossy())))?;
    crate::note(&summary);
    for note in &summary.notes {
        crate::note(format_args!("note: {note}"));
    }
    Ok((series, summary))
}
