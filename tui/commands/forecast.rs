//! `tinycast forecast`.

use super::fitting::drivers::{Job, Times};
use super::fitting::explain::{Fits, Topic};
use super::{fitting, input};
use crate::chart::{self, Picture};
use crate::table::{Table, print_json};
use anyhow::Result;
use serde_json::{Value, json};
use std::path::PathBuf;
use tinycast_lab::backtest::Candidate;
use tinycast_lab::drivers::{self, Change, Outlook, Stretch};
use tinycast_lab::fit;
use tinycast_lab::replay::Estimate;
use tinycast_lab::series::Series;
use tinycast_lab::text::{counted, list};

/// Forecast what follows a series, with prediction intervals
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tinycast forecast log.csv --horizon 6h
  tinycast forecast log.csv --model greenhouse.tcm --level 80 > forecast.csv
  tinycast forecast load.csv --future weather.csv --set temperature+=5")]
pub struct Args {
    /// The readings: a CSV file or a logger's export, or - for standard input
    file: PathBuf,

    /// A saved .tcm file, or a model to fit, as NAME[:key=value,...]
    #[arg(long, value_name = "M", default_value = fitting::DEFAULT_MODEL)]
    model: String,

    /// Forecast the times in this file. Its columns that the readings also have are known drivers
    #[arg(long, value_name = "FILE", conflicts_with = "horizon")]
    future: Option<PathBuf>,

    /// What if a known driver were otherwise, as in temperature+=5 or weather=rain (may repeat)
    #[arg(long = "set", value_name = "CHANGE")]
    changes: Vec<Change>,

    /// Which interval to give
    #[arg(long, value_name = "KIND", value_enum, default_value_t, help_heading = "Intervals")]
    interval: fitting::Interval,

    /// Print this table in place of the result. JSON always has them all
    #[arg(long, value_name = "TABLE", conflicts_with = "json")]
    explain: Option<Topic>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    picture: chart::Output,

    #[command(flatten)]
    fitting: fitting::Args,

    #[command(flatten)]
    intervals: fitting::IntervalArgs,

    #[command(flatten)]
    drivers: fitting::drivers::Args,

    #[command(flatten)]
    input: input::Args,
}

pub fn run(args: Args) -> Result<()> {
    let mut inputs = args.drivers.list_inputs(&args.file, std::slice::from_ref(&args.model));
    inputs.extend(args.future.as_deref());
    args.picture.check_not_input(&inputs)?;
    let candidates: [Candidate; 1] = [args.model.parse()?];
    args.fitting.check_bounds(&candidates)?;
    let times = args.future.as_deref().map(Times::Future);
    let job = args.drivers.load(args.input.options(), &args.file, &candidates, times)?;
    let (series, [candidate]) = (&job.series, &candidates);
    let stretches = match times {
        Some(_) => job.stretches.clone(),
        None => vec![next_steps(&args, &job, candidate)?],
    };
    let outlooks = args.fitting.with_options(series.step(), |options| {
        let (intervals, options) = (args.intervals.of_kind(args.interval), job.options(options));
        let options = fit::Options { is_desktop_only: true, ..options };
        Ok(drivers::foresee(series, candidate, &stretches, &args.changes, intervals, &options)?)
    })?;

    let refits = outlooks.iter().map(|outlook| (&outlook.refit, None)).collect();
    let fits = Fits { model: &args.model, timeline: &series.timeline, refits };
    match fits.choices() {
        Some(choices) => crate::note(choices),
        None => outlooks.iter().flat_map(|outlook| &outlook.notes).for_each(crate::note),
    }
    if let Some((stretch, outlook)) = stretches.last().zip(outlooks.last()) {
        let is_inline = !args.json && args.explain.is_none();
        args.picture.show(is_inline, || picture(series, stretch, outlook))?;
    }
    let parts = stretches.iter().zip(&outlooks);
    let table = Table::new(parts.flat_map(|(stretch, outlook)| rows(series, stretch, outlook)));
    if let Some(topic) = args.explain {
        topic.print([&fits])?;
    } else if args.json {
        let model = outlooks.last().map(|outlook| &outlook.refit.spec);
        let mut all = json!({"column": series.name, "model": model, "known": job.known, "forecast": table.json()});
        fits.add_to(&mut all);
        print_json(&all)?;
    } else {
        table.print(&[])?;
    }
    Ok(())
}

/// The steps after the series. With known drivers they follow its last reading, and by default go
/// as far as those do.
fn next_steps(args: &Args, job: &Job, candidate: &Candidate) -> Result<Stretch> {
    let series = &job.series;
    let future = match job.known[..] {
        [] => series.len()..series.len(),
        _ => drivers::known_future(series, &job.known),
    };
    let horizon = (args.fitting.horizon(series.step())?)
        .or(candidate.saved().map(|model| model.horizon()))
        .or(Some(future.len()).filter(|&steps| steps > 0))
        .unwrap_or_else(|| fit::default_horizon(&fit::seasons(series, future.start)));
    if !job.known.is_empty() && horizon > future.len() {
        crate::note(format_args!(
            "note: the last {} of the forecast hold the last value of {}; give their future with --future",
            counted(horizon - future.len(), "step"),
            list(&job.known)
        ));
    }
    Ok(Stretch { origin: future.start, steps: (future.start..).take(horizon).collect() })
}

fn picture(series: &Series, stretch: &Stretch, outlook: &Outlook) -> Picture {
    let mut estimates = vec![Estimate { value: f64::NAN, interval: None }; stretch.span().len()];
    for (step, &estimate) in stretch.steps.iter().zip(&outlook.base) {
        estimates[step - stretch.origin] = estimate;
    }
    chart::forecast(&series.slice(0..stretch.origin), &estimates)
}

fn rows(series: &Series, stretch: &Stretch, outlook: &Outlook) -> Vec<Value> {
    let rows = stretch.steps.iter().zip(&outlook.base).enumerate().map(|(at, (&step, base))| {
        let (time, (lower, upper)) = (series.timeline.stamp(step), base.interval.unzip());
        let mut row = json!({"time": time, "value": base.value, "lower": lower, "upper": upper});
        if let Some(scenario) = outlook.scenario.get(at) {
            let (lower, upper) = scenario.interval.unzip();
            row["scenario"] = json!(scenario.value);
            (row["scenario_lower"], row["scenario_upper"]) = (json!(lower), json!(upper));
        }
        row
    });
    rows.collect()
}
