//! Measures a model's errors on validation readings, for the intervals that its file carries.

use tinycast_core::angle::wrap_difference;
use tinycast_core::format::Tag;
use tinycast_core::interval::{Calibration, Scale, tracked_steps};
use tinycast_core::{Forecaster, Model, Sample};

/// The most validation steps that are used: the latest. More would add time and nothing else.
const MOST_ORIGINS: usize = 5000;
/// The most steps that a regression forecasts. Unlike other models, it pays in full for each one.
const MOST_REGRESSED: usize = 30_000;
/// The fewest errors that measure a step ahead.
const FEWEST_ERRORS: usize = 8;

/// The body of a model's [`CALIBRATION`](tinycast_core::interval::CALIBRATION) section.
///
/// `model` was fitted to the first `fitted` of `samples`, and the rest are its validation part.
/// `None` if that is too short, and the model then calibrates as it runs.
pub fn calibrate(model: Model, samples: &[Sample], fitted: usize) -> Option<Vec<u32>> {
    let (scale, errors) = scaled_errors(model, samples, fitted)?;
    let mean =
        |errors: &[f32]| errors.iter().map(|&it| f64::from(it)).sum::<f64>() / errors.len() as f64;
    let measured = errors.iter().take_while(|errors| errors.len() >= FEWEST_ERRORS);
    let means: Vec<f32> =
        measured.map(|errors| mean(errors) as f32).take_while(|&it| it > 0.0).collect();
    if means.is_empty() {
        return None;
    }
    let pooled = errors.iter().zip(&means);
    let pooled = pooled.flat_map(|(errors, mean)| errors.iter().map(move |it| it / mean));
    let calibration = Calibration { scale, tails: tails(pooled.collect(), errors[0].len()) };

    let mut section = bytemuck::cast_slice(&[calibration]).to_vec();
    section.push(means.len() as u32);
    section.extend(means.iter().map(|mean| mean.to_bits()));
    Some(section)
}

/// The last scale, and for each tracked step, its absolute errors over the scale at their origins.
fn scaled_errors(
    model: Model,
    samples: &[Sample],
    fitted: usize,
) -> Option<(Scale, Vec<Vec<f32>>)> {
    let mut memory = vec![0; model.ram_bytes() / 4];
    let mut forecaster = Forecaster::new(model, &mut memory).ok()?;
    let first_origin = fitted.max(samples.len().saturating_sub(MOST_ORIGINS)).saturating_sub(1);
    // Errors just before the first origin give it a scale, but are not scored.
    let start = first_origin.saturating_sub(32).max(model.window().min(first_origin));
    samples.get(..start)?.iter().for_each(|&sample| forecaster.recall(sample));

    // Where origins are skipped, a copy that forecasts one step keeps the scale.
    let stride = stride(&model, samples.len() - first_origin);
    let mut spare = vec![0; model.ram_bytes() / 4];
    let mut copy =
        Forecaster::new(model.with_horizon(1).ok()?, &mut spare).ok().filter(|_| stride > 1);
    copy.iter_mut().for_each(|copy| samples[..start].iter().for_each(|&it| copy.recall(it)));

    let steps: Vec<usize> = tracked_steps(model.horizon()).collect();
    let mut errors = vec![Vec::new(); steps.len()];
    for (origin, &sample) in samples.iter().enumerate().skip(start) {
        if let Some(copy) = &mut copy {
            copy.observe(sample);
        }
        if origin % stride != 0 {
            forecaster.recall(sample);
            continue;
        }
        forecaster.observe(sample);
        let Some(scale) =
            copy.as_ref().unwrap_or(&forecaster).scale().get().filter(|_| origin >= first_origin)
        else {
            continue;
        };
        let forecast = forecaster.forecast().offsets();
        for (&step, errors) in steps.iter().zip(&mut errors) {
            let Some((actual, point)) = samples.get(origin + 1 + step).zip(forecast.get(step))
            else {
                break;
            };
            let error = actual.offset_from(model.origin()) - point.value;
            let size = model.angle_range().map_or(error, |_| wrap_difference(error)).abs() / scale;
            errors.extend(size.is_finite().then_some(size.min(1e4)));
        }
    }
    Some((copy.unwrap_or(forecaster).scale(), errors))
}

/// The steps from one origin to the next. It keeps out of step with days and weeks.
fn stride(model: &Model, origins: usize) -> usize {
    let regressed = model.section(Tag::RIDGE).map_or(0, |_| origins * model.horizon());
    let mut strides = regressed.div_ceil(MOST_REGRESSED).max(1)..;
    strides.find(|stride| [2, 3, 7].iter().all(|factor| stride % factor != 0)).unwrap_or(1)
}

/// The errors that 1/2, 1/4 and so on of them exceed. Where the `origins` are too few to show a
/// tail, it grows as an unknown model's does.
fn tails(mut errors: Vec<f32>, origins: usize) -> [f32; 10] {
    errors.sort_unstable_by(|left, right| right.total_cmp(left));
    let unknown = Calibration::UNKNOWN.tails;
    let mut growth = 1.0;
    std::array::from_fn(|index| {
        if origins >> (index + 1) >= 4 {
            // Errors that are mostly zero must not leave a tail that no correction can widen.
            growth = (errors[errors.len() >> (index + 1)] / unknown[index]).max(0.25);
        }
        growth * unknown[index]
    })
}
