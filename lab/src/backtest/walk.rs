//! Runs one model through the readings, and scores its forecasts.

use super::{Plan, Score};
use crate::Result;
use crate::file::memory_for;
use crate::fit::Training;
use crate::replay::{Estimate, Replay, align_angle, estimates, offset, spreads};
use crate::series::Series;
use std::ops::Range;
use tinycast_core::{Forecaster, Model};

/// One forecast step beside what happened.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    /// The first step of the forecast that it belongs to.
    pub origin: usize,
    /// The step forecast.
    pub step: usize,
    /// The reading, which is NaN for a gap.
    pub actual: f64,
    /// What the model said.
    pub estimate: Estimate,
    /// The value that the model computes offsets from, for [`Estimate::tidy`].
    pub model_origin: f32,
}

/// Runs `model` over `series`, and scores it at the origins of `plan`.
pub fn walk(
    series: &Series,
    model: Model,
    plan: &Plan,
    each: &mut dyn FnMut(Prediction),
) -> Result<Score> {
    let mut scores = [Score::default()];
    walk_on(&mut scores, series, model, plan, each)?;
    let [score] = scores;
    Ok(score)
}

/// As [`walk`], adding to each of `scores`.
pub(super) fn walk_on(
    scores: &mut [Score],
    series: &Series,
    model: Model,
    plan: &Plan,
    each: &mut dyn FnMut(Prediction),
) -> Result<()> {
    let model = model.with_horizon(plan.horizon)?;
    let replay = Replay::new(series, &model)?;
    let mut memory = memory_for(&model);
    let mut forecaster = Forecaster::new(model, &mut memory)?;
    forecaster.set_level(plan.intervals.level);
    let (mut next, mut alarms) = (plan.origins.start, 0);
    replay.run_to(&mut forecaster, next, 0);

    let mut latest = latest_reading(&replay, 0..next);
    let mut observe = |forecaster: &mut Forecaster, steps: Range<usize>| {
        alarms += steps.filter_map(|step| forecaster.observe(replay.sample(step)).alarm).count();
    };
    for origin in plan.origins() {
        observe(&mut forecaster, next..origin);
        (latest, next) = (latest_reading(&replay, next..origin).or(latest), origin);
        let Some(naive) = latest.map(|latest| as_seen(latest, &model)) else { continue };
        let mut spreads = plan.intervals.is_spread.then(|| spreads(&forecaster)).flatten();
        for (step, calibrated) in (origin..).zip(estimates(&forecaster)) {
            let spread = spreads.as_mut().and_then(Iterator::next);
            let estimate =
                Estimate { interval: spread.unwrap_or(calibrated.interval), ..calibrated };
            let actual = series.values[step];
            let (scored, naive) = align_readings(actual, estimate.value, naive, &model);
            for score in &mut *scores {
                score.push(scored, estimate, naive, plan.intervals.level);
                score.push_calibrated(scored, spread.and(calibrated.interval));
            }
            each(Prediction { origin, step, actual, estimate, model_origin: model.origin() });
        }
    }
    observe(&mut forecaster, next..plan.origins.end);
    scores.iter_mut().for_each(|score| score.alarms += alarms);
    Ok(())
}

/// The errors of `model` on the readings of `training`, at the origins of `plan`. It forecasts
/// nowhere else, so this is quicker than a [`walk`], and says nothing of intervals or alarms.
pub(crate) fn appraise(training: &Training, model: Model, plan: &Plan) -> Result<Score> {
    let mut score = Score::default();
    appraise_each(training, model, plan, &mut |step, forecast, naive| {
        let actual = if training.observed[step] { training.series.values[step] } else { f64::NAN };
        let (actual, naive) = align_readings(actual, forecast, naive, &model);
        score.errors.push(actual, forecast);
        score.naive.push(actual, naive);
    })?;
    Ok(score)
}

/// Gives `each` point that [`appraise`] scores: the step, the forecast, and the naive one.
pub(crate) fn appraise_each(
    training: &Training,
    model: Model,
    plan: &Plan,
    each: &mut dyn FnMut(usize, f64, f64),
) -> Result<()> {
    let model = model.with_horizon(plan.horizon)?;
    let replay = Replay::of_training(training, &model);
    let mut memory = memory_for(&model);
    let mut forecaster = Forecaster::new(model, &mut memory)?;
    let mut next = replay.oldest_needed(&model, plan.origins.start.saturating_sub(1));
    let mut latest = None;
    for origin in plan.origins() {
        (next..origin - 1).for_each(|step| forecaster.recall(replay.sample(step)));
        forecaster.observe(replay.sample(origin - 1));
        (latest, next) = (latest_reading(&replay, next..origin).or(latest), origin);
        let Some(naive) = latest.map(|latest| as_seen(latest, &model)) else { continue };
        for (step, estimate) in (origin..).zip(estimates(&forecaster)) {
            each(step, estimate.value, naive);
        }
    }
    Ok(())
}

fn latest_reading(replay: &Replay, steps: Range<usize>) -> Option<f64> {
    steps.map(|step| replay.reading(step)).rfind(|reading| !reading.is_nan())
}

/// `actual` and `naive` as they are scored against `forecast`: angles differ by at most 180°.
fn align_readings(actual: f64, forecast: f64, naive: f64, model: &Model) -> (f64, f64) {
    let is_angle = model.angle_range().is_some();
    let actual = align_angle(as_seen(actual, model), forecast, is_angle);
    (actual, align_angle(naive, actual, is_angle))
}

/// A reading as core rounds it, so that an exact forecast has no error.
fn as_seen(reading: f64, model: &Model) -> f64 {
    f64::from(model.origin()) + f64::from(offset(reading, model.origin()))
}
