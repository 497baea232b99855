//! Where a stream's bytes come from, and getting that back when it goes away.

use std::fs::{self, File, Metadata};
use std::io::ErrorKind::{Interrupted, NotFound, PermissionDenied, TimedOut};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use serialport::SerialPort;

use super::Error;
use crate::text::{list, printable};

/// How long to wait for a quiet source before looking up.
const PATIENCE: Duration = Duration::from_millis(200);
/// A port that speaks this soon after it was opened was already speaking.
const ALREADY_SPEAKING: Duration = Duration::from_millis(20);

/// Something that sends lines of text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Standard input, until it ends.
    Stdin,
    /// A file from its start, and then whatever is added to it or replaces it.
    Follow(PathBuf),
    /// A serial port, which may be unplugged and plugged in again.
    Serial {
        /// Its device, such as `/dev/ttyACM0` or `COM3`.
        port: String,
        /// Its speed in bits a second.
        baud: u32,
    },
}

pub(super) enum Arrival {
    Bytes(usize),
    Silence,
    Connected { mid_line: bool },
    Lost(String),
    End,
}

enum Handle {
    Pipe(Box<dyn Read + Send>),
    File(File),
    Port(Box<dyn SerialPort>),
}

pub(super) struct Connection {
    source: Source,
    handle: Option<Handle>,
    announced: bool,
}

impl Connection {
    pub fn pipe(reader: impl Read + Send + 'static) -> Self {
        Self {
            source: Source::Stdin,
            handle: Some(Handle::Pipe(Box::new(reader))),
            announced: true,
        }
    }

    pub fn open(source: &Source) -> Result<Self, Error> {
        Ok(Self {
            source: source.clone(),
            handle: Some(source.open()?),
            announced: *source == Source::Stdin,
        })
    }

    pub fn receive(&mut self, buffer: &mut [u8]) -> Result<Arrival, Error> {
        let Some(handle) = &mut self.handle else {
            sleep(PATIENCE);
            (self.handle, self.announced) = (self.source.open().ok(), false);
            return Ok(Arrival::Silence);
        };
        if !std::mem::replace(&mut self.announced, true) {
            let mid_line = handle.is_already_speaking();
            return Ok(Arrival::Connected { mid_line });
        }
        let count = match handle {
            Handle::Pipe(pipe) => pipe.read(buffer),
            Handle::File(file) => file.read(buffer),
            Handle::Port(port) => port.read(buffer),
        };
        let reason = match (count, handle, &self.source) {
            (Ok(count @ 1..), ..) => return Ok(Arrival::Bytes(count)),
            (Err(error), ..) if matches!(error.kind(), TimedOut | Interrupted) => {
                return Ok(Arrival::Silence);
            }
            (Ok(_), Handle::Pipe(_), _) => return Ok(Arrival::End),
            (Ok(_), Handle::File(file), Source::Follow(path)) => match is_current(file, path) {
                Ok(true) => {
                    sleep(PATIENCE / 2);
                    return Ok(Arrival::Silence);
                }
                Ok(false) => "the file was replaced".into(),
                Err(error) => error.to_string(),
            },
            (Ok(_), ..) | (Err(_), Handle::Port(_), _) => "the port went away".into(),
            (Err(cause), ..) => return Err(self.source.read_error(cause)),
        };
        self.handle = None;
        Ok(Arrival::Lost(reason))
    }
}

impl Handle {
    fn is_already_speaking(&self) -> bool {
        let Self::Port(port) = self else { return false };
        sleep(ALREADY_SPEAKING);
        port.bytes_to_read().is_ok_and(|count| count > 0)
    }
}

impl Source {
    fn open(&self) -> Result<Handle, Error> {
        match self {
            Self::Stdin => Ok(Handle::Pipe(Box::new(io::stdin()))),
            Self::Follow(path) => {
                let file = File::open(path).map_err(|cause| self.read_error(cause))?;
                Ok(Handle::File(file))
            }
            Self::Serial { port, baud } => open_port(port, *baud).map(Handle::Port),
        }
    }

    fn read_error(&self, cause: io::Error) -> Error {
        let name = match self {
            Self::Follow(path) => printable(&path.to_string_lossy()),
            _ => "the input".into(),
        };
        Error::Read { name, cause }
    }
}

/// Opens a serial port, whose reads time out after a moment.
pub(crate) fn open_port(port: &str, baud: u32) -> Result<Box<dyn SerialPort>, Error> {
    // Boards with native USB stay silent until DTR is raised.
    let opened = serialport::new(port, baud).dtr_on_open(true).timeout(PATIENCE).open();
    opened.map_err(|error| Error::Port {
        port: printable(port),
        advice: advice(&error),
        cause: error.description,
    })
}

fn advice(error: &serialport::Error) -> String {
    match error.kind() {
        serialport::ErrorKind::Io(PermissionDenied) => {
            "on Linux, join the port's group (dialout or uucp) and log in again".into()
        }
        serialport::ErrorKind::Io(NotFound) => {
            let ports = serialport::available_ports().unwrap_or_default();
            match &*list(ports.iter().map(|port| &port.port_name)) {
                "" => "plug the device in, or check the name".into(),
                ports => format!("the ports here are {ports}"),
            }
        }
        _ => "check that it is a serial port and that no serial monitor has it open".into(),
    }
}

/// Whether `path` still names `file`, with all that has been read of it.
fn is_current(file: &mut File, path: &Path) -> io::Result<bool> {
    let named = fs::metadata(path)?;
    let is_whole = !named.is_file() || named.len() >= file.stream_position()?;
    Ok(is_whole && identity(&named) == identity(&file.metadata()?))
}

#[cfg(unix)]
fn identity(file: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(file)
}

#[cfg(not(unix))]
fn identity(file: &Metadata) -> Option<std::time::SystemTime> {
    file.created().ok()
}
