//! `tinycast watch`, and `tinycast` with no command.

mod board;
mod lines;
mod samples;

pub use samples::demo;

use super::{explore, fitting, input};
use crate::chart;
use crate::dashboard::feed::{Channel, Desk, Feed, Lines, MAX_CHANNELS, Plan, Replay};
use crate::dashboard::{self, Dashboard};
use anyhow::{Context, Result, bail, ensure};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tinycast_core::Step;
use tinycast_lab::backtest::Candidate;
use tinycast_lab::live::{History, Inputs, Settings, needs_fit};
use tinycast_lab::output;
use tinycast_lab::read::{Aggregate, Options};
use tinycast_lab::replay::choose_aggregate;
use tinycast_lab::series::{Series, Span, is_angle};
use tinycast_lab::shock::Shock;
use tinycast_lab::stream::{Source, Stream};
use tinycast_lab::text::printable;

/// The steps of a stream that a model is first fitted on.
const FIRST_FIT: usize = 500;

/// Watch readings and their forecasts live: a replayed file, a pipe, a serial port or a board
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tinycast watch log.csv --model dense --model naive
  tinycast watch --port /dev/ttyACM0 --record log.csv
  mosquitto_sub -t cold/temp | tinycast watch - --every 1m --above 8 --warn 1h --json")]
pub struct Args {
    /// A file to replay, or - for lines on standard input
    file: Option<PathBuf>,

    /// Keep reading the file as it grows
    #[arg(long, requires = "file", conflicts_with = "port")]
    follow: bool,

    /// Read lines from this serial device, or find the board there
    #[arg(long, value_name = "DEVICE")]
    port: Option<String>,

    /// The serial device's speed
    #[arg(long, value_name = "N", default_value_t = 115_200, requires = "port")]
    baud: u32,

    /// Watch a board that runs the tinycast firmware. A model is pushed to it, and a file is fed to it
    #[arg(long, conflicts_with_all = ["follow", "baud"])]
    board: bool,

    /// Run this firmware under QEMU in place of a board
    #[arg(long, value_name = "ELF", requires = "board", conflicts_with = "port")]
    emulate: Option<PathBuf>,

    /// Append a stream's readings to this file
    #[arg(long, value_name = "OUT.csv")]
    record: Option<PathBuf>,

    /// A saved .tcm file, or a model as NAME[:key=value,...] (may repeat) [default: online]
    #[arg(long = "model", value_name = "M")]
    models: Vec<String>,

    /// The last part of a file, which models that need fitting do not see and are scored on
    #[arg(long, value_name = "PART", default_value = "20%")]
    test: String,

    /// Raise an alarm when readings are above this, or soon will be
    #[arg(long, value_name = "X", allow_negative_numbers = true, value_parser = fitting::parse_finite)]
    above: Option<f64>,

    /// Raise an alarm when readings are below this, or soon will be
    #[arg(long, value_name = "X", allow_negative_numbers = true, value_parser = fitting::parse_finite)]
    below: Option<f64>,

    /// How far ahead to look for a limit, in steps or as a time such as 1h [default: the horizon]
    #[arg(long, value_name = "SPAN")]
    warn: Option<Span>,

    /// Multiply the readings from a time on, to see what a sudden change does
    #[arg(long, value_name = "TIME=FACTOR")]
    shock: Option<Shock>,

    /// The steps that the dashboard replays in a second
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    speed: Option<u32>,

    /// Print a line of JSON for each step, with no dashboard
    #[arg(long, conflicts_with = "plot")]
    json: bool,

    #[command(flatten)]
    picture: chart::Output,

    #[command(flatten)]
    fitting: fitting::Args,

    #[command(flatten)]
    drivers: fitting::drivers::Args,

    #[command(flatten)]
    intervals: fitting::IntervalArgs,

    #[command(flatten)]
    input: input::Args,
}

pub fn run(args: Args) -> Result<()> {
    let file = args.file.as_deref().unwrap_or(Path::new(output::STDIN));
    let inputs = args.drivers.list_inputs(file, &args.models);
    if let Some(path) = &args.record {
        output::check_not_input("--record", path, &inputs)?;
    }
    args.picture.check_not_input(&inputs)?;
    // Readings that are typed cannot share the keyboard with the dashboard.
    let is_typed = args.file.as_deref() == Some(Path::new("-")) && io::stdin().is_terminal();
    let is_interactive =
        !is_typed && !args.json && args.picture.plot.is_none() && dashboard::is_available();
    let plan = args.plan(is_interactive)?;
    let (desk, feed) = match (&args.file, &args.port) {
        _ if args.board => args.connect(plan)?,
        (Some(_), Some(_)) => bail!("give a file or --port, not both"),
        (None, Some(port)) => {
            args.stream(Source::Serial { port: port.clone(), baud: args.baud }, plan)?
        }
        (None, None) if io::stdin().is_terminal() => {
            bail!("nothing to watch; give a file, --port DEVICE or --board, or pipe readings in")
        }
        (Some(path), None) if path != Path::new("-") && args.follow => {
            args.stream(Source::Follow(path.clone()), plan)?
        }
        (Some(path), None) if path != Path::new("-") => args.open(path, plan)?,
        _ => args.stream(Source::Stdin, plan)?,
    };
    if args.picture.plot.is_some() {
        let screenshot = Dashboard::new(desk, feed).screenshot()?;
        return args.picture.save(|| screenshot);
    }
    if is_interactive {
        Dashboard::new(desk, feed).run()
    } else {
        lines::print(desk, feed, args.json)
    }
}

impl Args {
    fn plan(&self, is_interactive: bool) -> Result<Plan> {
        let Self { above, below, warn, .. } = *self;
        if let Some((above, below)) = above.zip(below) {
            ensure!(
                below < above,
                "every reading is above {above} or below {below}; swap --above and --below"
            );
        }
        let is_endless =
            self.follow || (self.file.is_none() && (self.board || self.port.is_some()));
        ensure!(
            !is_endless || self.picture.plot.is_none(),
            "--plot saves the last screen, so it needs a source that ends"
        );
        let models = self.models.iter().map(|name| Ok((printable(name), name.parse()?)));
        let fitting::Args { horizon, seed, flash, ram, .. } = self.fitting;
        let settings = Settings {
            horizon,
            intervals: self.intervals.intervals(),
            above,
            below,
            warn,
            fit_at: FIRST_FIT,
            scored_from: 0,
            waits: !is_interactive,
            seed,
            flash,
            ram,
            bounds: self.fitting.get_bounds(),
        };
        let plan = Plan { models: models.collect::<Result<_>>()?, settings };
        if self.board || !plan.models.is_empty() {
            self.fitting.check_bounds(plan.models.iter().map(|(_, model)| model))?;
        }
        Ok(plan)
    }

    /// Whether anything shows the channels other than the main one.
    fn shows_channels(&self, plan: &Plan) -> bool {
        !plan.settings.waits || self.picture.plot.is_some()
    }

    fn stream(&self, source: Source, plan: Plan) -> Result<(Desk, Feed)> {
        let name = match &source {
            Source::Stdin => "stdin".into(),
            Source::Follow(path) => file_name(path),
            Source::Serial { port, .. } => printable(port),
        };
        self.lines(name, plan, |options| Ok(Stream::open(&source, options)?))
    }

    fn lines(
        &self,
        source: String,
        plan: Plan,
        open: impl FnOnce(&Options) -> Result<Stream>,
    ) -> Result<(Desk, Feed)> {
        ensure!(
            !self.drivers.are_given(),
            "drivers are read from files; --record the stream, then watch that"
        );
        let mut options = self.input.options();
        // Faster readings are gathered into the steps that a saved model knows.
        let saved: Vec<_> = plan.models.iter().filter_map(|(_, model)| model.saved()).collect();
        let trained_at = saved.first().map(|model| model.step());
        options.aggregate = choose_aggregate(options.aggregate, &saved)?;
        options.every =
            options.every.or(trained_at.filter(|&step| step != Step::Row).map(Span::from));
        let mut stream = open(&options)?;
        if let Some(path) = &self.record {
            stream.record(path)?;
        }
        let keeps_all = self.shows_channels(&plan);
        let lines = Lines::new(stream, options, plan, self.shock.clone(), keeps_all);
        Ok((Desk { source, ..Desk::default() }, Feed::Lines(lines.into())))
    }

    /// A file is replayed. A named pipe or a device has no end to read up to, so it is a stream.
    fn open(&self, path: &Path, mut plan: Plan) -> Result<(Desk, Feed)> {
        if path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
            let pipe = std::fs::File::open(path)
                .with_context(|| format!("cannot read {}", file_name(path)))?;
            return self
                .lines(file_name(path), plan, |options| Ok(Stream::from_reader(pipe, options)));
        }
        ensure!(
            self.record.is_none(),
            "--record is for a stream, and this file is on disk already; add --follow if it grows"
        );
        let (series, inputs) = self.load(path, &plan)?;
        let (len, start) = (series.len(), self.hold_out(&series, &mut plan)?);
        let table = self
            .shows_channels(&plan)
            .then(|| explore::table(path, &self.input, &series))
            .flatten();
        let others = table.iter().flat_map(siblings).take(MAX_CHANNELS - 1);
        let others: Vec<_> = others
            .map(|series| replayed(series, None, &plan.secondary()))
            .collect::<Result<_>>()?;
        let mut main = replayed(series, table, &plan)?;
        main.live.history.inputs = inputs;
        let channels = [main].into_iter().chain(others).collect();
        let desk = Desk { source: file_name(path), channels, main: Some(0), ..Desk::default() };
        Ok((desk, Feed::Replay(Replay::new(start, len, self.speed))))
    }

    /// Has models that need it fitted before the test part, and returns where a replay starts.
    fn hold_out(&self, series: &Series, plan: &mut Plan) -> Result<usize> {
        let test = fitting::test(&self.test, series.step())?;
        if !plan.models.iter().any(|(_, model)| needs_fit(model, series.step())) {
            return Ok((series.len() / 5).min(200));
        }
        let start = test.start(series.len())?;
        (plan.settings.fit_at, plan.settings.scored_from) = (start, start);
        Ok(start)
    }

    fn load(&self, path: &Path, plan: &Plan) -> Result<(Series, Inputs)> {
        let candidates: Vec<Candidate> =
            plan.models.iter().map(|(_, model)| model.clone()).collect();
        let keeps_readings = !self.board && self.above.or(self.below).is_some();
        let options = Options { keeps_readings, ..self.input.options() };
        let job = self.drivers.load(options, path, &candidates, None)?;
        let inputs = Inputs::from(job.options(&Default::default()));
        let mut series = job.series;
        self.fitting.horizon(series.step())?;
        if let Some(shock) = &self.shock {
            let start = shock.apply(&mut series)?;
            for reading in series.readings.iter_mut().filter(|reading| reading.step >= start) {
                reading.value *= shock.factor;
            }
        }
        if candidates.iter().any(|candidate| candidate.saved().is_some()) {
            crate::note(
                "note: a saved model's score is fair only on readings that it was not trained on",
            );
        }
        Ok((series, inputs))
    }
}

fn file_name(path: &Path) -> String {
    printable(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
}

/// A table's other columns of numbers, each as a series.
fn siblings(table: &Series) -> impl Iterator<Item = Series> {
    table.drivers.iter().filter(|driver| driver.labels.is_none()).map(|driver| Series {
        name: driver.name.clone(),
        timeline: table.timeline.clone(),
        is_angle: is_angle(&driver.name, None, Aggregate::Mean, &driver.values),
        ..Series::from_values(driver.values.clone(), table.step())
    })
}

fn replayed(series: Series, table: Option<Series>, plan: &Plan) -> Result<Channel> {
    Ok(Channel { live: plan.start(History::file(series.into()))?, table: table.map(Arc::new) })
}
