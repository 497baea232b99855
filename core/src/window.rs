//! The latest readings, always as one slice.

use crate::history::fill;
use core::ops::Deref;

/// What a [`Window`] holds: `f32`, or `i16` for a chip with no FPU.
pub trait Reading: Copy {
    /// What the unused part of a window holds.
    const ZERO: Self;

    /// The value to store next in `window`, if any.
    fn filled<const N: usize>(self, window: &Window<N, Self>) -> Option<Self>;
}

impl Reading for f32 {
    const ZERO: Self = 0.0;

    #[inline]
    fn filled<const N: usize>(self, window: &Window<N>) -> Option<Self> {
        // Apart, so that a reading does not pay for looking at the window.
        #[cold]
        #[inline(never)]
        fn gap<const N: usize>(window: &Window<N>) -> Option<f32> {
            fill(f32::NAN, window)
        }
        if self.is_finite() { Some(self) } else { gap(window) }
    }
}

impl Reading for i16 {
    const ZERO: Self = 0;

    #[inline]
    fn filled<const N: usize>(self, _: &Window<N, Self>) -> Option<Self> {
        Some(self)
    }
}

/// The last `N` readings, oldest first. It dereferences to a slice.
///
/// Each reading is stored twice, `N` apart, so that the window never wraps around.
///
/// ```
/// let mut window = tinycast_core::Window::<3>::new();
/// for reading in [1.0, 2.0, 3.0, f32::NAN] {
///     window.push(reading);
/// }
/// assert_eq!(*window, [2.0, 3.0, 3.0]);
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Window<const N: usize, T = f32> {
    /// Just after the latest reading, counted through both copies.
    end: usize,
    copies: [[T; N]; 2],
}

impl<const N: usize, T: Reading> Window<N, T> {
    /// An empty window.
    pub const fn new() -> Self {
        // As a constant it is cleared in place. Otherwise `-Copt-level=z` links `memcpy`, 0.9 KB.
        const { Self { end: 0, copies: [[T::ZERO; N]; 2] } }
    }

    /// Adds a reading, and drops the oldest if the window is full. NaN and infinity are gaps.
    #[inline]
    pub fn push(&mut self, reading: T) {
        let Some(value) = reading.filled(self) else { return };
        let at = if self.end < 2 * N { self.end } else { N };
        let slots = self.copies.as_flattened_mut();
        let Some(slot) = slots.get_mut(at) else { return };
        *slot = value;
        if let Some(slot) = at.checked_sub(N).and_then(|at| slots.get_mut(at)) {
            *slot = value;
        }
        self.end = at + 1;
    }

    /// Whether it holds `N` readings.
    pub const fn is_full(&self) -> bool {
        self.end >= N
    }
}

impl<const N: usize, T: Reading> Default for Window<N, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize, T> Deref for Window<N, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        let filled = self.copies.as_flattened().get(..self.end).unwrap_or_default();
        filled.last_chunk::<N>().map_or(filled, |full| full)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::vec::Vec;

    #[test]
    fn holds_the_latest_readings_in_order() {
        let readings: Vec<f32> = (0..20u8).map(f32::from).collect();
        let mut window = Window::<7>::new();
        for (i, &reading) in readings.iter().enumerate() {
            window.push(reading);
            assert_eq!(*window, readings[i.saturating_sub(6)..=i]);
            assert_eq!(window.is_full(), i >= 6);
        }
    }

    #[test]
    fn starts_at_the_first_real_reading() {
        let mut window = Window::<2>::new();
        window.push(f32::INFINITY);
        assert!(window.is_empty());
    }
}
