//! `tinycast board log`.

use super::log_file::LogFile;
use super::{Connection, log_merge, progress};
use crate::note;
use crate::table::print_json;
use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;
use std::io;
use std::path::{Path, PathBuf};
use tinycast_lab::board::Board;
use tinycast_lab::board::log::{self, Row, SENSOR_CHANGED};
use tinycast_lab::output;
use tinycast_lab::series::Stamp;
use tinycast_lab::text::counted;

/// Read out the board's recent readings, alarms and restarts, as CSV that `train` takes
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tinycast board log
  tinycast board log -o log.csv")]
pub struct Args {
    /// The file to add the log to. It keeps the rows that it has [default: standard output]
    #[arg(short, long, value_name = "OUT.csv")]
    output: Option<PathBuf>,
    /// Date a run that never learned the time as if it ended when the next began
    #[arg(long)]
    back_to_back: bool,
}

#[derive(Serialize)]
struct Line {
    time: Option<Stamp>,
    value: Option<f32>,
    event: String,
    run: usize,
    uptime_seconds: i64,
}

pub fn run(args: &Args, connection: &Connection, json: bool) -> Result<()> {
    args.output.as_deref().map(output::check).transpose()?;
    let rows = download_rows(&mut Board::connect(&connection.target())?, args.back_to_back)?;
    describe(&rows);

    let mut log_file = LogFile::from_rows(&rows);
    match &args.output {
        Some(path) if path.metadata().is_ok_and(|metadata| !metadata.is_file()) => {
            log_file.save(path)?
        }
        Some(path) => {
            log_file = merge_into_file(log_file, path).with_context(|| {
                format!("cannot add the log to {}, which is unchanged", path.display())
            })?;
        }
        None if json => {}
        None => log_file.write(&mut io::stdout().lock())?,
    }
    note_sensor_change(&log_file);
    if json {
        print_json(&json!({"log": rows.iter().map(Line::new).collect::<Vec<_>>()}))?;
    }
    Ok(())
}

/// Downloads the whole log, with a progress bar.
pub fn download_rows(board: &mut Board, back_to_back: bool) -> Result<Vec<Row>> {
    let bar = progress("entries", board.hello().log_entries);
    Ok(log::rows(&board.log(|read| bar.set_position(read as u64))?, back_to_back))
}

/// Adds `downloaded` to the regular file at `path`, which need not exist, and returns the result.
fn merge_into_file(downloaded: LogFile, path: &Path) -> Result<LogFile> {
    let locked_file = output::open_locked(path)?;
    let mut log_file = LogFile::read(&locked_file)?;
    let old_count = log_file.records.len();
    log_file.records = log_merge::merge_records(log_file.records, downloaded.records);
    log_file.save(path)?;
    let added = counted(log_file.records.len() - old_count, "row");
    note(format_args!("added {added} to {}, which had {old_count}", path.display()));
    Ok(log_file)
}

fn note_sensor_change(log_file: &LogFile) {
    let after_a_reading = log_file.records.iter().skip_while(|record| record.value.is_empty());
    let Some(change) = after_a_reading.filter(|record| record.event == SENSOR_CHANGED).last()
    else {
        return;
    };
    let hint = change.time.map_or(String::new(), |time| format!(", with --exclude ..{time}"));
    note(format_args!(
        "note: the sensor or its scale changed part way; train on the rows after that only{hint}"
    ));
}

impl Line {
    fn new(row: &Row) -> Self {
        let (time, value, event) = (row.stamp(), row.value(), row.label());
        Self { time, value, event, run: row.run, uptime_seconds: row.uptime }
    }
}

fn describe(rows: &[Row]) {
    let readings = || rows.iter().filter(|row| row.value().is_some());
    let runs = rows.last().map_or(0, |row| row.run);
    note(format_args!("{} in {}", counted(readings().count(), "reading"), counted(runs, "run")));
    if let undated @ 1.. = readings().filter(|row| row.time.is_none()).count() {
        note(format_args!(
            "note: no time is known for {}, as the board restarted and no computer set its clock; \
             if it was off only briefly since, add --back-to-back",
            counted(undated, "reading")
        ));
    }
}
