//! Bytes to and from a board: through a serial port, or QEMU's pipes.

use super::image::read_unique_id;
use super::{Emulator, Error, Result};
use crate::text::{list, printable};
use serialport::{SerialPort, SerialPortType};
use std::io::ErrorKind::{Interrupted, TimedOut};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tinycast_core::link::{BAUD, MAX_FRAME};

/// The vendor and product of the USB chip on every micro:bit.
const MICROBIT: (u16, u16) = (0x0D28, 0x0204);

/// Where a board is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The one micro:bit that is plugged in.
    Usb,
    /// On this serial port.
    Port(String),
    /// Under QEMU, running this ELF file.
    Emulator(PathBuf),
}

impl Target {
    /// From the flags `--port` and `--emulate`.
    pub fn new(port: Option<String>, emulate: Option<PathBuf>) -> Self {
        emulate.map(Self::Emulator).or(port.map(Self::Port)).unwrap_or(Self::Usb)
    }

    /// The micro:bit that has this drive: the port with its serial number, or else [`Self::Usb`].
    pub fn from_drive(drive: &Path) -> Self {
        let id = read_unique_id(drive);
        let port =
            list_microbit_ports().find(|(_, serial_number)| id.is_some() && *serial_number == id);
        port.map_or(Self::Usb, |(name, _)| Self::Port(name))
    }

    pub(super) fn open(&self) -> Result<Wire> {
        let name = match self {
            Self::Usb => find_microbit()?,
            Self::Port(name) => name.clone(),
            Self::Emulator(elf) => return Emulator::start(elf).map(Wire::Emulator),
        };
        Ok(Wire::Serial { port: crate::stream::open_port(&name, BAUD)?, name: printable(&name) })
    }
}

/// The name and the USB serial number of each micro:bit's port.
fn list_microbit_ports() -> impl Iterator<Item = (String, Option<String>)> {
    let ports = serialport::available_ports().unwrap_or_default().into_iter();
    ports
        .filter_map(|port| match port.port_type {
            SerialPortType::UsbPort(usb) if (usb.vid, usb.pid) == MICROBIT => {
                Some((port.port_name, usb.serial_number))
            }
            _ => None,
        })
        // macOS lists each port twice, and this twin waits for a carrier.
        .filter(|(name, _)| !name.starts_with("/dev/tty."))
}

fn find_microbit() -> Result<String> {
    let mut names: Vec<_> = list_microbit_ports().map(|(name, _)| name).collect();
    match names.len() {
        0 | 1 => names.pop().ok_or(Error::NotFound),
        _ => Err(Error::Several(list(names))),
    }
}

pub(super) enum Wire {
    Serial { port: Box<dyn SerialPort>, name: String },
    Emulator(Emulator),
}

impl Wire {
    pub fn name(&self) -> String {
        match self {
            Self::Serial { name, .. } => name.clone(),
            Self::Emulator(_) => "the emulated board".into(),
        }
    }

    pub fn send(&mut self, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Serial { port, name } => match port.write_all(bytes) {
                // What a full port drops is repeated, like what noise spoils.
                Err(error) if error.kind() != TimedOut => Err(Error::Unplugged(name.clone())),
                _ => Ok(()),
            },
            Self::Emulator(emulator) => emulator.send(bytes),
        }
    }

    /// The bytes that have come, or none after `wait`.
    pub fn receive(&mut self, wait: Duration) -> Result<Vec<u8>> {
        match self {
            Self::Serial { port, name } => {
                let mut bytes = [0; MAX_FRAME];
                let timed = port.set_timeout(wait).map_err(std::io::Error::from);
                match timed.and_then(|()| port.read(&mut bytes)) {
                    Ok(count @ 1..) => Ok(bytes[..count].to_vec()),
                    Err(error) if matches!(error.kind(), TimedOut | Interrupted) => Ok(Vec::new()),
                    _ => Err(Error::Unplugged(name.clone())),
                }
            }
            Self::Emulator(emulator) => emulator.receive(wait),
        }
    }
}
