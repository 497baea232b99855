//! The flags that say how to fit a model, and the progress bar that shows it being fitted.

pub mod drivers;
pub mod explain;
mod future;
pub mod source;

use super::input;
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::SIGINT;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use tinycast_core::Step;
use tinycast_core::format::MAX_HORIZON;
use tinycast_lab::backtest::{Candidate, Test};
use tinycast_lab::fit::{FixedBounds, Options, Progress};
use tinycast_lab::read;
use tinycast_lab::replay::Intervals;
use tinycast_lab::series::{Series, Span};

/// The model that is fitted when none is named.
pub const DEFAULT_MODEL: &str = "auto";

/// How to fit a model.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "fitting")]
#[command(next_help_heading = "Fitting")]
pub struct Args {
    /// How far to forecast, in steps or as a time such as 6h [default: a saved model's own, else
    /// one season up to 24 steps, else 24]
    #[arg(long, value_name = "H")]
    pub horizon: Option<Span>,

    /// The flash that the model must fit, such as 32k [default: 16k for auto in train and backtest,
    /// else no limit]
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    pub flash: Option<usize>,

    /// The RAM that the model must run in [default: 4k for auto in train and backtest, else no limit]
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    pub ram: Option<usize>,

    /// The lowest value that the series can take. It bounds forecasts and intervals, and is stored
    /// in the model [default: 0 if the unit or the data shows it, else none]
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, value_parser = parse_finite)]
    pub min: Option<f64>,

    /// The highest value that it can take [default: 100 for a percentage, else none]
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true, value_parser = parse_finite)]
    pub max: Option<f64>,

    /// The same seed gives the same model
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

/// How to make prediction intervals.
#[derive(Clone, Debug, clap::Args)]
#[group(id = "intervals")]
#[command(next_help_heading = "Intervals")]
pub struct IntervalArgs {
    /// The percentage of readings that an interval should hold
    #[arg(long, value_name = "PERCENT", default_value = "95", value_parser = level)]
    level: f32,
}

/// Which interval to give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Interval {
    /// From the model's own errors, so that it holds its level
    #[default]
    Calibrated,
    /// An ensemble's mean ± z standard deviations of its members
    Spread,
}

impl IntervalArgs {
    /// These flags as the lab takes them.
    pub fn intervals(&self) -> Intervals {
        Intervals { level: self.level, is_spread: false }
    }

    /// The same, of this kind.
    pub fn of_kind(&self, kind: Interval) -> Intervals {
        Intervals { is_spread: kind == Interval::Spread, ..self.intervals() }
    }
}

impl Args {
    /// Reads the series that `candidates` will run on. A saved model finds its own column, step
    /// and drivers.
    pub fn load(
        &self,
        input: &input::Args,
        file: &Path,
        candidates: &[Candidate],
    ) -> Result<Series> {
        self.load_with(input.options(), file, candidates)
    }

    /// As [`load`](Self::load), with reading options that no flags gave.
    pub fn load_with(
        &self,
        options: read::Options,
        file: &Path,
        candidates: &[Candidate],
    ) -> Result<Series> {
        Ok(drivers::Args::default().load(options, file, candidates, None)?.series)
    }

    /// The steps that `--horizon` asks for.
    pub fn horizon(&self, step: Step) -> Result<Option<usize>> {
        let Some(span) = self.horizon else { return Ok(None) };
        let steps = span.steps(step).context("--horizon")?;
        anyhow::ensure!(
            steps <= MAX_HORIZON,
            "--horizon is {steps} steps, and the most is {MAX_HORIZON}; take longer steps with --every"
        );
        Ok(Some(steps))
    }

    /// The bounds that `--min` and `--max` give.
    pub fn get_bounds(&self) -> FixedBounds {
        FixedBounds { min: self.min, max: self.max }
    }

    /// Refuses `--min` and `--max` if no candidate is fitted, since a saved model has its own bounds.
    pub fn check_bounds<'a>(
        &self,
        candidates: impl IntoIterator<Item = &'a Candidate>,
    ) -> Result<()> {
        let is_fitted =
            candidates.into_iter().any(|candidate| matches!(candidate, Candidate::Spec(_)));
        anyhow::ensure!(
            is_fitted || self.get_bounds() == FixedBounds::default(),
            "a saved model has its own bounds; give --min and --max to train"
        );
        Ok(())
    }

    /// Runs `work` with these options and a progress bar.
    pub fn with_options<T>(
        &self,
        step: Step,
        work: impl FnOnce(&Options) -> Result<T>,
    ) -> Result<T> {
        let style =
            ProgressStyle::with_template("{prefix} {bar:30.cyan/dim} {pos}/{len} {wide_msg:.dim}")?;
        let bar = ProgressBar::new(0).with_style(style.progress_chars("━╸─"));
        let progress = |progress: Progress| {
            let loss = progress.validation_loss.map(crate::table::figure);
            bar.set_prefix(progress.model.to_string());
            bar.set_message(loss.map_or(String::new(), |loss| format!("validation loss {loss}")));
            bar.set_length(progress.total as u64);
            bar.set_position(progress.done as u64);
            ControlFlow::Continue(())
        };
        let Self { seed, flash, ram, .. } = *self;
        let result = work(&Options {
            horizon: self.horizon(step)?,
            seed,
            flash,
            ram,
            bounds: self.get_bounds(),
            progress: Some(&progress),
            ..Options::default()
        });
        bar.finish_and_clear();
        result
    }
}

/// The part that `--test` holds out: a percentage, steps or a time.
pub fn test(text: &str, step: Step) -> Result<Test> {
    const FORM: &str = "--test is a part of the series, such as 20%, 500 or 30d";
    let Some(percent) = text.trim().strip_suffix('%') else {
        let span: Span = text.parse().ok().context(FORM)?;
        return Ok(Test::Steps(span.steps(step).context("--test")?));
    };
    let percent = percent.trim().parse().ok().filter(|&it| it > 0.0 && it < 100.0);
    percent.map(Test::Percent).context(FORM)
}

/// Makes SIGINT terminate the process, also if it inherited `SIG_IGN`, as a script's `&` job does.
///
/// No cleanup is needed: output files are created only after the last fit has ended.
pub fn terminate_on_interrupt() -> Result<()> {
    signal_hook::flag::register_conditional_default(SIGINT, Arc::new(AtomicBool::new(true)))?;
    Ok(())
}

/// A number that is finite in f32, as core needs of a limit or a bound.
pub fn parse_finite(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|&number: &f64| (number as f32).is_finite());
    number.ok_or("write a number such as 8 or -18.5")
}

fn bytes(text: &str) -> Result<usize, &'static str> {
    let text = text.to_lowercase();
    let size = text.trim_end_matches('b').trim_end_matches('i');
    let (number, unit) = [("k", 1024.0), ("m", 1024.0 * 1024.0), ("", 1.0)]
        .into_iter()
        .find_map(|(suffix, unit)| Some((size.strip_suffix(suffix)?, unit)))
        .unwrap_or((size, 1.0));
    let bytes = number.trim().parse().map(|number: f64| number * unit).ok();
    bytes
        .filter(|&bytes| bytes >= 1.0)
        .map(|bytes| bytes as usize)
        .ok_or("write a size such as 4096 or 16k")
}

/// A percentage, or a share such as 0.9, as a share.
pub fn level(text: &str) -> Result<f32, &'static str> {
    let number = text.trim_end_matches('%').parse::<f32>().ok();
    let share = number.map(|number| if number < 1.0 { number } else { number / 100.0 });
    share
        .filter(|share| (0.01..=0.9999).contains(share))
        .ok_or("write a percentage from 1 to 99.99")
}
