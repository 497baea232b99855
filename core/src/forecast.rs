//! What a forecaster says about the steps ahead.

use crate::float::add;
use crate::history::running::{greater, lesser};
use crate::interval::Widths;

/// The forecast for one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Point {
    /// The expected reading.
    pub value: f32,
    /// The low end of the prediction interval, once there is one.
    pub lower: Option<f32>,
    /// The high end.
    pub upper: Option<f32>,
}

/// A [`Point`] for each step of the horizon. It is empty until the first reading.
#[derive(Clone, Copy, Debug)]
pub struct Forecast<'a> {
    origin: f32,
    offsets: &'a [f32],
    widths: Option<Widths<'a>>,
    /// The lowest and the highest end of an interval, as offsets.
    offset_range: [f32; 2],
    /// The same with the origin added, and finite.
    range: [f32; 2],
}

impl<'a> Forecast<'a> {
    #[inline]
    pub(crate) fn new(
        origin: f32,
        offsets: &'a [f32],
        widths: Option<Widths<'a>>,
        offset_range: [f32; 2],
    ) -> Self {
        let [min, max] = offset_range;
        let range = [greater(origin + min, f32::MIN), lesser(origin + max, f32::MAX)];
        Self { origin, offsets, widths, offset_range, range }
    }

    /// The number of steps.
    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    /// Whether no reading has come yet.
    pub fn is_empty(&self) -> bool {
        self.offsets.is_empty()
    }

    /// The forecast `index + 1` steps ahead.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Point> {
        let offset = *self.offsets.get(index)?;
        let width = self.widths.and_then(|widths| widths.get(index));
        let [min, max] = self.range;
        Some(Point {
            value: self.at(offset),
            lower: width.map(|width| greater(self.at(add(offset, -width)), min)),
            upper: width.map(|width| lesser(self.at(add(offset, width)), max)),
        })
    }

    /// Each step in turn, the next one first.
    pub fn iter(&self) -> impl Iterator<Item = Point> + use<'a> {
        let forecast = *self;
        (0..self.len()).filter_map(move |index| forecast.get(index))
    }

    /// The same forecast less the model's [origin](crate::Model::origin), to add in more precision.
    pub fn offsets(self) -> Self {
        Self { origin: 0.0, range: self.offset_range, ..self }
    }

    fn at(&self, offset: f32) -> f32 {
        if self.origin.to_bits() == 0 { offset } else { self.origin + offset }
    }
}
