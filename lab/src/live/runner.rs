//! A forecaster that owns its model and its memory.

use super::{History, Record, Settings};
use crate::file::{ModelFile, memory_for};
use crate::replay::{Replay, estimates, find_clock_changes, offset};
use crate::series::Series;
use crate::{Error, Result};
use self_cell::{MutBorrow, self_cell};
use std::sync::Arc;
use tinycast_core::alarm::Limits;
use tinycast_core::{ClockChange, Forecaster, LocalTime, Outcome, Sample};

/// How far back a model that joins late starts. More would hold up the stream.
const CATCH_UP: usize = 20_000;

struct Owned {
    file: ModelFile,
    memory: MutBorrow<Vec<u32>>,
    series: Option<Arc<Series>>,
}

struct Running<'a> {
    forecaster: Forecaster<'a>,
    /// A file gives its own samples, with whatever else the model reads from it.
    replay: Option<Replay<'a>>,
    /// A stream's daylight-saving changes, and the last step whose horizon they cover.
    clock_changes: (Vec<ClockChange>, usize),
}

self_cell! {
    pub(super) struct Runner {
        owner: Owned,
        #[covariant]
        dependent: Running,
    }
}

impl Runner {
    /// Starts a model that has seen the steps before `fitted`, and brings it up to date. Its
    /// record has only the steps from there on.
    pub fn join(
        file: ModelFile,
        fitted: usize,
        history: &History,
        settings: &Settings,
    ) -> Result<(Self, Record)> {
        let mut runner = Self::start(file, history, settings)?;
        let forecaster = &runner.borrow_dependent().forecaster;
        let (model, origin) = (forecaster.model(), runner.origin());
        let start = fitted.max(history.now().saturating_sub(CATCH_UP / 4));
        let memory = if model.learns() { CATCH_UP } else { forecaster.warm_up() };
        let oldest = start.saturating_sub(model.window() + memory);
        let warm = start.saturating_sub(forecaster.warm_up().min(CATCH_UP / 4));

        let latest = history.latest(start).map_or(f64::NAN, |(_, value)| as_seen(value, origin));
        let mut record = Record::new(start, settings.scored_from, latest, settings.intervals.level);
        record.is_angle = model.angle_range().is_some();
        runner.update_clock_changes(history, oldest);
        let mut steps = history.since(oldest).peekable();
        while let Some((step, reading, time)) = steps.next_if(|&(step, ..)| step < start) {
            runner.feed(step, reading, time, step >= warm);
        }
        record.expect(estimates(&runner.borrow_dependent().forecaster));
        for (step, reading, time) in steps {
            runner.observe(step, reading, time, &mut record);
        }
        Ok((runner, record))
    }

    fn start(file: ModelFile, history: &History, settings: &Settings) -> Result<Self> {
        let model = file.model();
        let step = history.step();
        let horizon = settings.horizon(step).unwrap_or(model.horizon());
        let memory = MutBorrow::new(memory_for(&model.with_horizon(horizon)?));
        let limit = |limit: Option<f64>| limit.map(|limit| offset(limit, model.origin()));
        let limits = Limits {
            above: limit(settings.above),
            below: limit(settings.below),
            warn: settings.warn(step),
        };
        Self::try_new(Owned { file, memory, series: history.file.clone() }, |owned| {
            let model = owned.file.model().with_horizon(horizon)?;
            crate::drivers::check_horizon(&model)?;
            let replay =
                owned.series.as_deref().map(|series| Replay::new(series, &model)).transpose()?;
            let mut forecaster = Forecaster::new(model, owned.memory.borrow_mut())?;
            forecaster.set_level(settings.intervals.level);
            forecaster.set_limit_offsets(limits);
            Ok::<_, Error>(Running { forecaster, replay, clock_changes: Default::default() })
        })
    }

    pub fn file(&self) -> &ModelFile {
        &self.borrow_owner().file
    }

    pub fn forecaster(&self) -> &Forecaster<'_> {
        &self.borrow_dependent().forecaster
    }

    pub fn origin(&self) -> f32 {
        self.forecaster().model().origin()
    }

    /// Finds a stream's clock changes from `step` on, unless those within its horizon are known.
    pub fn update_clock_changes(&mut self, history: &History, step: usize) {
        self.with_dependent_mut(|_, Running { forecaster, replay, clock_changes }| {
            if replay.is_none() && step >= clock_changes.1 {
                let horizon = forecaster.model().horizon();
                let last_step = history.now() + horizon;
                let steps = step.saturating_sub(1)..last_step + horizon;
                *clock_changes = (find_clock_changes(&history.timeline(), steps), last_step);
            }
        });
    }

    pub fn observe(
        &mut self,
        step: usize,
        reading: f64,
        time: Option<LocalTime>,
        record: &mut Record,
    ) {
        let Outcome { alarm, crosses_in, .. } = self.feed(step, reading, time, true);
        record.observe(as_seen(reading, self.origin()), alarm, crosses_in);
        record.expect(estimates(self.forecaster()));
    }

    fn feed(
        &mut self,
        step: usize,
        reading: f64,
        time: Option<LocalTime>,
        forecasts: bool,
    ) -> Outcome {
        let bare = Sample::offset(offset(reading, self.origin()));
        self.with_dependent_mut(|_, Running { forecaster, replay, clock_changes }| {
            let sample = match replay {
                Some(replay) => replay.sample(step),
                None => time
                    .map_or(bare, |time| bare.at(time))
                    .with_clock_changes(&clock_changes.0, step as u32),
            };
            if forecasts {
                return forecaster.observe(sample);
            }
            forecaster.recall(sample);
            Outcome::default()
        })
    }
}

/// A reading as core rounds it, so that an exact forecast has no error.
fn as_seen(reading: f64, origin: f32) -> f64 {
    let seen = f64::from(origin) + f64::from(offset(reading, origin));
    if seen.is_finite() { seen } else { f64::NAN }
}
