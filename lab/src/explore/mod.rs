//! What a series holds: its autocorrelation and its seasons. NaN is a gap throughout.

mod acf;
mod seasons;
mod spikes;

pub use acf::acf;
pub use seasons::{Season, seasons};
pub(crate) use seasons::{mean, moving_mean};
