#![doc = include_str!("../README.md")]
#![no_std]
#![cfg_attr(
    not(test),
    deny(clippy::indexing_slicing, clippy::unwrap_used, clippy::expect_used, clippy::panic)
)]

#[cfg(target_endian = "big")]
compile_error!("model files are read in place, and they are little-endian");

#[cfg(test)]
extern crate std;

pub mod alarm;
pub mod angle;
mod ar;
#[cfg(feature = "arima")]
mod arima;
pub mod baseline;
pub mod built_with;
#[cfg(any(feature = "digest", feature = "online"))]
mod clock;
#[cfg(feature = "digest")]
pub mod digest;
mod dst;
mod error;
pub mod features;
mod float;
mod forecast;
mod forecaster;
pub mod format;
mod history;
pub mod interval;
mod join;
#[cfg(feature = "dense")]
pub mod kernel;
mod layout;
#[cfg(feature = "link")]
pub mod link;
mod member;
mod metrics;
mod model;
#[cfg(feature = "dense")]
pub mod net;
#[cfg(feature = "online")]
pub mod online;
pub mod outlier;
pub mod resample;
#[cfg(feature = "ridge")]
pub mod ridge;
mod sample;
pub mod self_test;
pub mod time;
mod window;

pub use ar::{Ar, ArI16};
pub use dst::ClockChange;
pub use error::Error;
pub use forecast::{Forecast, Point};
pub use forecaster::{Forecaster, Outcome, RestoreError, Spread};
pub use member::KINDS;
pub use metrics::Metrics;
pub use model::Model;
pub use sample::Sample;
pub use time::{LocalTime, Step};
pub use window::{Reading, Window};
