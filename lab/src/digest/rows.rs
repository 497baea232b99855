//! A digest's inputs over the training part, as core computes them.

use crate::fit::Training;
use std::ops::Range;
use tinycast_core::digest::{Group, Past, Summary};
use tinycast_core::net::UNIT;

/// The most origins that are learned from. Neighbours say much the same, so more add little.
const MAX_ORIGINS: usize = 12_000;
/// Steps further back than this have no bearing on what comes next.
const MAX_STEPS: usize = 1_000_000;

/// One row for each origin and knot.
pub struct Rows {
    /// The inputs in a row.
    pub width: usize,
    /// What each of them tells.
    pub groups: Vec<Group>,
    pub knots: usize,
    /// The first step that each origin forecasts, in order.
    pub origins: Vec<usize>,
    /// What an output of one stands for, at each origin.
    pub units: Vec<f64>,
    /// Each knot's rows lie together, as the regressions read them.
    inputs: Vec<Vec<i16>>,
    /// In units. NaN for a gap, or a step past the end.
    targets: Vec<f32>,
}

impl Rows {
    pub fn new(training: &Training, summary: Summary, knots: &[usize]) -> Self {
        let (series, end, width) = (training.series, training.end(), summary.width());
        let start = training.start.max(end.saturating_sub(MAX_STEPS));
        let mut rows = Self {
            width,
            groups: summary.groups().iter().flat_map(|&(it, count)| vec![it; count]).collect(),
            knots: knots.len(),
            origins: Vec::new(),
            units: Vec::new(),
            inputs: vec![Vec::new(); knots.len()],
            targets: Vec::new(),
        };
        // Multiples of the golden ratio fall evenly, and in step with no season.
        let share = MAX_ORIGINS as f64 / (end - start) as f64;
        let is_chosen = |step: usize| (step as f64 * 0.618_033_988_749_895).fract() < share;

        let (mut state, mut inputs) = (vec![0; summary.state_words()], vec![0; width]);
        for step in start..end - 1 {
            let past = Past {
                history: &training.offsets[start..=step],
                is_gap: !training.observed[step] || series.values[step].is_nan(),
                time: series.timeline.local(step),
                step: series.step(),
                features: training.features.at(step),
            };
            summary.learn(&past, &mut state);
            if past.is_gap || !is_chosen(step) {
                continue;
            }
            let Some(origin) = summary.origin(&past, &state, &mut inputs) else { continue };
            rows.origins.push(step + 1);
            rows.units.push(origin.scaling.spread.into());
            for (&ahead, own) in knots.iter().zip(&mut rows.inputs) {
                origin.aim(ahead as u32, &mut inputs);
                own.extend(&inputs);
                let is_seen = training.observed.get(step + ahead) == Some(&true);
                let target = is_seen.then(|| origin.scaling.apply(training.offsets[step + ahead]));
                rows.targets.push(target.unwrap_or(f32::NAN));
            }
        }
        rows
    }

    /// The positions of the origins that lie in `steps`.
    pub fn within(&self, steps: Range<usize>) -> Range<usize> {
        let position = |step| self.origins.partition_point(|&origin| origin < step);
        position(steps.start)..position(steps.end).max(position(steps.start))
    }

    pub fn inputs(&self, origin: usize, knot: usize) -> impl Iterator<Item = f32> + Clone {
        let row = &self.inputs[knot][origin * self.width..][..self.width];
        row.iter().map(|&input| f32::from(input) / f32::from(UNIT))
    }

    pub fn target(&self, origin: usize, knot: usize) -> Option<f32> {
        Some(self.targets[origin * self.knots + knot]).filter(|target| target.is_finite())
    }
}
