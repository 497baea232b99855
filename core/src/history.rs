//! The past as a model sees it: gaps filled, and one slice.

pub(crate) mod running;

use crate::layout::{Arena, copy};

/// Fills a gap with the last value. Before the first reading there is no value.
///
/// A reading that is NaN or infinite is a gap.
#[inline]
pub(crate) fn fill(reading: f32, history: &[f32]) -> Option<f32> {
    if reading.is_finite() { Some(reading) } else { history.last().copied() }
}

/// A window whose length comes from the model.
///
/// Where [`Window`](crate::Window) doubles its RAM, this has an eighth to spare, and moves back to
/// the start when that is used up: eight copies a reading on average.
pub(crate) struct History<'a> {
    window: usize,
    end: &'a mut u32,
    buffer: &'a mut [f32],
}

impl<'a> History<'a> {
    const fn capacity(window: usize) -> usize {
        window + window / 8 + 1
    }

    pub const fn words(window: usize) -> usize {
        1 + Self::capacity(window)
    }

    pub fn new(window: usize, state: &mut Arena<'a>) -> Option<Self> {
        Some(Self { window, end: state.item()?, buffer: state.items(Self::capacity(window))? })
    }

    pub fn push(&mut self, reading: f32) {
        let Some(value) = fill(reading, self.values()) else { return };
        let mut end = *self.end as usize;
        if end >= self.buffer.len() {
            slide(self.buffer, self.buffer.len().saturating_sub(self.window));
            end = self.window;
        }
        copy(self.buffer.get_mut(end..).unwrap_or_default(), [&value]);
        *self.end = end as u32 + 1;
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        let end = *self.end as usize;
        self.buffer.get_mut(end.saturating_sub(self.window)..end).unwrap_or_default()
    }

    pub fn clear(&mut self) {
        *self.end = 0;
    }

    /// Subtracts `amount` from every value, unless that would overflow.
    pub fn lower(&mut self, amount: f32) {
        for value in self.buffer.iter_mut().filter(|value| (**value - amount).is_finite()) {
            *value -= amount;
        }
    }

    /// Oldest first. Shorter than the window until that many readings have come.
    #[inline(always)]
    pub fn values(&self) -> &[f32] {
        let end = *self.end as usize;
        self.buffer.get(end.saturating_sub(self.window)..end).unwrap_or_default()
    }
}

/// Moves every value `by` places towards the start.
pub(crate) fn slide(values: &mut [f32], by: usize) {
    let cells = core::cell::Cell::from_mut(values).as_slice_of_cells();
    for (to, from) in cells.iter().zip(cells.get(by..).unwrap_or_default()) {
        to.set(from.get());
    }
}
