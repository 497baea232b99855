//! `tinycast backtest`.

mod predictions;

use super::fitting::drivers::{Job, Times};
use super::fitting::explain::{Fits, Topic};
use super::{fitting, input};
use crate::chart::{self, Picture, Trace};
use crate::table::{Table, print_json};
use anyhow::{Context, Result, ensure};
use predictions::Predictions;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use tinycast_core::Metrics;
use tinycast_lab::backtest::{Candidate, Plan, Prediction, Report, backtest_parts, mase_scale};
use tinycast_lab::series::Span;
use tinycast_lab::shock::Shock;
use tinycast_lab::text::list;
use tinycast_lab::{Error, fit, output};

/// The leaderboard when no model is named. One that the series cannot support is left out.
const DEFAULT_MODELS: &[&str] = &["auto", "online", "ar", "seasonal", "naive"];

/// It has these too, if there are drivers.
const DRIVEN_MODELS: &[&str] = &["ridge", "linear"];

/// What a terminal shows. CSV and JSON have every measure.
const ESSENTIAL: &[&str] = &[
    "model",
    "mae",
    "rmse",
    "mase",
    "vs_naive",
    "coverage",
    "calibrated_coverage",
    "width",
    "bytes",
    "ram_bytes",
];

/// Score models on the last part of a series, which they have not seen
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tinycast backtest log.csv
  tinycast backtest log.csv --model ar:lags=29 --model dense --horizon 1d --test 30d
  tinycast backtest log.csv --model greenhouse.tcm --predictions each.csv
  tinycast backtest bikes.csv --known temp,weather --model ridge --refit 7d --explain stretches")]
pub struct Args {
    /// The readings: a CSV file or a logger's export, or - for standard input
    file: PathBuf,

    /// A saved .tcm file, or a model to fit, as NAME[:key=value,...] (may repeat)
    #[arg(long = "model", value_name = "M")]
    models: Vec<String>,

    /// The part held out: a percentage, steps or a time at the end, or a file of the times to hold
    /// out, with a fit for each stretch of them
    #[arg(long, value_name = "PART", default_value = "20%")]
    test: String,

    /// The distance from one forecast to the next [default: 1, or with a file of times the horizon]
    #[arg(long, value_name = "S")]
    stride: Option<Span>,

    /// Fit again after this many steps, on all that came before [default: fit once]
    #[arg(long, value_name = "N")]
    refit: Option<Span>,

    /// Multiply the readings from a time on, to see what a sudden change does
    #[arg(long, value_name = "TIME=FACTOR")]
    shock: Option<Shock>,

    /// Save each forecast beside what happened
    #[arg(long, value_name = "OUT.csv")]
    predictions: Option<PathBuf>,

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
    fitting::terminate_on_interrupt()?;
    let mut names: Vec<&str> = args.models.iter().map(String::as_str).collect();
    if names.is_empty() {
        names.extend(
            DEFAULT_MODELS.iter().chain(DRIVEN_MODELS.iter().filter(|_| args.drivers.are_given())),
        );
    }
    let candidates =
        names.iter().map(|name| name.parse()).collect::<Result<Vec<Candidate>, _>>()?;
    args.fitting.check_bounds(&candidates)?;
    let test = Path::new(&args.test);
    let is_file =
        test.extension().is_some() && !args.test.starts_with(|it: char| it.is_ascii_digit());
    let times = (is_file || test.is_file()).then_some(Times::Test(test));
    let mut inputs = args.drivers.list_inputs(&args.file, &args.models);
    inputs.extend(times.map(|_| test));
    if let Some(path) = &args.predictions {
        output::check_not_input("--predictions", path, &inputs)?;
    }
    args.picture.check_not_input(&inputs)?;
    let mut job = args.drivers.load(args.input.options(), &args.file, &candidates, times)?;
    if let Some(shock) = &args.shock {
        shock.apply(&mut job.series)?;
    }
    let plans = if times.is_some() {
        stretches(&args, &job)?
    } else {
        vec![plan(&args, &job, &candidates)?]
    };

    let series = &job.series;
    let mut predictions = args.predictions.as_deref().map(Predictions::create).transpose()?;
    let models = names.iter().copied().zip(&candidates);
    let mut traces: Vec<_> = names.iter().copied().map(Trace::new).collect();
    let reports = score(&args, &job, models, &plans, |at, prediction| {
        traces[at].push(&prediction);
        predictions.iter_mut().for_each(|it| it.push(names[at], series, prediction));
    })?;
    predictions.map(Predictions::finish).transpose()?;

    if candidates.iter().any(|candidate| candidate.saved().is_some()) {
        crate::note(
            "note: a saved model's score is fair only if it was not trained on the held-out part",
        );
    }
    if !job.known.is_empty() {
        crate::note(format_args!(
            "note: the true future values of {} were used, as known in advance; a forecast of them would do worse",
            list(&job.known)
        ));
    }
    let is_inline = !args.json && args.explain.is_none();
    args.picture
        .show(is_inline, || picture(&job, &plans, &reports, names.into_iter().zip(traces)))?;
    print(&args, &job, &plans, &reports)
}

/// The traces of the models that ran, best first, up to the last step scored.
fn picture<'a>(
    job: &Job,
    plans: &[Plan],
    reports: &[(&str, Report)],
    traces: impl Iterator<Item = (&'a str, Trace)>,
) -> Picture {
    let mae = |name| reports.iter().find(|report| report.0 == name)?.1.score.errors.mae();
    let mut traces: Vec<_> = traces.filter_map(|(name, trace)| Some((mae(name)?, trace))).collect();
    traces.sort_by(|a, b| a.0.total_cmp(&b.0));
    let traces: Vec<_> = traces.into_iter().map(|(_, trace)| trace).collect();
    let scored = job.series.slice(0..plans[plans.len() - 1].end);
    chart::backtest(&scored, plans[0].origins.start, &traces)
}

/// Backtests each of `models`, and says what their fits chose. `each` is given a model's position.
fn score<'a>(
    args: &Args,
    job: &Job,
    models: impl Iterator<Item = (&'a str, &'a Candidate)>,
    plans: &[Plan],
    mut each: impl FnMut(usize, Prediction),
) -> Result<Vec<(&'a str, Report)>> {
    let (series, mut notes) = (&job.series, Vec::new());
    let refit = args.refit.map(|span| span.steps(series.step())).transpose().context("--refit")?;
    let reports = args.fitting.with_options(series.step(), |options| {
        let (mut reports, options) = (Vec::new(), job.options(options));
        for (at, (name, candidate)) in models.enumerate() {
            match backtest_parts(series, candidate, plans, refit, &options, &mut |it| each(at, it))
            {
                Ok(report) => {
                    let choices = fits(name, job, &report).choices();
                    let said = choices.map_or(report.notes.clone(), |choices| vec![choices]);
                    notes.extend(said.iter().map(|note| format!("{name}: {note}")));
                    reports.push((name, report));
                }
                Err(
                    error @ (Error::Request(_) | Error::TooFewRows { .. } | Error::TooLarge { .. }),
                ) if args.models.is_empty() && name != "naive" => {
                    notes.push(format!("{name} is left out: {error}"));
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(reports)
    })?;
    notes.iter().for_each(crate::note);
    ensure!(
        args.interval != fitting::Interval::Spread
            || reports.iter().any(|(_, report)| report.score.calibrated_coverage().is_some()),
        tinycast_lab::replay::NO_SPREAD
    );
    Ok(reports)
}

fn print(args: &Args, job: &Job, plans: &[Plan], reports: &[(&str, Report)]) -> Result<()> {
    let Plan { horizon, stride, origins: std::ops::Range { start: train, .. }, .. } = plans[0];
    let test: usize = plans.iter().map(|plan| plan.origins.len()).sum();
    let scale = mase_scale(&job.series.values[..train], job.series.is_angle);
    let rows = reports.iter().map(|(name, report)| row(name, report, &scale));
    let fits: Vec<_> = reports.iter().map(|(name, report)| fits(name, job, report)).collect();
    if args.json {
        let mut results: Vec<_> = rows.collect();
        results.iter_mut().zip(&fits).for_each(|(result, fits)| fits.add_to(result));
        return Ok(print_json(&json!({
            "train": train,
            "test": test,
            "horizon": horizon,
            "stride": stride,
            "known": job.known,
            "results": results,
        }))?);
    }
    crate::note(match plans.len() {
        1 => format!(
            "fitted on {train} steps, scored on the next {test}, at horizon {horizon} and stride {stride}"
        ),
        count => format!(
            "scored on {test} steps in {count} stretches, each fitted on what came before it"
        ),
    });
    match args.explain {
        Some(topic) => topic.print(&fits),
        None => Ok(Table::new(rows).print(ESSENTIAL)?),
    }
}

/// The part at the end of the series.
fn plan(args: &Args, job: &Job, candidates: &[Candidate]) -> Result<Plan> {
    let (series, step) = (&job.series, job.series.step());
    let (start, end) = (fitting::test(&args.test, step)?.start(series.len())?, series.len());
    let saved = candidates.iter().find_map(Candidate::saved).map(|model| model.horizon());
    let default = || saved.unwrap_or_else(|| fit::default_horizon(&fit::seasons(series, start)));
    let horizon = args.fitting.horizon(step)?.unwrap_or_else(|| default().min(end - start));
    let (stride, intervals) =
        (stride(args, job)?.unwrap_or(1), args.intervals.of_kind(args.interval));
    Ok(Plan { origins: start..end, end, horizon, stride, intervals })
}

/// The stretches of a file of times. By default each is one forecast.
fn stretches(args: &Args, job: &Job) -> Result<Vec<Plan>> {
    let (series, intervals) = (&job.series, args.intervals.of_kind(args.interval));
    let (horizon, stride) = (args.fitting.horizon(series.step())?, stride(args, job)?);
    let spans = job.stretches.iter().map(|stretch| stretch.span());
    let spans = spans.map(|span| span.start..span.end.min(series.len()));
    let scored = spans.filter(|span| series.values[span.clone()].iter().any(|it| !it.is_nan()));
    let plans = scored.map(|origins| {
        let horizon = horizon.unwrap_or(origins.len());
        Plan { end: origins.end, origins, horizon, stride: stride.unwrap_or(horizon), intervals }
    });
    let plans: Vec<_> = plans.collect();
    ensure!(
        !plans.is_empty(),
        "--test: there is no reading at any of its times; to forecast them, use forecast --future"
    );
    Ok(plans)
}

fn stride(args: &Args, job: &Job) -> Result<Option<usize>> {
    args.stride.map(|span| span.steps(job.series.step())).transpose().context("--stride")
}

fn fits<'a>(model: &'a str, job: &'a Job, report: &'a Report) -> Fits<'a> {
    let refits = report.refits.iter().map(|(refit, score)| (refit, Some(score))).collect();
    Fits { model, timeline: &job.series.timeline, refits }
}

fn row(name: &str, report: &Report, scale: &Metrics) -> Value {
    let (score, errors, model) = (&report.score, &report.score.errors, report.file.model());
    json!({
        "model": name,
        "points": errors.points(),
        "mae": errors.mae(),
        "mse": errors.mse(),
        "rmse": errors.rmse(),
        "mape": errors.mape(),
        "smape": errors.smape(),
        "mase": errors.mase(scale),
        "vs_naive": score.vs_naive(),
        "explained_variance": score.explained_variance(),
        "coverage": score.coverage(),
        "calibrated_coverage": score.calibrated_coverage(),
        "width": score.width(),
        "interval_score": score.interval_score(),
        "alarms": score.alarms,
        "bytes": model.bytes().len(),
        "ram_bytes": model.ram_bytes(),
        "fitted": model.spec(),
    })
}
