//! A forecaster that reads a digest of a long past, kept as running figures in little RAM.
//!
//! For each step ahead, the inputs are a [`Summary`] of the past and what the seasons and the
//! calendar say of that step. One small hidden layer serves every step, and a linear head weighs
//! it and the inputs. A head serves a run of steps: it gives the forecast with the weights of the
//! run's first step and of its last, and those are interpolated.

mod calendar;
mod gauge;
mod origin;
mod profile;
mod summary;

pub use calendar::{Calendar, Cycle};
pub use origin::Origin;
pub use profile::Season;
pub use summary::{Group, Past, Shape, Summary};

use crate::float::{add, from_integer, mul};
use crate::kernel::Pair;
use crate::layout::{Arena, Reader};
use crate::member::{Input, Method, Needs};
use crate::net::{Head, Hidden};

/// The steps ahead for which the seasons are read at once, which is far quicker than one by one.
const BATCH: usize = 24;

/// The longest gap after which the network forecasts. It is trained on real readings only, and
/// diverges on a longer run of its own outputs.
const MAX_NETWORK_GAP: u32 = 3;

/// The section holds the summary; a word that says if there is a hidden layer, and that layer; the
/// number of runs and each one's length as a u16; and a head for each run.
pub(crate) struct Digest<'a> {
    summary: Summary<'a>,
    hidden: Option<Hidden<'a>>,
    runs: &'a [u16],
    heads: Reader<'a>,
}

impl Digest<'_> {
    /// The pairs of inputs and of hidden values.
    fn widths(&self) -> (usize, usize) {
        (self.summary.width().div_ceil(2), self.hidden.map_or(0, |hidden| hidden.layer.outputs()))
    }

    /// The pairs of inputs that differ from one step ahead to the next.
    fn aimed(&self) -> usize {
        self.summary.aimed().div_ceil(2)
    }
}

/// The int8 products for each step ahead, given the body of a digest's section.
pub fn products(body: &[u32]) -> Option<usize> {
    let digest = Digest::view(&mut Reader(body))?;
    let (inputs, width) = digest.widths();
    (4 * digest.aimed()).checked_mul(width)?.checked_add(2 * (inputs + width))
}

impl<'a> Method<'a> for Digest<'a> {
    fn view(body: &mut Reader<'a>) -> Option<Self> {
        let summary = Summary::take(body)?;
        let hidden = if body.count()? > 0 { Some(Hidden::view(body)?) } else { None };
        let runs = body.count()?;
        Some(Self {
            summary,
            hidden,
            runs: body.items(runs)?,
            heads: Reader(core::mem::take(&mut body.0)),
        })
    }

    fn is_sound(&self) -> bool {
        let ((inputs, width), mut heads) = (self.widths(), self.heads);
        let fits = |head: Head| head.layer.inputs() == inputs + width && head.layer.outputs() == 1;
        self.summary.is_sound()
            && self.hidden.is_none_or(|hidden| hidden.layer.inputs() <= inputs)
            && self.runs.len() <= u16::MAX.into()
            && self.runs.iter().all(|&run| run > 0 && Head::view(&mut heads).is_some_and(fits))
            && heads.0.is_empty()
    }

    fn needs(&self, _horizon: usize) -> Needs {
        let (inputs, width) = self.widths();
        let folded = self.hidden.map_or(0, |hidden| hidden.layer.folded_words(self.aimed()));
        Needs {
            window: self.summary.window(),
            features: self.summary.features(),
            reach: self.summary.reach(),
            state: self.summary.state_words(),
            scratch: (inputs + width + self.summary.seasons() * BATCH / 2).saturating_add(folded),
        }
    }

    fn has_profiles(&self) -> bool {
        self.summary.seasons() > 0
    }

    fn learn(&self, input: &Input, state: &mut [u32], _: &mut [u32]) -> Option<()> {
        self.summary.learn(&input.into(), state)
    }

    fn predict(
        &self,
        input: &Input,
        state: &[u32],
        scratch: &mut [u32],
        forecast: &mut [f32],
    ) -> Option<()> {
        let (inputs, width) = self.widths();
        let mut scratch = Arena(scratch);
        let values = scratch.items::<Pair>(inputs + width)?;
        let origin =
            self.summary.origin(&input.into(), state, Pair::flatten(values.get_mut(..inputs)?))?;
        if input.gap_count > MAX_NETWORK_GAP && self.has_profiles() {
            return origin.follow_profile(forecast);
        }
        let seasons = scratch.items::<[i16; BATCH]>(self.summary.seasons())?;
        let mut hidden = self.hidden;
        if let Some(Hidden { layer, .. }) = &mut hidden {
            *layer = layer.fold(self.aimed(), values, scratch.0)?;
        }

        let horizon = forecast.len();
        let (mut heads, mut steps) = (self.heads, forecast.iter_mut().enumerate());
        for &run in self.runs {
            let head = Head::view(&mut heads)?;
            let unit = origin.scaling.spread * head.gain;
            for (place, (step, value)) in (0..run).zip(&mut steps) {
                let (inputs, outputs) = values.split_at_mut_checked(inputs)?;
                let (ahead, at) = ((step as u32).wrapping_add(1), step % BATCH);
                if at == 0 {
                    origin.expect(ahead, horizon.saturating_sub(step).min(BATCH), seasons)?;
                }
                origin.aim_with(ahead, seasons, at, Pair::flatten(inputs))?;
                if let Some(hidden) = hidden {
                    hidden.apply(inputs, outputs)?;
                }
                let change = match place {
                    0 => from_integer(head.output::<false>(values)?),
                    _ if place == run - 1 => from_integer(head.output::<true>(values)?),
                    _ => between_ends(&head, values, f32::from(place) / f32::from(run - 1))?,
                };
                *value = add(origin.scaling.latest, mul(change, unit));
            }
        }
        steps.next().is_none().then_some(())
    }
}

fn between_ends(head: &Head, values: &[Pair], share: f32) -> Option<f32> {
    let mut sums = [0; 2];
    let mut ends = head.apply(values, &mut sums)?.map(from_integer);
    Some(lerp(ends.next()?, ends.next()?, share))
}

fn lerp(from: f32, to: f32, share: f32) -> f32 {
    add(from, mul(share, add(to, -from)))
}
