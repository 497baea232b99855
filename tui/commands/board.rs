//! `tinycast board`.

mod flash;
mod info;
mod log;
mod log_file;
mod log_merge;
mod set;

use super::{fitting, input};
use crate::note;
use crate::table::{Table, print_json};
use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;
use std::path::PathBuf;
use tinycast_core::Step;
use tinycast_lab::backtest::Candidate;
use tinycast_lab::board::{Board, Mismatch, Target};
use tinycast_lab::file::ModelFile;
use tinycast_lab::series::{Span, describe_step};

/// Set up a sensor board, send it models and read its log
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tinycast board flash tinycast-microbit-v2.hex
  tinycast board set --above 8 --warn 1h
  tinycast board log -o log.csv
  tinycast board push greenhouse.tcm
  tinycast board verify greenhouse.tcm log.csv --emulate tinycast-microbit-v1.elf")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection: Connection,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

/// Where the board is. With neither flag, it is the micro:bit that is plugged in.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Connection {
    /// The serial port [default for a board: the micro:bit that is plugged in]
    #[arg(long, value_name = "DEVICE", global = true)]
    pub port: Option<String>,
    /// Run this firmware under QEMU in place of a board. It forgets all on exit
    #[arg(long, value_name = "ELF", global = true, conflicts_with = "port")]
    pub emulate: Option<PathBuf>,
}

impl Connection {
    pub fn target(&self) -> Target {
        Target::new(self.port.clone(), self.emulate.clone())
    }

    /// Connects in order to store something.
    fn connect_to_store(&self) -> Result<Board> {
        let board = Board::connect(&self.target())?;
        if self.emulate.is_some() {
            note("note: an emulated board forgets this on exit");
        } else if !board.hello().has_flash {
            note("note: this board stores in RAM, so it forgets this when it loses power");
        }
        Ok(board)
    }
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Show the board, its model, its settings and how it is doing
    #[command(after_help = "\
Examples:
  tinycast board info
  tinycast board info --port /dev/ttyACM0 --json")]
    Info,
    Set(set::Args),
    Log(log::Args),
    Flash(flash::Args),
    /// Send a model, which the board stores and runs from now on
    #[command(after_help = "\
Examples:
  tinycast board push greenhouse.tcm")]
    Push {
        /// A model that `train` saved
        #[arg(value_name = "MODEL.tcm")]
        model: PathBuf,
    },
    Verify(Box<Verify>),
    /// Drop the pushed model and all that was learned. The settings and the log stay
    #[command(after_help = "\
Examples:
  tinycast board clear")]
    Clear,
    /// Save what the model has learned, and restart the board
    #[command(after_help = "\
Examples:
  tinycast board restart")]
    Restart,
}

/// Check that the board's forecasts are this computer's, bit for bit. It keeps nothing of them
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tinycast board verify greenhouse.tcm log.csv
  tinycast board verify greenhouse.tcm log.csv --emulate tinycast-microbit-v1.elf")]
struct Verify {
    /// A model that `train` saved
    #[arg(value_name = "MODEL.tcm")]
    model: PathBuf,
    /// The readings to feed it
    file: PathBuf,
    #[command(flatten)]
    input: input::Args,
}

pub fn run(Args { command, connection, json }: Args) -> Result<()> {
    let connect = || Board::connect(&connection.target());
    let mut board = match command {
        Command::Info => connect()?,
        Command::Set(args) => {
            let mut board = connection.connect_to_store()?;
            board.set(&args.changes())?;
            board
        }
        Command::Push { model } => push(&ModelFile::load(&model)?, &connection)?,
        Command::Clear => {
            let mut board = connect()?;
            board.clear()?;
            board
        }
        Command::Restart => {
            let mut board = connect()?;
            board.restart()?;
            board
        }
        Command::Log(args) => return log::run(&args, &connection, json),
        Command::Verify(args) => return verify(&args, &connection, json),
        Command::Flash(args) => return flash::run(&args, &connection, json),
    };
    info::print(&mut board, json)
}

fn push(file: &ModelFile, connection: &Connection) -> Result<Board> {
    let mut board = connection.connect_to_store()?;
    let bar = progress("bytes", file.bytes().len());
    board.push(file, |sent| bar.set_position(sent as u64))?;
    drop(bar);
    let period = board.settings()?.period();
    let every = Span::Duration(period);
    match file.model().step() {
        Step::Row => note(format_args!(
            "note: the model was trained on rows with no times, and takes a step each {every}; \
             if they had another rate, give it with tinycast board set --period"
        )),
        step @ Step::Duration { micros } if micros > period => note(format_args!(
            "note: the board reads each {every}, and gives the model the mean of each {}",
            describe_step(step)
        )),
        _ => {}
    }
    Ok(board)
}

fn verify(args: &Verify, connection: &Connection, json: bool) -> Result<()> {
    let file = ModelFile::load(&args.model)?;
    let saved = [Candidate::Saved(file.clone())];
    let series = fitting::Args::default().load(&args.input, &args.file, &saved)?;
    let mut board = Board::connect(&connection.target())?;
    let bar = progress("samples", series.len());
    let verdict = board.verify(&file, &series, |fed| bar.set_position(fed as u64))?;
    drop(bar);
    let figures = json!({
        "forecasts": verdict.forecasts,
        "mismatches": verdict.mismatches,
        "lost_frames": board.lost_frames(),
        "slowest_step_micros": verdict.slowest_micros,
        "spare_stack": board.status()?.spare_stack,
    });
    print(figures, json)?;
    let Some(Mismatch { sample, point }) = verdict.first else { return Ok(()) };
    let what = point.map_or("in their alarms".into(), |(ahead, theirs, ours)| {
        format!("{ahead} ahead, with {theirs:?} against {ours:?}")
    });
    bail!(
        "the board and this computer first differ after {}, {what}; flash the firmware of this release",
        series.timeline.stamp(sample)
    )
}

fn print(figures: serde_json::Value, json: bool) -> Result<()> {
    Ok(if json { print_json(&figures) } else { Table::new([figures]).print(&[]) }?)
}

/// It shows only on a terminal, and leaves no trace.
fn progress(unit: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos} of {len} {msg}");
    let bar = ProgressBar::new(length as u64).with_message(unit);
    bar.with_style(style.expect("the template is valid")).with_finish(ProgressFinish::AndClear)
}
