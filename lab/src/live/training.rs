//! Fitting a model on another thread, while readings keep coming.

use super::{History, Settings};
use crate::fit::{self, Options, Progress, Trained};
use crate::spec::Spec;
use crate::{Error, Result};
use std::any::Any;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

/// How a fit has gone so far.
#[derive(Clone, Debug, Default)]
pub struct Curve {
    /// The share of the work that is done, if it runs to its end.
    pub progress: f64,
    /// After each epoch, the loss on the readings being fitted, or NaN.
    pub training: Vec<f64>,
    /// After each epoch, the loss on the validation part, or NaN.
    pub validation: Vec<f64>,
}

/// The inputs that some [`Options`] name, kept for a later fit.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    drivers: Vec<String>,
    known: Vec<String>,
    holidays: Vec<i32>,
}

impl From<Options<'_>> for Inputs {
    fn from(Options { drivers, known, holidays, .. }: Options) -> Self {
        Self { drivers: drivers.into(), known: known.into(), holidays: holidays.into() }
    }
}

impl Inputs {
    /// `options` with these inputs.
    pub fn options<'a>(&'a self, options: &Options<'a>) -> Options<'a> {
        let Self { drivers, known, holidays } = self;
        Options { drivers, known, holidays, ..*options }
    }
}

/// A fit under way. Dropping it cancels the fit.
pub(super) struct Job {
    /// The first step that the model has not seen.
    pub end: usize,
    curve: Arc<Mutex<Curve>>,
    thread: JoinHandle<Result<Trained>>,
}

impl Job {
    pub fn start(spec: Spec, history: &History, settings: &Settings) -> Self {
        let ((series, first), end) = (history.series(), history.now());
        let (horizon, Settings { seed, flash, ram, bounds, .. }) =
            (settings.horizon(series.step()), *settings);
        let curve = Arc::new(Mutex::new(Curve::default()));
        let inputs = history.inputs.clone();
        let shared = Arc::downgrade(&curve);
        let thread = thread::spawn(move || {
            let progress = |progress: Progress| {
                let Some(curve) = shared.upgrade() else { return ControlFlow::Break(()) };
                let mut curve = curve.lock().unwrap_or_else(PoisonError::into_inner);
                curve.progress = progress.done as f64 / progress.total.max(1) as f64;
                if progress.training_loss.or(progress.validation_loss).is_some() {
                    curve.training.push(progress.training_loss.unwrap_or(f64::NAN));
                    curve.validation.push(progress.validation_loss.unwrap_or(f64::NAN));
                }
                ControlFlow::Continue(())
            };
            let options = Options {
                horizon,
                seed,
                flash,
                ram,
                is_desktop_only: true,
                bounds,
                progress: Some(&progress),
                ..Options::default()
            };
            fit::fit(&series, end - first, &spec, &inputs.options(&options))
        });
        Self { end, curve, thread }
    }

    pub fn curve(&self) -> Curve {
        self.curve.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the model.
    pub fn finish(self) -> (Result<Trained>, Curve) {
        let trained = self.thread.join().unwrap_or_else(|payload| Err(convert_panic(&*payload)));
        (trained, self.curve.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }
}

/// The payload of `panic!` is a `&str` for a literal, and a `String` for a formatted message.
fn convert_panic(payload: &(dyn Any + Send)) -> Error {
    let literal = payload.downcast_ref::<&str>().copied();
    let message = literal.or(payload.downcast_ref::<String>().map(String::as_str));
    Error::Panicked(message.unwrap_or("no message").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_reported_as_a_failure_with_its_message() {
        let threads = [
            thread::spawn(|| panic!("pivot 3 is zero")),
            thread::spawn(|| panic!("pivot {} is zero", std::hint::black_box(3))),
        ];
        for thread in threads {
            let (result, _) = Job { end: 0, curve: Arc::default(), thread }.finish();
            let message = result.unwrap_err().to_string();
            assert!(message.contains("internal error: pivot 3 is zero"), "{message}");
        }
    }
}
