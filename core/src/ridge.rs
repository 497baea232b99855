//! A regression of each step on its own drivers and calendar: linear, or through a small network.
//!
//! What the regression misses at the latest step tends to last a while, so a share of it is carried
//! on: `forecast[k] = regression[k] + carry · decay^k · miss`, with `k` from zero.

use crate::features::{Drivers, Level, Moment, Terms};
use crate::history::running::within;
use crate::kernel::Pair;
use crate::layout::{Arena, Reader, words};
use crate::member::{Input, Method, Needs};
use crate::net::{Head, Hidden, MAX_FEATURE, UNIT};
use bytemuck::{Pod, Zeroable};

/// The numbers of a regression besides its weights.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    /// Added to the weighted features, or to the network's output.
    pub intercept: f32,
    /// The share of the latest miss that is added to the next step.
    pub carry: f32,
    /// What is left of that with each further step.
    pub decay: f32,
    /// The number of hidden layers. With none, it is linear.
    pub depth: u16,
    /// The pairs of outputs of the widest hidden layer.
    pub width: u16,
}

/// The section holds the drivers, the terms and the shape. Then comes an `f32` weight for each
/// feature, or the hidden layers and a head. The state is the drivers' levels.
#[derive(Debug)]
pub struct Ridge<'a> {
    drivers: Drivers<'a>,
    terms: Terms<'a>,
    shape: &'a Shape,
    weights: Reader<'a>,
}

impl<'a> Ridge<'a> {
    /// The terms in the body of a section.
    pub fn terms(body: &'a [u32]) -> Option<Terms<'a>> {
        Self::view(&mut Reader(body)).map(|ridge| ridge.terms)
    }

    fn check(&self) -> Option<bool> {
        let mut layers = self.weights;
        if self.shape.depth == 0 {
            return Some(layers.0.len() == self.terms.width());
        }
        let (mut width, mut is_sound) = (self.terms.width().div_ceil(2), true);
        for _ in 0..self.shape.depth {
            let layer = Hidden::view(&mut layers)?.layer;
            is_sound &= layer.inputs() == width && layer.outputs() <= self.shape.width.into();
            width = layer.outputs();
        }
        let head = Head::view(&mut layers)?.layer;
        Some(is_sound && head.inputs() == width && head.outputs() == 1 && layers.0.is_empty())
    }

    /// The words of each of the two buffers that a network's layers write to in turn.
    fn buffer(&self) -> usize {
        match self.shape.depth {
            0 => 0,
            _ => self.terms.width().div_ceil(2).max(self.shape.width.into()),
        }
    }

    #[inline]
    fn regress(&self, moment: &Moment, buffers: &mut [Pair]) -> Option<f32> {
        let mut layers = self.weights;
        if self.shape.depth == 0 {
            let (weights, mut sum) = (layers.items::<f32>(layers.0.len())?, 0.0);
            self.terms.each(moment, |at, value| sum += weights.get(at).unwrap_or(&0.0) * value);
            return Some(self.shape.intercept + sum);
        }
        let (mut from, mut to) = buffers.split_at_mut_checked(buffers.len() / 2)?;
        let inputs = Pair::flatten(from);
        inputs.fill(0);
        self.terms.each(moment, |at, value| {
            if let Some(input) = inputs.get_mut(at) {
                *input = (within(value, MAX_FEATURE) * f32::from(UNIT)) as i16;
            }
        });
        for _ in 0..self.shape.depth {
            Hidden::view(&mut layers)?.apply(from, to)?;
            (from, to) = (to, from);
        }
        let head = Head::view(&mut layers)?;
        let output = head.apply(from, &mut [0; 2])?.next()?;
        Some(self.shape.intercept + head.gain * output as f32)
    }
}

impl<'a> Method<'a> for Ridge<'a> {
    #[inline]
    fn view(body: &mut Reader<'a>) -> Option<Self> {
        Some(Self {
            drivers: Drivers::view(body)?,
            terms: Terms::view(body)?,
            shape: body.item()?,
            weights: Reader(core::mem::take(&mut body.0)),
        })
    }

    fn is_sound(&self) -> bool {
        self.terms.is_sound(&self.drivers) && self.check() == Some(true)
    }

    fn needs(&self, _horizon: usize) -> Needs {
        let state = words::<Level>(self.drivers.columns.len());
        Needs { state, scratch: state + 2 * self.buffer(), ..Needs::window(1) }
    }

    fn get_history_steps(&self) -> usize {
        self.drivers.get_history_steps()
    }

    fn learn(&self, input: &Input, state: &mut [u32], _: &mut [u32]) -> Option<()> {
        self.drivers.observe(Arena(state).items(self.drivers.columns.len())?, input.drivers);
        Some(())
    }

    fn predict(
        &self,
        input: &Input,
        state: &[u32],
        scratch: &mut [u32],
        forecast: &mut [f32],
    ) -> Option<()> {
        let mut scratch = Arena(scratch);
        let mut walk = self.drivers.start(input, &mut Reader(state), &mut scratch)?;
        let buffers = scratch.items(2 * self.buffer())?;
        let miss = input.history.last()? - self.regress(&walk.moment(), buffers)?;
        let mut carried = if input.is_gap() { 0.0 } else { self.shape.carry * miss };
        for value in forecast {
            walk.advance();
            *value = self.regress(&walk.moment(), buffers)? + carried;
            carried *= self.shape.decay;
        }
        Some(())
    }
}
