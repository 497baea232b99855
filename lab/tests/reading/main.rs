//! Reading files and streams, through the public API.

mod angles;
mod columns;
mod exploring;
mod exports;
mod incomplete_steps;
mod meters;
mod missing_codes;
mod steps;
mod streams;
mod tables;
mod times;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use tinycast_lab::read::{Options, Summary, Target, read_from};
use tinycast_lab::series::Series;

fn read_with(text: impl AsRef<[u8]>, options: &Options) -> (Series, Summary) {
    let text = text.as_ref();
    let start = String::from_utf8_lossy(&text[..text.len().min(200)]);
    read_from(text, options).unwrap_or_else(|error| panic!("{error}\n{start}"))
}

fn read(text: impl AsRef<[u8]>) -> (Series, Summary) {
    read_with(text, &Options::default())
}

fn refusal(text: impl AsRef<[u8]>, options: &Options) -> String {
    read_from(text.as_ref(), options).map(|(_, summary)| summary).unwrap_err().to_string()
}

fn column(name: &str) -> Options {
    Options { target: Target::Column(name.into()), ..Options::default() }
}

fn every(span: &str) -> Options {
    Options { every: span.parse().ok(), ..Options::default() }
}

/// `header`, and under it `count` rows.
fn table(header: &str, count: i64, row: impl Fn(i64) -> String) -> String {
    let header = [header.to_owned()].into_iter().filter(|header| !header.is_empty());
    header.chain((0..count).map(row)).map(|line| line + "\n").collect()
}

/// So many seconds after Wednesday 2024-01-10 began.
fn at(seconds: i64) -> DateTime {
    jiff::civil::date(2024, 1, 10).at(0, 0, 0, 0) + SignedDuration::from_secs(seconds)
}

/// Values as text, with `_` for a gap.
fn shown(values: &[f64]) -> String {
    let show = |value: &f64| if value.is_nan() { "_".into() } else { value.to_string() };
    values.iter().map(show).collect::<Vec<_>>().join(" ")
}

fn stamp(series: &Series, index: usize) -> String {
    series.timeline.stamp(index).to_string()
}
