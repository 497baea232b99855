//! `watch` with no dashboard: a line of JSON or CSV for each step, and for each alarm within one.

use crate::dashboard::feed::{Desk, Feed, Link};
use anyhow::{Result, ensure};
use serde::Serialize;
use std::io::{self, BufWriter, Write};
use std::time::{Duration, Instant};
use tinycast_lab::live::{Live, Report};
use tinycast_lab::series::Stamp;
use tinycast_lab::stream::Tick;
use tinycast_lab::text::{counted, csv_cell};

#[derive(Serialize)]
struct Row<'a> {
    time: Stamp,
    value: Option<f64>,
    expected: Option<f64>,
    lower: Option<f64>,
    upper: Option<f64>,
    alarm: Option<&'static str>,
    crosses_in_seconds: Option<f64>,
    crosses_in_steps: Option<u32>,
    model: Option<&'a str>,
}

const HEADER: &str =
    "time,value,expected,lower,upper,alarm,crosses_in_seconds,crosses_in_steps,model";

impl<'a> Row<'a> {
    fn new(live: &'a Live, report: Report) -> Self {
        let Report { tick, expected, origin, alarm, crosses_in, is_step, .. } = report;
        let expected = expected.map(|expected| expected.tidy(origin));
        let (lower, upper) = expected.and_then(|expected| expected.interval).unzip();
        let seconds = |steps| Some(f64::from(steps) * live.history.step_seconds()?);
        Self {
            time: tick.stamp,
            value: Some(tick.value).filter(|value| !value.is_nan()),
            expected: expected.map(|expected| expected.value),
            lower,
            upper,
            alarm: alarm.map(|alarm| alarm.name()),
            crosses_in_seconds: crosses_in
                .and_then(|steps| if steps == 0 { Some(0.0) } else { seconds(steps) }),
            crosses_in_steps: crosses_in,
            model: live.leader().filter(|_| is_step).map(|(entrant, _)| entrant.name.as_str()),
        }
    }

    fn write_csv(&self, out: &mut impl Write) -> io::Result<()> {
        fn cell(value: Option<impl ToString>) -> String {
            value.map_or(String::new(), |value| value.to_string())
        }
        let numbers = [self.value, self.expected, self.lower, self.upper].map(cell).join(",");
        let crossing = [cell(self.crosses_in_seconds), cell(self.crosses_in_steps)].join(",");
        let (alarm, model) = (cell(self.alarm), cell(self.model.map(csv_cell)));
        writeln!(out, "{},{numbers},{alarm},{crossing},{model}", self.time)
    }
}

/// Prints until the source ends. Nothing is held back while it waits for more.
pub fn print(mut desk: Desk, mut feed: Feed, json: bool) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let mut rows = 0_u64;
    while desk.link != Link::Ended {
        feed.wait();
        let deadline = Instant::now() + Duration::from_millis(20);
        feed.pump(&mut desk, 0, deadline, &mut |live, report| {
            let row = Row::new(live, report);
            rows += 1;
            if report.is_outlier {
                let Tick { stamp, value, .. } = report.tick;
                crate::note(format_args!(
                    "note: {value} at {stamp} is an outlier; forecasts leave it out unless the next reading confirms it"
                ));
            }
            if json {
                serde_json::to_writer(&mut out, &row).map_err(io::Error::from)?;
                return Ok(writeln!(out)?);
            }
            if rows == 1 {
                writeln!(out, "{HEADER}")?;
            }
            Ok(row.write_csv(&mut out)?)
        })?;
        out.flush()?;
        desk.notes.drain(..).for_each(|note| crate::note(format_args!("note: {note}")));
    }
    let (ignored, last) = desk.ignored;
    ensure!(rows > 0 || ignored == 0, "no line held a reading; the last was `{last}`");
    if ignored > 0 {
        let lines = counted(ignored as usize, "line");
        crate::note(format_args!("note: {lines} held no reading; the last was `{last}`"));
    }
    Ok(())
}
