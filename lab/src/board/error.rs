//! What can go wrong with a board. Each message is one line that names the way out.

use crate::series::Span;
use tinycast_core::format::Tag;
use tinycast_core::link::Refusal;

/// The result of asking something of a board.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a board could not be reached, or did not do what it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No micro:bit is plugged in.
    #[error(
        "no micro:bit is plugged in; use a USB cable that carries data, name another board's port \
         with --port, or try without a board by --emulate ELF"
    )]
    NotFound,
    /// Several micro:bits are, on these ports.
    #[error("several micro:bits are plugged in; choose one of {0} with --port")]
    Several(String),
    /// The port would not open.
    #[error(transparent)]
    Port(#[from] crate::stream::Error),
    /// The port closed.
    #[error("lost the board on {0}; check its cable")]
    Unplugged(String),
    /// Nothing on the port speaks the link.
    #[error(
        "no answer from {0}; check the cable, and that the board has tinycast's firmware \
         (tinycast board flash)"
    )]
    Silent(String),
    /// QEMU did not start, or has ended.
    #[error("{0}")]
    Emulator(String),
    /// A firmware image is not right for what it was given to, or no drive would take it.
    #[error("{0}")]
    Image(String),
    /// The board said no.
    #[error("the board refuses: {}", explain(*.0))]
    Refused(Refusal),
    /// The model reads these drivers, and the board samples only its own sensor.
    #[error(
        "the model needs the drivers {0}, which the board's own sensor cannot supply; push a model \
         trained without them, or feed the board from this computer (tinycast board set --sensor computer)"
    )]
    MissingDrivers(String),
    /// A file or a model is at fault.
    #[error(transparent)]
    Lab(#[from] crate::Error),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// A refusal's cause and its way out.
pub fn explain(refusal: Refusal) -> String {
    const REFLASH: &str = "flash the firmware of this release";
    match refusal {
        Refusal::Unknown => format!("its firmware is too old for this; {REFLASH}"),
        Refusal::OutOfOrder => "it restarted part way through; try again".into(),
        Refusal::Worn => "its flash does not hold what is written; check its supply".into(),
        Refusal::Corrupt => "the model is corrupted; push it again".into(),
        Refusal::Format(version) => format!("it cannot read model format {version}; {REFLASH}"),
        Refusal::Lacks(tag) => {
            format!("the model has a {} section, which its firmware lacks; {REFLASH}", Tag(tag))
        }
        Refusal::Flash { needed, available } => format!(
            "the model takes {needed} bytes of flash, and it has {available}; \
             train with --flash {available}"
        ),
        Refusal::Ram { needed, available } => format!(
            "the model needs {needed} bytes of RAM, and it has {available}; \
             train with --ram {available}"
        ),
        Refusal::Step { micros, period } => format!(
            "the model's step of {} is no multiple of a period of {}; \
             choose a period that divides it (tinycast board set --period), or train with --every",
            Span::Duration(micros),
            Span::Duration(period)
        ),
        Refusal::CalendarStep => {
            "the model steps by months or weekdays, which its timer cannot; train with --every 1d"
                .into()
        }
        Refusal::Period => "the period must be from 100ms to 1d".into(),
        Refusal::LogInterval => "the log's interval must be from 1s to 1d".into(),
        Refusal::AnalogPin { pins } => {
            format!("its analog pins are adc0 to adc{}", pins.saturating_sub(1))
        }
        Refusal::Scale => "the scale must not be zero, and it and the offset must be finite".into(),
        Refusal::Limits => "limits must be finite, with --below under --above".into(),
    }
}
