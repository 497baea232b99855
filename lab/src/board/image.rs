//! Firmware images, and the micro:bit's drive that takes them.

use super::{Error, Result};
use crate::text::{list, printable};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

/// What comes before the board's name, in its image and its hello.
pub(super) const MARK: &str = "tinycast:";
/// Each board, and the QEMU machine that stands in for it.
const BOARDS: [(&str, Option<&str>); 3] = [
    ("microbit-v1", Some("microbit")),
    ("microbit-v2", None),
    ("stm32f405", Some("netduinoplus2")),
];
/// Far more than an image with its debugging information.
const MAX_BYTES: u64 = 64 << 20;

/// An ELF or Intel hex file of tinycast's firmware.
#[derive(Debug)]
pub struct Image {
    /// The file's name, for messages.
    name: String,
    file: Vec<u8>,
    is_elf: bool,
    board: &'static str,
    machine: Option<&'static str>,
}

impl Image {
    /// Reads an image, and finds which board it is for.
    pub fn load(path: &Path) -> Result<Self> {
        let mut file = Vec::new();
        File::open(path)
            .and_then(|opened| opened.take(MAX_BYTES).read_to_end(&mut file))
            .map_err(|cause| crate::Error::File { action: "read", path: path.into(), cause })?;
        let name = printable(&path.to_string_lossy());
        let is_elf = file.starts_with(b"\x7FELF");
        let contents = if is_elf { Some(file.clone()) } else { hex_contents(&file) };
        let contents = contents.ok_or_else(|| {
            Error::Image(format!(
                "{name} is no whole ELF or Intel hex file; build or copy it again"
            ))
        })?;
        let is_for =
            |board: &str| memchr::memmem::find(&contents, format!("{MARK}{board}").as_bytes());
        let found = BOARDS.into_iter().find(|(board, _)| is_for(board).is_some());
        let (board, machine) = found.ok_or_else(|| {
            let boards = list(BOARDS.map(|(board, _)| board));
            Error::Image(format!("{name} is not tinycast's firmware for any of {boards}"))
        })?;
        Ok(Self { name, file, is_elf, board, machine })
    }

    /// The board that it is for.
    pub fn board(&self) -> &'static str {
        self.board
    }

    /// Returns `drive`, or by default the one micro:bit's drive that is mounted. Fails unless that
    /// micro:bit can run this image.
    pub fn select_drive(&self, drive: Option<&Path>) -> Result<PathBuf> {
        let Self { name, board, .. } = self;
        if !board.starts_with("microbit") {
            return Err(Error::Image(format!(
                "{name} is for the {board}, which has no drive; flash its ELF file with probe-rs"
            )));
        } else if self.is_elf {
            return Err(Error::Image(format!("a micro:bit takes the .hex file, not {name}")));
        }
        let drive = drive.map_or_else(find_drive, |drive| Ok(drive.into()))?;
        let shown = printable(&drive.to_string_lossy());
        let found = version(&drive).ok_or_else(|| {
            Error::Image(format!(
                "{shown} has no DETAILS.TXT with a micro:bit's id; name its drive"
            ))
        })?;
        if found != *board {
            return Err(Error::Image(format!(
                "{name} is for the {board}, and {shown} is a {found}; flash tinycast-{found}.hex"
            )));
        }
        Ok(drive)
    }

    /// Copies it to a `drive` from [`select_drive`](Self::select_drive), which erases the board.
    pub fn flash(&self, drive: &Path) -> Result<()> {
        let path = drive.join("tinycast.hex");
        File::create(&path)
            .and_then(|mut copy| copy.write_all(&self.file).and_then(|()| copy.sync_all()))
            .map_err(|cause| crate::Error::File { action: "write", path, cause })?;
        Ok(())
    }

    pub(super) fn machine(&self) -> Result<&'static str> {
        let Self { name, board, .. } = self;
        match self.machine {
            Some(machine) if self.is_elf => Ok(machine),
            Some(_) => Err(Error::Image(format!("--emulate takes the .elf file, not {name}"))),
            None => Err(Error::Image(format!(
                "QEMU has no {board}; emulate tinycast-microbit-v1.elf or tinycast-stm32f405.elf"
            ))),
        }
    }
}

/// The data of a hex file, unless it is damaged or cut short.
fn hex_contents(file: &[u8]) -> Option<Vec<u8>> {
    let mut contents = Vec::new();
    for record in ihex::Reader::new(str::from_utf8(file).ok()?) {
        match record.ok()? {
            ihex::Record::Data { value, .. } => contents.extend(value),
            ihex::Record::EndOfFile => return Some(contents),
            _ => {}
        }
    }
    None
}

/// The id of the micro:bit that has this drive. It is also its USB serial number.
pub(super) fn read_unique_id(drive: &Path) -> Option<String> {
    let details = fs::read_to_string(drive.join("DETAILS.TXT")).ok()?;
    let id = details.lines().find_map(|line| line.strip_prefix("Unique ID:"))?;
    Some(id.trim().into())
}

/// The micro:bit whose drive this is, by the first four digits of its id.
fn version(drive: &Path) -> Option<&'static str> {
    match read_unique_id(drive)?.get(..4)?.parse().ok()? {
        9900 | 9901 => Some("microbit-v1"),
        9903..=9906 => Some("microbit-v2"),
        _ => None,
    }
}

fn find_drive() -> Result<PathBuf> {
    let user = std::env::var("USER").unwrap_or_default();
    let folders = ["/Volumes", "/media", &format!("/media/{user}"), &format!("/run/media/{user}")];
    let mounts = folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|it| it.path());
    let letters = ('D'..='Z').filter(|_| cfg!(windows)).map(|letter| format!("{letter}:\\").into());
    let drives: Vec<_> = mounts.chain(letters).filter(|drive| version(drive).is_some()).collect();
    match &drives[..] {
        [drive] => Ok(drive.clone()),
        [] => Err(Error::Image(
            "no micro:bit's drive is mounted; plug it in and open MICROBIT, or give --drive".into(),
        )),
        _ => Err(Error::Image(format!(
            "several micro:bits are plugged in; choose one of {} with --drive",
            list(drives.iter().map(|drive| drive.to_string_lossy()))
        ))),
    }
}
