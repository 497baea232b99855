//! `watch --board`.

use super::Args;
use crate::dashboard::feed::{Board, Channel, Desk, Feed, Plan, Replay};
use anyhow::{Result, bail, ensure};
use tinycast_core::Step;
use tinycast_lab::backtest::Candidate;
use tinycast_lab::board::{self, Changes, Target, Watch};
use tinycast_lab::file::ModelFile;
use tinycast_lab::fit::{default_horizon, fit, without_data};
use tinycast_lab::live::{History, Inputs, Live};
use tinycast_lab::replay::Intervals;
use tinycast_lab::series::{Series, Span};
use tinycast_lab::stream::Recorder;

impl Args {
    pub(super) fn connect(&self, mut plan: Plan) -> Result<(Desk, Feed)> {
        ensure!(plan.models.len() <= 1, "a board runs one model; give --model once");
        let level = plan.settings.intervals.level;
        ensure!(
            level == Intervals::default().level,
            "a board's intervals are at 95%; leave out --level"
        );
        ensure!(
            self.file.is_some() || self.shock.is_none(),
            "--shock needs a file to feed to the board"
        );
        ensure!(
            self.file.is_none() || self.record.is_none(),
            "--record is for the board's own sensor; leave out the file"
        );
        let loaded = self.file.as_deref().map(|path| self.load(path, &plan)).transpose()?;
        let (series, inputs) = loaded.unzip();
        let inputs = inputs.unwrap_or_default();
        let start = series.as_ref().map(|series| self.hold_out(series, &mut plan)).transpose()?;
        let model = plan
            .models
            .first()
            .map(|(_, model)| self.model_file(model, series.as_ref(), &inputs, &plan));
        let recorder = self.record.as_deref().map(Recorder::open).transpose()?;

        let changes = self.changes(series.as_ref())?;
        let target = Target::new(self.port.clone(), self.emulate.clone());
        let watch = Watch::start(
            target,
            board::Plan { changes, model: model.transpose()?, feed: series.clone() },
        )?;
        let is_emulated = self.emulate.is_some();
        let mut desk = Desk {
            source: if is_emulated { "emulated board" } else { "board" }.into(),
            ..Desk::default()
        };
        if !is_emulated && (self.above.or(self.below).is_some() || self.warn.is_some()) {
            desk.notes.push("the board keeps these limits; tinycast board set changes them".into());
        }
        let pace = series
            .as_ref()
            .zip(start)
            .map(|(series, start)| Replay::new(start, series.len(), self.speed));
        if let Some(series) = series {
            let live = Live::new(History::file(series.into()), &[], plan.settings)?;
            (desk.channels, desk.main) = (vec![Channel { live, table: None }], Some(0));
        }
        Ok((desk, Feed::Board(Board::new(watch, pace, plan.settings, recorder).into())))
    }

    fn model_file(
        &self,
        model: &Candidate,
        series: Option<&Series>,
        inputs: &Inputs,
        plan: &Plan,
    ) -> Result<ModelFile> {
        match (model, series) {
            (Candidate::Saved(file), _) => Ok(file.clone()),
            (Candidate::Spec(spec), None) => {
                bail!(
                    "a board takes a saved model; make one with tinycast train FILE --model {spec} -o OUT.tcm"
                )
            }
            (Candidate::Spec(spec), Some(series)) => {
                self.fitting.with_options(series.step(), |options| {
                    let horizon = options.horizon.unwrap_or(default_horizon(&[]));
                    let end = series.len().min(9);
                    Ok(match without_data(spec, series, end, horizon, options.bounds) {
                        Some(file) => file?,
                        None => {
                            fit(series, plan.settings.fit_at, spec, &inputs.options(options))?.file
                        }
                    })
                })
            }
        }
    }

    fn changes(&self, series: Option<&Series>) -> Result<Changes> {
        let second = Step::Duration { micros: 1_000_000 };
        let seconds = |warn: Span| match (warn, series.and_then(|it| it.timeline.step_seconds())) {
            (Span::Steps(steps), Some(step)) => Ok((steps as f64 * step) as u32),
            (Span::Steps(_), None) => bail!("for a board, --warn is a time such as 1h"),
            _ => Ok(warn.steps(second)?.try_into().unwrap_or(u32::MAX)),
        };
        let limit = |limit: Option<f64>| limit.map(|limit| Some(limit as f32));
        let (above, below) = (limit(self.above), limit(self.below));
        Ok(Changes {
            above,
            below,
            warn_seconds: self.warn.map(seconds).transpose()?,
            ..Changes::default()
        })
    }
}
