//! Why fitting or running a model failed. Each message is one line that names the way out.

use crate::file::MAX_BYTES;
use crate::text::printable;
use std::path::PathBuf;
use tinycast_core::format::MAX_RAM;

/// The result of fitting, loading or running a model.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model cannot be fitted, loaded or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// What was asked for makes no sense, or not for this series.
    #[error("{0}")]
    Request(String),
    /// The series is too short.
    #[error("too few rows: {what} needs at least {needed} readings, and there are {found}")]
    TooFewRows {
        /// The model or job.
        what: String,
        /// The readings that would do.
        needed: usize,
        /// The readings that it was given.
        found: usize,
    },
    /// The model would not fit its budget.
    #[error(
        "{what} needs {needed} bytes of {memory}, and the limit is {limit}; {}choose a smaller model",
        suggest_budget(memory, *needed)
    )]
    TooLarge {
        /// The model.
        what: String,
        /// `flash` or `RAM`.
        memory: &'static str,
        /// Its size in bytes.
        needed: usize,
        /// The budget in bytes.
        limit: usize,
    },
    /// The progress callback returned `Break`.
    #[error("cancelled")]
    Cancelled,
    /// A background fit panicked, with this message.
    #[error("training failed with an internal error: {}; choose another model", printable(.0))]
    Panicked(String),
    /// A file could not be read or written.
    #[error("cannot {action} {}: {cause}", printable(&path.to_string_lossy()))]
    File {
        /// `read` or `write`.
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A file holds no model that can run.
    #[error("{}: {cause}; copy or train it again", printable(&path.to_string_lossy()))]
    ModelFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: tinycast_core::Error,
    },
    /// Core refused a model.
    #[error(transparent)]
    Model(#[from] tinycast_core::Error),
}

/// The flag that allows `needed` bytes of `memory`, unless no budget can.
fn suggest_budget(memory: &str, needed: usize) -> String {
    match memory {
        "RAM" if needed <= MAX_RAM => format!("give --ram {needed}, or "),
        "flash" if needed <= MAX_BYTES => format!("give --flash {needed}, or "),
        _ => String::new(),
    }
}
