//! Recognizes the numbers that loggers write for a missing reading, such as -9999.
//!
//! A well-known code is missing when it is far outside the range of the column's other values.
//! A file applies that rule with the range of the whole column, and a stream with the range so far.

use super::names;
use crate::text::excerpt;

/// Codes are compared as `f32`, since loggers print -999.9 as -999.900024 too.
#[rustfmt::skip]
const CODES: [f32; 52] = [
    -99.0, -99.9, -99.99, -127.0, -200.0, -999.0, -999.9, -999.99, -6999.0, -7777.0, -7999.0,
    -888.0, -8888.0, -9999.0, -9999.9, -9999.99, -99_999.0, -999_999.0,
    99.0, 99.9, 99.99, 999.0, 999.9, 999.99, 9999.0, 9999.9, 9999.99, 99_999.0, 99_999.9, 999_999.0,
    6999.0, 7999.0, 8888.0,
    // The limits of integer types, also in tenths and hundredths.
    255.0, 32_767.0, 3276.7, 327.67, -32_767.0, -32_768.0, -3276.8, -327.68, 65_535.0, 6553.5,
    655.35, i32::MAX as f32, i32::MIN as f32, u32::MAX as f32,
    // The fill value of netCDF, the overflow and NaN of SCPI, and the limits of `f32`.
    9.969_21e36, 9.9e37, 9.91e37, f32::MAX, f32::MIN,
];

/// Classifies the values of one column or channel.
#[derive(Clone, Debug)]
pub(crate) struct CodeFilter {
    /// The range of the values that are not in [`CODES`]. It is empty at first.
    min: f64,
    max: f64,
    /// When each of [`CODES`] occurred outside that range.
    occurrences: [Occurrences; CODES.len()],
    row_count: usize,
    /// Values from zero to this are valid however far they are from the others.
    full_scale: f64,
}

/// Words in a name or unit, and the largest valid value of that quantity.
const FULL_SCALES: [(&str, f64); 3] = [
    ("percent pct humidity hum rh cpu battery soc usage utilization", 100.0),
    ("brightness dimmer pwm duty", 255.0),
    ("visibility vis", 9999.0),
];

/// The runs of consecutive rows that hold one code.
#[derive(Clone, Copy, Debug, Default)]
struct Occurrences {
    count: usize,
    /// The rows of the latest run, and the distance of its start from the run before.
    run_start: usize,
    run_end: usize,
    period: usize,
    /// Whether long runs came at a regular period, as the state of a machine does.
    is_scheduled: bool,
}

impl Occurrences {
    fn add_row(&mut self, row: usize) {
        if self.count == 0 {
            self.run_start = row;
        } else if row > self.run_end {
            let (period, length) = (row - self.run_start, self.run_end - self.run_start);
            let is_regular = period >= 12 && 20 * period.abs_diff(self.period) <= period;
            self.is_scheduled |= is_regular && length >= (period / 10).max(3);
            (self.run_start, self.period) = (row, period);
        }
        (self.count, self.run_end) = (self.count + 1, row + 1);
    }
}

impl CodeFilter {
    pub fn new(name: &str, unit: Option<&str>) -> Self {
        let label = format!("{name} {}", unit.unwrap_or_default()).replace('%', " percent ");
        let known = FULL_SCALES.iter().rfind(|(words, _)| names::mentions(&label, words));
        Self {
            min: f64::INFINITY,
            max: -f64::INFINITY,
            occurrences: [Occurrences::default(); _],
            row_count: 0,
            full_scale: known.map_or(0.0, |&(_, full_scale)| full_scale),
        }
    }

    /// Replaces the codes in a whole column by NaN, and returns each code with its count.
    pub fn filter_column(mut self, values: &mut [f64]) -> Vec<(f32, usize)> {
        for &value in values.iter() {
            self.observe(value);
        }
        // No later value will show whether a constant 99 is a code, so it stays a value.
        let has_range = self.min <= self.max;
        let is_missing = |&index: &usize| {
            self.occurrences[index].count > 0
                && self.is_missing(index)
                && (has_range || !is_plausible_reading(CODES[index]))
        };
        let indices = (0..CODES.len()).filter(is_missing);
        let codes: Vec<_> =
            indices.map(|index| (CODES[index], self.occurrences[index].count)).collect();
        for &(code, _) in &codes {
            values
                .iter_mut()
                .filter(|value| **value as f32 == code)
                .for_each(|value| *value = f64::NAN);
        }
        codes
    }

    /// Whether a stream's next `value` is a code, given the values so far.
    pub fn check_reading(&mut self, value: f64) -> bool {
        self.observe(value).is_some_and(|index| self.is_missing(index))
    }

    /// Returns the index of `value` in [`CODES`] if it is outside the range. Any other value
    /// extends the range.
    #[inline]
    fn observe(&mut self, value: f64) -> Option<usize> {
        self.row_count += 1;
        if value.is_nan() || (self.min..=self.max).contains(&value) {
            return None;
        }
        let index = CODES.iter().position(|&code| code == value as f32);
        match index {
            Some(index) => self.occurrences[index].add_row(self.row_count),
            None => (self.min, self.max) = (self.min.min(value), self.max.max(value)),
        }
        index
    }

    fn is_missing(&self, index: usize) -> bool {
        let code = f64::from(CODES[index]);
        let Occurrences { count, is_scheduled, .. } = self.occurrences[index];
        if (0.0..=self.full_scale).contains(&code) || is_scheduled && (0.0..1000.0).contains(&code)
        {
            return false;
        } else if self.min > self.max || code < 0.0 && self.min >= 0.0 {
            return true;
        }
        let distance = (self.min - code).max(code - self.max);
        // Positive outliers are common in skewed series, so a positive code must be further away.
        let min_distance = (self.max - self.min) * if code < 0.0 { 0.5 } else { 1.0 };
        let is_far = distance > min_distance.max(code.abs() / 3.0);
        if !is_plausible_reading(CODES[index]) {
            return is_far;
        }
        // A signal of only 0 and 255 has two states, and a single 99 near 20 is an outlier.
        let magnitude = self.min.abs().max(self.max.abs());
        is_far && magnitude > 0.0 && count > 1
    }
}

/// Whether `code` is also an ordinary value of many sensors, and so needs more evidence.
fn is_plausible_reading(code: f32) -> bool {
    (0.0..=255.0).contains(&code)
}

/// The note that `code` is treated as missing in the column or channel `name`.
pub(crate) fn describe_code(name: &str, code: f32) -> String {
    let code = if code.abs() < 1e6 { code.to_string() } else { format!("{code:e}") };
    format!(
        "{}: {code} is treated as a missing-value code (--keep-missing-codes keeps it)",
        excerpt(name)
    )
}
