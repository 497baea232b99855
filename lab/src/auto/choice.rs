//! Picks among `auto`'s trials, and says why.

use super::trial::{Trial, admit};
use crate::cycles::Cycles;
use crate::fit::{self, Fitted, Training};
use crate::{Result, ensemble};

/// A more complex model has to leave less than this share of a simpler one's error.
const TIE: f64 = 0.997;
/// A gain that leaves more than this share of the error is slight.
const SLIGHT: f64 = 0.98;
/// What a blend may cost for 24 steps: 20 ms on a micro:bit v1.
const BLEND_CYCLES: Cycles = Cycles { m0: 320_000.0, m4: 40_000.0 };

/// The best of `trials`, whose first is naive, alone or blended with one of the others.
pub fn choose(trials: &[Trial], training: &Training) -> Result<Fitted> {
    let naive = &trials[0];
    // A slight gain over naive may be luck: on a random walk, some candidate always has one.
    let is_useful = |it: &&Trial| it.mae() < SLIGHT * naive.mae() || it.clearly_beats(naive);
    let better =
        |best, trial| if Trial::mae(trial) < TIE * Trial::mae(best) { trial } else { best };
    let best = trials.iter().filter(is_useful).fold(naive, better);

    let (mut chosen, mut mae, mut to_beat) = (best.fitted.clone(), best.mae(), TIE * best.mae());
    let partners = trials.iter().filter(|_| !std::ptr::eq(best, naive));
    for (partner, share) in partners.flat_map(|partner| [(partner, 0.25), (partner, 0.5)]) {
        let blended = best.blend(partner, share);
        if blended < to_beat {
            let blend = blend(&best.fitted, &partner.fitted, share);
            if is_affordable(training, &blend) {
                (chosen, mae, to_beat) = (blend, blended, blended);
            }
        }
    }
    if std::ptr::eq(best, naive) {
        // `--model naive` repeats even an outlier, and the default model must not.
        chosen.sections = vec![crate::baseline::filtered_persistence()];
    }
    chosen.notes = explain(&chosen, mae, trials, training)?;
    Ok(chosen)
}

/// The lowest MAE of the flat forecasts among `trials`, or infinity if there is none.
pub fn find_flat_mae<'a>(trials: impl Iterator<Item = &'a Trial>) -> f64 {
    trials.filter(|trial| trial.is_flat()).map(Trial::mae).fold(f64::INFINITY, f64::min)
}

fn blend(first: &Fitted, second: &Fitted, share: f32) -> Fitted {
    let weights = [1.0 - share, share];
    let spec = format!("{} {} + {share} {}", weights[0], first.spec, second.spec);
    Fitted { spec, ..ensemble::joined(&[first.clone(), second.clone()], &weights) }
}

fn is_affordable(training: &Training, blend: &Fitted) -> bool {
    let allowance = (training.horizon as f64 / 24.0).max(1.0);
    let cycles = admit(training, blend).ok().and_then(|file| Cycles::of(&file.model()));
    cycles.is_some_and(|it| {
        it.m0 <= allowance * BLEND_CYCLES.m0 && it.m4 <= allowance * BLEND_CYCLES.m4
    })
}

fn explain(
    chosen: &Fitted,
    mae: f64,
    trials: &[Trial],
    training: &Training,
) -> Result<Vec<String>> {
    let naive = trials[0].mae();
    let seasons = match training.seasons() {
        [] => "no season".into(),
        [period] => format!("a season of {period} steps"),
        periods => {
            format!("seasons of {} steps", crate::text::list(periods.iter().map(usize::to_string)))
        }
    };
    let mut notes = vec![format!("found {seasons}, and chose {}", chosen.spec)];
    if naive > 0.0 {
        let mut ranked: Vec<_> =
            trials[1..].iter().map(|trial| (trial.mae() / naive, &trial.fitted.spec)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let ranked: Vec<_> =
            ranked.iter().take(3).map(|(ratio, spec)| format!("{spec} {ratio:.3}")).collect();
        notes.push(format!(
            "in validation its error was {:.3} of naive's (the best alone: {})",
            mae / naive,
            ranked.join(", ")
        ));
    }

    let file = admit(training, chosen)?;
    let (flash, ram) = (file.bytes().len() + fit::overhead(training), file.model().ram_bytes());
    let cycles = Cycles::of(&file.model()).map(|Cycles { m0, m4 }| {
        format!(
            ", and an estimated {:.0}k cycles a step on Cortex-M0, {:.0}k on M4F",
            m0 / 1e3,
            m4 / 1e3
        )
    });
    notes.push(format!(
        "it takes up to {flash} bytes of flash, {ram} of RAM{}",
        cycles.unwrap_or_default()
    ));

    let flat = find_flat_mae(trials.iter());
    if naive.is_nan() || trials.len() == 1 {
        notes.push("warning: there are too few readings to judge a model by".into());
    } else if naive > 0.0 && mae > SLIGHT * flat {
        let what = if flat < SLIGHT * naive { "its average" } else { "the latest value" };
        notes.push(format!(
            "warning: this series can hardly be predicted; nothing does much better than {what}"
        ));
    }
    Ok(notes)
}
