//! The CSV format of a board's log. It reads back what a spreadsheet has saved, if nothing was lost.

use anyhow::{Context, Result, ensure};
use jiff::civil::DateTime;
use std::io::{self, Read, Write};
use std::path::Path;
use tinycast_lab::board::log::Row;
use tinycast_lab::output;
use tinycast_lab::series::Stamp;
use tinycast_lab::text::excerpt;

const COLUMNS: [&str; 5] = ["time", "value", "event", "run", "uptime_seconds"];

/// A log as a table.
#[derive(Debug, Default)]
pub struct LogFile {
    /// The names of columns that the user added after [`COLUMNS`].
    extra_columns: Vec<String>,
    pub records: Vec<Record>,
}

/// One row of a [`LogFile`].
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub time: Option<Stamp>,
    /// A number with a decimal point, or empty. As text, it keeps all the digits that it was given.
    pub value: String,
    pub event: String,
    pub run: usize,
    pub uptime_seconds: i64,
    extra_cells: Vec<String>,
}

impl LogFile {
    pub fn from_rows(rows: &[Row]) -> Self {
        let convert_row = |row: &Row| Record {
            time: row.stamp(),
            value: row.value().map_or(String::new(), |value| format!("{value:?}")),
            event: row.label(),
            run: row.run,
            uptime_seconds: row.uptime,
            extra_cells: Vec::new(),
        };
        Self { extra_columns: Vec::new(), records: rows.iter().map(convert_row).collect() }
    }

    /// Parses a log. An empty file is an empty log.
    pub fn read(mut reader: impl Read) -> Result<Self> {
        let not_a_log = || {
            format!(
                "it is not a UTF-8 file with the header {}; name another file",
                COLUMNS.join(",")
            )
        };
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes)?;
        let text = str::from_utf8(&bytes).ok().with_context(not_a_log)?;
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let delimiter = text.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .flexible(true)
            .from_reader(text.as_bytes());
        let header = reader.headers()?;
        ensure!(header.iter().take(COLUMNS.len()).eq(COLUMNS), not_a_log());
        let extra_columns = header.iter().skip(COLUMNS.len()).map(Into::into).collect();

        let mut records = Vec::new();
        // Rows are numbered as a spreadsheet shows them, with the header as row 1.
        for (row, cells) in (2..).zip(reader.records()) {
            let cells = cells?;
            if cells.iter().any(|cell| !cell.is_empty()) {
                let record = Record::parse(&cells, delimiter != b',');
                records.push(record.with_context(|| format!("row {row}"))?);
            }
        }
        Ok(Self { extra_columns, records })
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut csv = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        csv.write_record(COLUMNS.into_iter().chain(self.extra_columns.iter().map(String::as_str)))?;
        for Record { time, value, event, run, uptime_seconds, extra_cells } in &self.records {
            let time = time.map_or(String::new(), |time| time.to_string());
            let mut cells = vec![
                time,
                value.clone(),
                event.clone(),
                run.to_string(),
                uptime_seconds.to_string(),
            ];
            cells.extend_from_slice(extra_cells);
            cells.resize(cells.len().max(COLUMNS.len() + self.extra_columns.len()), String::new());
            csv.write_record(cells)?;
        }
        out.write_all(&csv.into_inner().map_err(|error| error.into_error())?)
    }

    /// Atomically replaces the file at `path`.
    pub fn save(&self, path: &Path) -> Result<()> {
        Ok(output::replace(path, |file| self.write(file))?)
    }
}

impl Record {
    fn parse(cells: &csv::StringRecord, allows_decimal_comma: bool) -> Result<Self> {
        let get_cell = |index: usize| cells.get(index).unwrap_or_default().trim();
        let describe_error = |index: usize, expected: &str| {
            let (column, cell) = (COLUMNS[index], excerpt(get_cell(index)));
            format!("{column} is `{cell}`, expected {expected}; correct it, or name another file")
        };
        let time = (!get_cell(0).is_empty()).then(|| {
            parse_time(get_cell(0))
                .with_context(|| describe_error(0, "the form 2025-03-01T09:59:00"))
        });
        let value =
            if allows_decimal_comma { get_cell(1).replace(',', ".") } else { get_cell(1).into() };
        ensure!(value.is_empty() || value.parse::<f64>().is_ok(), describe_error(1, "a number"));
        let run: u32 = get_cell(3).parse().ok().with_context(|| describe_error(3, "an integer"))?;
        let uptime_seconds: i32 =
            get_cell(4).parse().ok().with_context(|| describe_error(4, "an integer"))?;
        Ok(Self {
            time: time.transpose()?,
            value,
            event: get_cell(2).into(),
            run: run as usize,
            uptime_seconds: uptime_seconds.into(),
            extra_cells: cells.iter().skip(COLUMNS.len()).map(Into::into).collect(),
        })
    }
}

/// Only ISO 8601 with seconds: a locale's format is ambiguous, and usually drops the seconds.
fn parse_time(text: &str) -> Option<Stamp> {
    let time = DateTime::strptime("%Y-%m-%dT%H:%M:%S", text.replacen(' ', "T", 1)).ok()?;
    let timestamp = jiff::tz::Offset::UTC.to_timestamp(time).ok()?;
    // `%Y` also accepts the day of a date such as 01-03-25.
    (time.year() >= 1000).then_some(Stamp::Wall(timestamp.as_microsecond()))
}
