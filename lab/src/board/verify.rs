//! Whether a board's forecasts are the desktop's, bit for bit.

use super::{Board, Result};
use crate::file::{ModelFile, memory_for};
use crate::replay::Replay;
use crate::series::Series;
use tinycast_core::link::{Alarms, Fed, PointBits, Request, digest};
use tinycast_core::{Forecaster, Point};

/// How a board and the desktop compared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    /// The samples after which either had a forecast.
    pub forecasts: usize,
    /// Those at which a value, a bound or the alarm differed.
    pub mismatches: usize,
    /// The first of them.
    pub first: Option<Mismatch>,
    /// The longest that a step took on the board.
    pub slowest_micros: u32,
}

/// A sample after which a board and the desktop differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    /// Its place in the series, from 0.
    pub sample: usize,
    /// The nearest step ahead that differs, with the board's point and the desktop's as offsets.
    /// `None` if they differ in their alarms.
    pub point: Option<(usize, Point, Point)>,
}

impl Board {
    /// Runs a model on a series, here and in a trial on the board. The board's own model, state,
    /// log and pin see nothing of it. `progress` is told the samples that have been fed.
    pub fn verify(
        &mut self,
        file: &ModelFile,
        series: &Series,
        mut progress: impl FnMut(usize),
    ) -> Result<Verdict> {
        let model = file.model();
        let replay = Replay::new(series, &model)?;
        let mut memory = memory_for(&model);
        let mut twin = Forecaster::new(model, &mut memory).map_err(crate::Error::from)?;
        let settings = self.settings()?.fed();
        twin.set_limits(settings.limits(settings.pace(model.step())?));
        self.try_out(file)?;

        let mut verdict = Verdict::default();
        let compared = (0..series.len()).try_for_each(|step| {
            let (fed, drivers) = Fed::split(&replay.sample(step), model.origin());
            let report = self.feed(fed, drivers)?;
            let outcome = twin.observe(fed.join(drivers));
            let ours: Vec<_> = PointBits::of(twin.forecast()).collect();
            verdict.forecasts += usize::from(report.points > 0 || !ours.is_empty());
            verdict.slowest_micros = verdict.slowest_micros.max(report.micros);
            let expected = (digest(ours.clone()), Alarms::from(outcome.alarm), outcome.crosses_in);
            if (report.digest, report.alarm, report.crosses_in) != expected {
                verdict.mismatches += 1;
                if verdict.first.is_none() {
                    let pairs = self.forecast(&report)?.into_iter().flatten().zip(ours);
                    let differs = pairs.zip(1..).find(|((theirs, ours), _)| theirs != ours);
                    let point = differs.map(|((a, b), ahead)| (ahead, a.point(), b.point()));
                    verdict.first = Some(Mismatch { sample: step, point });
                }
            }
            progress(step + 1);
            Ok(())
        });
        compared.and(self.tell(Request::Resume)).map(|()| verdict)
    }
}
