//! The real program, run as a user would run it.

mod awkward_series;
mod data_loss;
mod forecast_defaults;
mod input_defaults;
mod mistakes;
mod model_files;
mod patterns;
mod program;
mod reference;
mod saved_models;
#[cfg(unix)]
mod tutorials;
