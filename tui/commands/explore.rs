//! `tinycast explore`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tinycast_lab::analysis::Analysis;
use tinycast_lab::explore::{Season, acf, seasons};
use tinycast_lab::read::{Drivers, Options, Skipped, Summary, Target, find_column, read};
use tinycast_lab::series::{Series, Span};
use tinycast_lab::text::counted;

use super::input;
use crate::chart::{self, Choice};
use crate::table::{Table, figure, print_json};

/// Show what is in a series, and what can be predicted
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tinycast explore log.csv
  tinycast explore rentals.csv --lag 24 --by holiday --plot report.svg
  tinycast explore history.csv --where entity_id=sensor.washer --every 15m --json")]
pub struct Args {
    /// The readings: a CSV file or a logger's export, or - for standard input
    file: PathBuf,

    /// The last lag of the autocorrelation [default: two seasons, from 50 to 1000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    lags: Option<u32>,

    /// The lag of the lag plot, in steps or as a time
    #[arg(long, value_name = "SPAN", default_value = "1")]
    lag: Span,

    /// The column of categories or flags that splits the pictures [default: the first]
    #[arg(long, value_name = "C")]
    by: Option<String>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    picture: chart::Output,

    #[command(flatten)]
    input: input::Args,
}

pub fn run(args: Args) -> Result<()> {
    args.picture.check_not_input(&[&args.file])?;
    let (series, summary) = input::load(&args.file, &args.input.options())?;
    let seasons = seasons(&series.values, series.step());
    let two_seasons = seasons.first().map_or(0, |season| 2 * season.period);
    let lags = args.lags.map_or(two_seasons.clamp(50, 1000), |lags| lags as usize);
    let report = Report { acf: acf(&series.values, lags), series, summary, seasons };
    let is_inline = !args.json && io::stdout().is_terminal();
    let is_drawn = is_inline || args.picture.plot.is_some();
    let picture = is_drawn.then(|| args.draw(&report.series)).transpose()?;
    if args.json {
        print_json(&report.json())?;
    } else if is_inline {
        report.print()?;
    } else if let Value::Object(mut facts) = report.json() {
        facts.retain(|_, value| !value.is_array());
        Table::new([facts]).print(&[])?;
    }
    args.picture.show(is_inline, || picture.unwrap_or_default())
}

impl Args {
    fn draw(&self, series: &Series) -> Result<chart::Picture> {
        let table = table(&self.file, &self.input, series);
        let analysis = Analysis::new(table.as_ref().unwrap_or(series));
        let names: Vec<_> = analysis.categories.iter().map(|category| &category.name).collect();
        let category = self.by.as_ref().map(|name| find_column(&names, name)).transpose();
        let category =
            category.context("--by needs a column of two to six categories")?.unwrap_or(0);
        let lag = self.lag.steps(series.step()).context("--lag")?;
        Ok(chart::explore(&analysis, Choice { lag, category, ..Choice::default() }))
    }
}

/// `series` with all its file's other columns, unless those cannot be read or are very long.
pub fn table(file: &Path, input: &input::Args, series: &Series) -> Option<Series> {
    const LONGEST: usize = 300_000;
    let target = Target::Column(series.name.clone());
    let options = Options { target, drivers: Drivers::All, ..input.options() };
    let (table, _) =
        (series.len() <= LONGEST && file.is_file()).then(|| read(file, &options))?.ok()?;
    (table.len() == series.len()).then(|| Series { values: series.values.clone(), ..table })
}

struct Report {
    series: Series,
    summary: Summary,
    seasons: Vec<Season>,
    acf: Vec<f64>,
}

impl Report {
    fn json(&self) -> Value {
        let Self { series, summary, seasons, acf } = self;
        let skipped =
            |Skipped { reason, rows }: &_| json!({"rows": rows, "reason": reason.to_string()});
        let season =
            |it: &Season| json!({"period": it.period, "name": it.name, "strength": it.strength});
        json!({
            "column": series.name,
            "unit": series.unit,
            "rows": summary.rows,
            "values": summary.values,
            "mean": summary.mean,
            "first": summary.first,
            "last": summary.last,
            "step": summary.step,
            "step_seconds": series.timeline.step_seconds(),
            "steps": summary.steps,
            "gaps": summary.gaps,
            "step_mean": summary.step_mean,
            "skipped": summary.skipped.iter().map(skipped).collect::<Value>(),
            "notes": summary.notes,
            "season": seasons.first().map(|season| season.period),
            "seasons": seasons.iter().map(season).collect::<Value>(),
            "acf": acf,
        })
    }

    fn print(&self) -> io::Result<()> {
        let Self { series, summary, .. } = self;
        let mut out = io::stdout().lock();
        let mut line = |name: &str, text: &str| writeln!(out, "{name:<8} {text}");
        let unit = series.unit.as_ref().map_or(String::new(), |unit| format!(" {unit}"));
        line("column", &series.name)?;
        line("rows", &format!("{}, {} with a value", summary.rows, summary.values))?;
        if let Some((first, last)) = summary.first.zip(summary.last) {
            line("time", &format!("{first} to {last}"))?;
        }
        let (steps, gaps) = (counted(summary.steps, "step"), counted(summary.gaps, "gap"));
        line("step", &format!("{}, in {steps} with {gaps}", summary.step))?;
        match (figure(summary.mean), figure(summary.step_mean)) {
            (rows, steps) if rows == steps => line("mean", &format!("{rows}{unit}"))?,
            (rows, steps) => line("mean", &format!("{rows}{unit} by row, {steps}{unit} by step"))?,
        }
        Ok(())
    }
}
