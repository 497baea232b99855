//! Forecasts stretch by stretch, each from a fit to the readings before it.

use super::{Change, Stretch};
use crate::Result;
use crate::backtest::{Candidate, Refit};
use crate::fit::Options;
use crate::replay::{Estimate, Intervals, Replay, ReplayForecast};
use crate::series::Series;

/// The forecast of one stretch.
#[derive(Clone, Debug)]
pub struct Outlook {
    /// The fit that it comes from.
    pub refit: Refit,
    /// What that fit chose, and why.
    pub notes: Vec<String>,
    /// An estimate for each of the stretch's steps.
    pub base: Vec<Estimate>,
    /// The same with the drivers changed, or nothing if there were no changes.
    pub scenario: Vec<Estimate>,
}

/// Forecasts each of `stretches`, as things are and with any `changes`.
pub fn foresee(
    series: &Series,
    candidate: &Candidate,
    stretches: &[Stretch],
    changes: &[Change],
    intervals: Intervals,
    options: &Options,
) -> Result<Vec<Outlook>> {
    let (horizons, mut outlooks): (Vec<_>, _) =
        (stretches.iter().map(Stretch::span).collect(), Vec::new());
    candidate.files(series, &horizons, options, |at, file, mut notes| {
        let Stretch { origin, ref steps } = stretches[at];
        let model = file.model().with_horizon(horizons[at].len())?;
        super::check_horizon(&model)?;
        let forecast = |replay: &Replay| -> Result<(Vec<Estimate>, Option<f64>)> {
            // A full replay for each of many stretches would take quadratic time.
            let ReplayForecast { estimates, pending_outlier } =
                replay.forecast(model, origin, intervals, stretches.len() == 1)?;
            Ok((steps.iter().map(|step| estimates[step - origin]).collect(), pending_outlier))
        };
        let replay = Replay::new(series, &model)?;
        let (base, pending_outlier) = forecast(&replay)?;
        notes.extend(pending_outlier.map(|reading| {
            format!("note: the last reading, {reading}, is an outlier; the forecast leaves it out until the next reading confirms it")
        }));
        let scenario = match changes {
            [] => Vec::new(),
            _ => forecast(&replay.changed(changes, origin)?)?.0,
        };
        let refit = Refit::new(series, candidate, &model, steps[0]..horizons[at].end);
        outlooks.push(Outlook { refit, notes, base, scenario });
        Ok(())
    })?;
    Ok(outlooks)
}
