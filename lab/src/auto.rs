//! `auto`: the best model that fits the budget, chosen by rolling validation on its own bytes.

mod choice;
mod trial;

use crate::fit::{Fitted, Options, Progress, Training};
use crate::spec::{Keys, Recipe, Spec};
use crate::{Error, Result};
use rayon::prelude::*;
use std::sync::{Arc, Mutex};
use trial::Trial;

/// The budget when none is given, in bytes.
const FLASH: usize = 16 << 10;
const RAM: usize = 4 << 10;

/// A model with less than this fraction of a flat forecast's error is worth a larger budget.
const BUDGET_GAIN: f64 = 0.7;

/// With fewer rounds of its season, a series shows no profile that can be trusted.
const FEW_ROUNDS: usize = 6;
/// With fewer, its profiles may do more harm than good.
const MANY_ROUNDS: usize = 60;
/// From this many readings, `digest` learns what `ar` would. It also follows the level, where `ar`
/// pulls every forecast back to the mean that it was fitted to.
const MANY_READINGS: usize = 1000;

#[derive(Debug)]
struct Auto;

pub(crate) fn recipe(_: &mut Keys) -> Result<Arc<dyn Recipe>> {
    Ok(Arc::new(Auto))
}

impl Recipe for Auto {
    fn fit(&self, training: &Training) -> Result<Fitted> {
        let specs = candidates(training);
        let state =
            Mutex::new(Progress { model: "auto", total: specs.len(), ..Progress::default() });
        let state = || state.lock().expect("no thread panics with the lock");
        let report = || training.report(*state());
        // Candidates run side by side, so the user sees how many are done, not their epochs.
        let progress = |_: Progress| report();
        let given = training.options;
        let get_default = |bytes| (!given.is_desktop_only).then_some(bytes);
        let (flash, ram) = (given.flash.or(get_default(FLASH)), given.ram.or(get_default(RAM)));
        let options = Options { flash, ram, progress: Some(&progress), ..*given };
        let budgeted = training.with_options(&options);
        // The search for seasons runs once, and not while other threads wait for it.
        budgeted.seasons();
        let folds = build_folds(budgeted)?;

        let trials = specs.par_iter().with_max_len(1).map(|spec| {
            let trial =
                if report().is_break() { Err(Error::Cancelled) } else { Trial::run(spec, &folds) };
            let (mut state, mae) = (state(), trial.as_ref().map(Trial::mae).ok());
            state.done += 1;
            state.validation_loss = state.validation_loss.into_iter().chain(mae).reduce(f64::min);
            trial
        });
        let results: Vec<Result<Trial>> = trials.collect();
        check_budget(&specs, &results, &folds)?;
        let mut results = results.into_iter();
        let naive = results.next().expect("naive is the first candidate")?;
        // The others drop out if the series is too short for them, or they too large for the budget.
        let trials: Vec<Trial> = [naive].into_iter().chain(results.flatten()).collect();
        choice::choose(&trials, &folds[0])
    }
}

/// Fails with the size of a candidate that is over the budget, if the budget leaves nothing better
/// than a flat forecast, and that candidate is far better.
fn check_budget(specs: &[Spec], results: &[Result<Trial>], folds: &[Training]) -> Result<()> {
    let trials = results.iter().flatten();
    let flat_mae = choice::find_flat_mae(trials.clone());
    if trials.map(Trial::mae).any(|mae| mae < BUDGET_GAIN * flat_mae) {
        return Ok(());
    }
    let options = Options { flash: None, ram: None, ..*folds[0].options };
    let unlimited: Vec<Training> = folds.iter().map(|fold| fold.with_options(&options)).collect();
    let is_oversized = |result: &Result<Trial>| matches!(result, Err(Error::TooLarge { .. }));
    let oversized = specs.iter().zip(results).filter(|(_, result)| is_oversized(result));
    let oversized = oversized.filter_map(|(spec, _)| Trial::run(spec, &unlimited).ok());
    match oversized.min_by(|left, right| left.mae().total_cmp(&right.mae())) {
        Some(best) if best.mae() < BUDGET_GAIN * flat_mae => {
            trial::admit(&folds[0], &best.fitted).map(drop)
        }
        _ => Ok(()),
    }
}

/// The models to try, simplest first.
fn candidates(training: &Training) -> Vec<Spec> {
    let readings = training.readings();
    // More lags than a day of hours would cost a chip with no FPU too much at each step.
    let ar = format!("ar:max_lags={},criterion=bic", (readings / 8).clamp(1, 26));
    let period = crate::digest::periods(training).first().copied();
    // A day alone leaves RAM for a long horizon, and a week adds nothing before it has come round.
    let online = format!("online:period={}", period.unwrap_or(1));
    let mut specs = vec!["naive", "seasonal", "mean"];
    specs.extend((readings < MANY_READINGS).then_some(ar.as_str()));
    let has_known = training.drivers.has_known() || !training.options.holidays.is_empty();
    // Over two seasons ahead, what is known of a step says more than the latest readings do.
    if !has_known || period.is_none_or(|period| training.horizon <= 2 * period) {
        specs.extend(["arima:p=1,d=1,q=1", &online, "online"]);
        // Validation does not show that a model with no season loses the phase in a long gap.
        let gap_count = training.observed.iter().rev().take_while(|&&is_target| !is_target).count();
        let needs_season = rounds(training) >= MANY_ROUNDS || gap_count > training.horizon / 4;
        specs.extend((!needs_season).then_some("digest:period=1,hidden=0"));
        specs.extend((rounds(training) >= FEW_ROUNDS).then_some("digest"));
    }
    if has_known {
        specs.extend(["ridge", "ridge:hidden=64"]);
    }
    specs.iter().map(|spec| spec.parse().expect("the candidates are valid specs")).collect()
}

/// How often its shortest season comes round. A series with none is never short of rounds.
fn rounds(training: &Training) -> usize {
    crate::digest::periods(training)
        .first()
        .map_or(usize::MAX, |period| training.readings() / period)
}

/// The training part, and shorter ones that each end where the one before starts to validate.
/// A short series needs more of them, as one validation part says little about it.
fn build_folds(training: Training) -> Result<Vec<Training>> {
    let count = match training.readings() {
        // The last few days may all be a weekend.
        _ if rounds(&training) < FEW_ROUNDS => 5,
        0..3_000 => 3,
        3_000..20_000 => 2,
        _ => 1,
    };
    let mut folds = vec![training];
    while let Some(last) =
        folds.last().filter(|last| folds.len() < count && last.validation - last.start >= 60)
    {
        let mut fold = last.until(last.validation)?;
        fold.is_trial = true;
        folds.push(fold);
    }
    Ok(folds)
}
