//! The walk-forward backtest: fit on the past, then forecast the held-out part as it arrives.

mod candidate;
mod plan;
mod score;
mod walk;

pub use candidate::Candidate;
pub use plan::{Plan, Test};
pub use score::{Score, mase_scale};
pub use walk::{Prediction, walk};
pub(crate) use walk::{appraise, appraise_each};

use crate::file::ModelFile;
use crate::fit::Options;
use crate::ridge::Explanation;
use crate::series::Series;
use crate::{Error, Result};
use std::ops::Range;
use tinycast_core::Model;

/// How a candidate did.
#[derive(Clone, Debug)]
pub struct Report {
    /// Its errors on the held-out part.
    pub score: Score,
    /// The last model that was fitted.
    pub file: ModelFile,
    /// What that fit chose, and why.
    pub notes: Vec<String>,
    /// Each fit in turn, with its own errors.
    pub refits: Vec<(Refit, Score)>,
}

/// One of a candidate's fits.
#[derive(Clone, Debug)]
pub struct Refit {
    /// The steps that it was used to forecast.
    pub steps: Range<usize>,
    /// The number of readings that it was fitted to, unless it is a saved model that does not say.
    pub readings: Option<usize>,
    /// The model that it gave.
    pub spec: String,
    /// Its coefficients, if it is a regression.
    pub explanation: Option<Explanation>,
}

impl Refit {
    pub(crate) fn new(
        series: &Series,
        candidate: &Candidate,
        model: &Model,
        steps: Range<usize>,
    ) -> Self {
        let explanation = Explanation::of(model);
        let earlier =
            || series.values.iter().take(steps.start).filter(|value| !value.is_nan()).count();
        let readings = explanation.as_ref().map(|explanation| explanation.readings);
        let readings = readings.or_else(|| matches!(candidate, Candidate::Spec(_)).then(earlier));
        Self { steps, readings, spec: model.spec().unwrap_or_default().into(), explanation }
    }
}

/// Fits `candidate` to the steps before the first origin, and again every `refit` steps, and
/// scores it.
pub fn backtest(
    series: &Series,
    candidate: &Candidate,
    plan: &Plan,
    refit: Option<usize>,
    options: &Options,
    each: &mut dyn FnMut(Prediction),
) -> Result<Report> {
    backtest_parts(series, candidate, std::slice::from_ref(plan), refit, options, each)
}

/// As [`backtest`], with a fit for each of several held-out parts, which are in order.
pub fn backtest_parts(
    series: &Series,
    candidate: &Candidate,
    parts: &[Plan],
    refit: Option<usize>,
    options: &Options,
    each: &mut dyn FnMut(Prediction),
) -> Result<Report> {
    let refit = refit.filter(|_| matches!(candidate, Candidate::Spec(_))).unwrap_or(series.len());
    let plans: Vec<Plan> = parts.iter().flat_map(|part| part.split(refit)).collect();
    let horizon = |plan: &Plan| plan.origins.start..plan.origins.start + plan.horizon;
    let horizons: Vec<_> = plans.iter().map(horizon).collect();

    let (mut scores, mut refits, mut last) = (<[Score; 2]>::default(), Vec::new(), None);
    candidate.files(series, &horizons, options, |at, file, notes| {
        let (plan, model) = (&plans[at], file.model());
        crate::drivers::check_horizon(&model.with_horizon(plan.horizon)?)?;
        walk::walk_on(&mut scores, series, model, plan, each)?;
        let steps = plan.origins.start..plan.origins().last().unwrap_or(0) + plan.horizon;
        refits.push((Refit::new(series, candidate, &model, steps), std::mem::take(&mut scores[1])));
        last = Some((file.into_owned(), notes));
        Ok(())
    })?;
    let (file, notes) = last.ok_or_else(|| {
        let held_out = |part: &Plan| part.end.saturating_sub(part.origins.start);
        let held_out = parts.iter().map(held_out).max().unwrap_or(0);
        let horizon = parts.first().map_or(0, |part| part.horizon);
        Error::Request(format!(
            "the horizon of {horizon} steps is longer than the {held_out} held out; lower --horizon or raise --test"
        ))
    })?;
    let [score, _] = scores;
    Ok(Report { score, file, notes, refits })
}
