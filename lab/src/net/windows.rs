//! A series as a network's examples.

use super::design::Design;
use super::examples::{Examples, Loss};
use super::layer::Layer;
use super::train::predict;
use crate::backtest::{Plan, walk};
use crate::file::Section;
use crate::fit::{Quantizing, Training, assemble};
use crate::replay::align_angle;
use crate::{Error, Result};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use std::ops::Range;
use tinycast_core::Metrics;
use tinycast_core::net::{MAX_FEATURE, Scaling};

/// The most examples to learn from, and the most values in them. A longer series is sampled.
const MAX_EXAMPLES: usize = 1 << 16;
const MAX_VALUES: usize = 1 << 25;
/// The most examples that judge an epoch.
const MAX_VALIDATION: usize = 1 << 12;
/// The fewest examples to learn from.
const MIN_EXAMPLES: usize = 4;
/// About how many examples guide the quantizer, and how many origins measure its cost.
const SAMPLE: usize = 1000;

/// The examples before the validation part, and those in it.
pub fn split(training: &Training, design: &Design, loss: Loss) -> Result<(Examples, Examples)> {
    let first = training.start + design.window;
    if first + MIN_EXAMPLES > training.validation {
        let found = training.readings();
        let needed = ((design.window + MIN_EXAMPLES) * 5).div_ceil(4).max(found + 1);
        return Err(Error::TooFewRows { what: design.to_string(), needed, found });
    }
    let early = examples(training, design, loss, first..training.validation, MAX_EXAMPLES);
    let late =
        examples(training, design, loss, training.validation..training.end(), MAX_VALIDATION);
    Ok((early, late))
}

/// The examples of the validation part and of all before it.
pub fn all(training: &Training, design: &Design, loss: Loss) -> Examples {
    examples(training, design, loss, training.start + design.window..training.end(), MAX_EXAMPLES)
}

/// Examples whose targets are in `part`. Near its end, they have fewer than a whole horizon.
fn examples(
    training: &Training,
    design: &Design,
    loss: Loss,
    part: Range<usize>,
    most: usize,
) -> Examples {
    let (width, reach) = (design.network().inputs(), design.network().outputs());
    let is_target = |step: usize| step < part.end && training.observed[step];
    let mut origins: Vec<usize> =
        part.clone().filter(|&origin| (origin..origin + reach).any(is_target)).collect();
    let most = most.min(MAX_VALUES / (width + 4 * reach));
    if origins.len() > most {
        // At random, because even steps could fall in with a season.
        let mut random = ChaCha8Rng::seed_from_u64(training.seed);
        let mut kept = rand::seq::index::sample(&mut random, origins.len(), most).into_vec();
        kept.sort_unstable();
        origins = kept.into_iter().map(|at| origins[at]).collect();
    }

    let reading = |offset: f32| f64::from(training.origin) + f64::from(offset);
    let (mut examples, mut row) = (Examples::new(width, reach, loss), Vec::new());
    for origin in origins {
        row.clear();
        let Scaling { latest, spread } = push_inputs(training, design.window, origin, &mut row);
        let actuals = (origin..origin + reach)
            .map(|step| is_target(step).then(|| reading(training.offsets[step])));
        examples.push(&row, reading(latest), spread.into(), actuals);
    }
    examples
}

/// Appends what a network reads at `origin`.
fn push_inputs(
    training: &Training,
    window: usize,
    origin: usize,
    inputs: &mut Vec<f32>,
) -> Scaling {
    let window = &training.offsets[origin - window..origin];
    let scaling = Scaling::of(window);
    inputs.extend(window.iter().map(|&value| scaling.apply(value)));
    let features = training.features.at(origin - 1);
    inputs.extend(features.iter().map(|feature| feature.clamp(-MAX_FEATURE, MAX_FEATURE)));
    scaling
}

/// Rows of inputs from across `examples`, or one of zeros if there are none.
pub fn sample(examples: &Examples, width: usize) -> Vec<f32> {
    let rows = examples.inputs().chunks(width).step_by(stride(examples.len()));
    let mut sample: Vec<f32> = rows.flatten().copied().collect();
    sample.resize(sample.len().max(width), 0.0);
    sample
}

/// A step through `count` items that visits about [`SAMPLE`] of them, at every phase of the usual
/// seasons.
pub fn stride(count: usize) -> usize {
    (1.max(count / SAMPLE)..)
        .find(|step| [2, 3, 5, 7].iter().all(|factor| step % factor != 0))
        .unwrap_or(1)
}

/// Scores the float network and its `member` in the core on the same points of the validation part.
pub fn quantizing(
    training: &Training,
    design: &Design,
    layers: &[Layer],
    member: &Section,
) -> Result<Option<Quantizing>> {
    let (network, start, end) = (design.network(), training.validation, training.end());
    let horizon = network.outputs().min(training.horizon).min((end - start).div_ceil(2));
    let plan = Plan {
        origins: start..end,
        end,
        horizon,
        stride: stride(end - start),
        intervals: Default::default(),
    };
    let file = assemble(training, std::slice::from_ref(member))?;
    let (mut inputs, mut origins) = (Vec::new(), Vec::new());
    let score = walk(training.series, file.model(), &plan, &mut |prediction| {
        if prediction.step == prediction.origin {
            let scaling = push_inputs(training, design.window, prediction.origin, &mut inputs);
            origins.push((prediction.origin, scaling));
        }
    })?;

    let mut errors = Metrics::new();
    let outputs = predict(network, layers, &inputs);
    for (&(origin, scaling), outputs) in origins.iter().zip(outputs.chunks(network.outputs())) {
        for (&actual, &output) in
            training.series.values[origin..origin + horizon].iter().zip(outputs)
        {
            let forecast = f64::from(training.origin) + f64::from(scaling.restore(output));
            // Core applies the bounds and wraps angles, and that is not quantizing's doing.
            let forecast = training.domain.clamp_value(forecast);
            errors.push(actual, align_angle(forecast, actual, training.series.is_angle));
        }
    }
    let maes = errors.mae().zip(score.errors.mae());
    Ok(maes.map(|(float_mae, quantized_mae)| Quantizing { float_mae, quantized_mae }))
}
