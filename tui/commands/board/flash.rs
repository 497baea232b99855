//! `tinycast board flash`.

use super::log::download_rows;
use super::log_file::LogFile;
use super::{Connection, print, set};
use crate::note;
use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use std::path::{Path, PathBuf};
use tinycast_core::link::Source;
use tinycast_lab::board::image::Image;
use tinycast_lab::board::{Board, Target};
use tinycast_lab::output;

/// Copy the firmware to a micro:bit, after saving the log, model and settings that this erases
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  tinycast board flash tinycast-microbit-v2.hex")]
pub struct Args {
    /// The .hex file for this version of the micro:bit
    image: PathBuf,
    /// Where the micro:bit's drive is mounted [default: found]
    #[arg(long, value_name = "FOLDER")]
    drive: Option<PathBuf>,
    /// Do not first save the board's data to a new directory under the current one
    #[arg(long)]
    no_backup: bool,
}

pub fn run(args: &Args, connection: &Connection, json: bool) -> Result<()> {
    if connection.emulate.is_some() {
        bail!("flash copies to a drive, so it takes --drive and not --emulate");
    }
    let image = Image::load(&args.image)?;
    let drive = image.select_drive(args.drive.as_deref())?;
    let mut backup_directory = None;
    if !args.no_backup {
        let target =
            connection.port.clone().map_or_else(|| Target::from_drive(&drive), Target::Port);
        backup_directory = back_up_board(&target, &image, &drive)
            .context("the backup failed, so nothing was flashed (--no-backup skips it)")?;
    }
    image.flash(&drive)?;
    note("copied; when the yellow light stops flashing, try tinycast watch --board");
    let backup = backup_directory.as_deref().map(Path::to_string_lossy);
    print(json!({"board": image.board(), "drive": drive.to_string_lossy(), "backup": backup}), json)
}

/// Saves the board's log, model and settings, and returns their directory. `None` if no tinycast
/// firmware answers at `target`.
fn back_up_board(target: &Target, image: &Image, drive: &Path) -> Result<Option<PathBuf>> {
    let Some(mut board) = Board::probe(target)? else {
        note("note: no tinycast firmware answers on a serial port, so no backup is made");
        return Ok(None);
    };
    let (found, expected) = (&board.hello().board, image.board());
    ensure!(found == expected, "the port has a {found} and the drive a {expected}; correct --port");
    let current_directory = Path::new(".").canonicalize()?;
    ensure!(
        !current_directory.starts_with(drive.canonicalize()?),
        "the current directory is on the micro:bit's drive, which keeps no files; change to another"
    );

    let log_file = LogFile::from_rows(&download_rows(&mut board, false)?);
    let (model, model_source) = (board.file()?, board.running()?.source);
    let settings = set::format_flags(&board.settings()?);

    let prefix = jiff::ZonedDateTime::now().strftime("tinycast-backup-%Y%m%d-%H%M%S-").to_string();
    let directory = (tempfile::Builder::new().prefix(&prefix).tempdir_in(&current_directory))
        .context("cannot create a directory under the current one")?
        .keep();
    log_file.save(&directory.join("log.csv"))?;
    model.save(&directory.join("model.tcm"))?;
    output::replace(&directory.join("settings.txt"), |file| writeln!(file, "{settings}"))?;

    note(format_args!(
        "saved the board's log, model and settings in {}; to restore:",
        directory.display()
    ));
    note(format_args!("  tinycast board set {settings}"));
    if model_source != Source::Default {
        note(format_args!("  tinycast board push {}", directory.join("model.tcm").display()));
    }
    Ok(Some(directory))
}
