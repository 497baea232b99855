//! One model's place in a live comparison: waiting for readings, training, or running.

use super::runner::Runner;
use super::training::Job;
use super::{Curve, History, Raised, Record, Settings};
use crate::backtest::Candidate;
use crate::file::ModelFile;
use crate::fit;
use crate::{Error, Result};
use tinycast_core::alarm::Alarm;

/// A model among those that are watched.
pub struct Entrant {
    /// What the user called it.
    pub name: String,
    /// Its forecasts and scores, once it runs.
    pub record: Option<Record>,
    /// Why its last fit failed.
    pub failure: Option<Error>,
    /// `None` for a model that runs elsewhere, on a board.
    pub(super) candidate: Option<Candidate>,
    pub(super) runner: Option<Runner>,
    /// The step at which it is to be fitted.
    pub(super) due: Option<usize>,
    pub(super) sizes: Option<(usize, usize)>,
    job: Option<Job>,
    curve: Curve,
}

impl Entrant {
    pub(super) fn new(name: String, candidate: Option<Candidate>) -> Self {
        let (record, failure, runner, due, sizes, job) = (None, None, None, None, None, None);
        Self { name, record, failure, candidate, runner, due, sizes, job, curve: Curve::default() }
    }

    /// Its file, once it runs here.
    pub fn file(&self) -> Option<&ModelFile> {
        self.runner.as_ref().map(Runner::file)
    }

    /// The bytes of its file, and of the RAM that it runs in.
    pub fn sizes(&self) -> Option<(usize, usize)> {
        self.sizes
    }

    /// The step at which it will be fitted, if it waits for one.
    pub fn due(&self) -> Option<usize> {
        self.due
    }

    /// Whether it is being fitted. An earlier fit of it may run meanwhile.
    pub fn is_training(&self) -> bool {
        self.job.is_some()
    }

    /// The losses of its current or last fit.
    pub fn curve(&self) -> Curve {
        self.job.as_ref().map_or_else(|| self.curve.clone(), Job::curve)
    }

    /// The limit that is passed or soon will be, and the steps until it is.
    pub fn crossing(&self) -> Option<(Alarm, u32)> {
        let record = self.record.as_ref()?;
        let mut alarms = record.alarms.iter().map(|raised| raised.alarm);
        let raised = || alarms.rfind(|alarm| matches!(alarm, Alarm::Above | Alarm::Below));
        let active = self.runner.as_ref().and_then(|runner| runner.forecaster().limit_alarm());
        active.or_else(raised).zip(record.crosses_in)
    }

    /// The alarm that a limit last raised, if that limit's alarm is still active.
    pub(super) fn get_limit_alarm(&self) -> Option<&Raised> {
        let active = self.runner.as_ref()?.forecaster().limit_alarm()?;
        self.record.as_ref()?.alarms.iter().rfind(|raised| raised.alarm == active)
    }

    /// Starts it afresh on all of `history`, unless it has to be fitted.
    pub(super) fn start(&mut self, history: &History, settings: &Settings) -> Result<()> {
        let file = match &self.candidate {
            Some(Candidate::Saved(file)) => file.clone(),
            Some(Candidate::Spec(spec)) => {
                let (series, first) = history.series();
                let horizon = settings.horizon(history.step()).unwrap_or(fit::default_horizon(&[]));
                let Some(file) = fit::without_data(
                    spec,
                    &series,
                    history.now() - first,
                    horizon,
                    settings.bounds,
                ) else {
                    let is_new =
                        self.runner.is_none() && self.job.is_none() && self.failure.is_none();
                    self.due = self.due.or(is_new.then_some(settings.fit_at));
                    return Ok(());
                };
                file?
            }
            None => return Ok(()),
        };
        self.due = None;
        self.run(file, 0, history, settings)
    }

    /// Starts to fit it to `history`.
    pub(super) fn train(&mut self, history: &History, settings: &Settings) {
        if let Some(Candidate::Spec(spec)) = &self.candidate {
            self.job = Some(Job::start(spec.clone(), history, settings));
            (self.due, self.failure) = (None, None);
        }
    }

    /// Runs the model of a fit that has ended, or with `wait` of any fit. True if there was one.
    pub(super) fn collect(&mut self, wait: bool, history: &History, settings: &Settings) -> bool {
        let Some(job) = self.job.take_if(|job| wait || job.is_finished()) else { return false };
        let (end, (trained, curve)) = (job.end, job.finish());
        self.curve = curve;
        self.failure =
            trained.and_then(|trained| self.run(trained.file, end, history, settings)).err();
        // A stream will bring more.
        if history.file.is_none() && matches!(self.failure, Some(Error::TooFewRows { .. })) {
            self.due = Some((2 * end).max(history.now() + 1));
        }
        true
    }

    fn run(
        &mut self,
        file: ModelFile,
        fitted: usize,
        history: &History,
        settings: &Settings,
    ) -> Result<()> {
        let (runner, record) = Runner::join(file, fitted, history, settings)?;
        let model = runner.forecaster().model();
        self.sizes = Some((model.bytes().len(), model.ram_bytes()));
        (self.runner, self.record) = (Some(runner), Some(record));
        Ok(())
    }
}
