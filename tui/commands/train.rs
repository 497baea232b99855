//! `tinycast train`.

mod all;

use super::{fitting, input, inspect};
use anyhow::Result;
use serde_json::json;
use std::path::PathBuf;
use tinycast_lab::backtest::Candidate;
use tinycast_lab::fit::fit;
use tinycast_lab::output;
use tinycast_lab::spec::Spec;

/// Fit a model to all of a series, and save it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tinycast train log.csv -o greenhouse.tcm
  tinycast train log.csv --column humidity --horizon 6h --model dense -o humidity.tcm
  tinycast train log.csv --column all -o models/
  tinycast train meter.csv --with weather.csv --known temperature --model ridge -o load.tcm")]
pub struct Args {
    /// The readings: a CSV file or a logger's export, or - for standard input
    file: PathBuf,

    /// Where to save the model, or with --column all, a folder for one model a column. A file that
    /// is there stays as it is unless training succeeds
    #[arg(short, long, value_name = "OUT.tcm")]
    output: PathBuf,

    /// The model, as NAME[:key=value,...]
    #[arg(long, value_name = "M", default_value = fitting::DEFAULT_MODEL)]
    model: String,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    fitting: fitting::Args,

    #[command(flatten)]
    drivers: fitting::drivers::Args,

    #[command(flatten)]
    input: input::Args,
}

pub fn run(args: Args) -> Result<()> {
    fitting::terminate_on_interrupt()?;
    let spec: Spec = args.model.parse()?;
    if args.input.column.as_deref().is_some_and(|column| column.eq_ignore_ascii_case("all")) {
        return all::run(&args, &spec);
    }
    output::check_not_input("-o", &args.output, &args.drivers.list_inputs(&args.file, &[]))?;
    output::check(&args.output)?;
    let candidates = [Candidate::Spec(spec.clone())];
    let job = args.drivers.load(args.input.options(), &args.file, &candidates, None)?;
    let series = &job.series;
    let trained = args.fitting.with_options(series.step(), |options| {
        Ok(fit(series, series.len(), &spec, &job.options(options))?)
    })?;
    trained.file.save(&args.output)?;

    trained.notes.iter().for_each(crate::note);
    let mut facts = inspect::Facts::new(&trained.file.model());
    if let Some(quantizing) = trained.quantizing {
        let cost = quantizing.cost();
        crate::note(format_args!("quantizing changed the validation MAE by {:+.3}%", 100.0 * cost));
        facts.add("quantizing_cost", json!(cost));
    }
    Ok(facts.print(args.json)?)
}
