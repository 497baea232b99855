//! The values that a series can take: its bounds, or that it is an angle.
//!
//! A bound is the user's, or is shown by the unit (a percentage, a concentration), or by the data:
//! readings that come within one typical change of zero again and again, and never cross it.

use crate::file::Section;
use crate::series::Series;
use crate::{Error, Result};
use tinycast_core::Step;
use tinycast_core::angle::AngleRange;
use tinycast_core::format::{self, AGGREGATES, Bounds, Tag};
use tinycast_core::resample::Aggregate;

/// Words in a column's name or unit. A signed quantity has no bound, whatever else the name says.
const SIGNED_WORDS: &str = "° °c °f ℃ ℉ degc degf celsius fahrenheit temp temperature temperatur \
    dew dewpoint change delta diff difference growth return net grid balance current anomaly offset error";
const PERCENTAGE_WORDS: &str = "% %rh percent percentage pct humidity rh soc";
const NONNEGATIVE_WORDS: &str = "ppm ppb µg/m³ µg/m3 μg/m³ μg/m3 ug/m3 mg/m3 mg/m³ w/m² w/m2 lux lx \
    km/h mph hz rpm count counts co2 pm1 pm2 pm25 pm10 rain rainfall precipitation irradiance \
    illuminance windspeed gust solar pv inverter w kw wh kwh consumption \
    speed battery weight kg volume litres liters bytes kb mb gb distance stock";
/// The largest reading of a percentage whose excess over 100 is only the sensor's error.
const MAX_PERCENTAGE_READING: f64 = 105.0;
/// The approaches to zero that show a bound. One that rests at exactly zero counts as half of them.
const MIN_APPROACH_COUNT: usize = 8;

/// The bounds that the user gives with `--min` and `--max`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FixedBounds {
    /// No forecast or interval is below this.
    pub min: Option<f64>,
    /// No forecast or interval is above this.
    pub max: Option<f64>,
}

/// What a model file says about the values of its series.
#[derive(Clone, Copy, Debug)]
pub struct Domain {
    /// The lower bound.
    pub min: Option<f64>,
    /// The upper bound.
    pub max: Option<f64>,
    /// Where an angle's forecasts lie.
    pub angle_range: Option<AngleRange>,
    /// The bits of [`Bounds::flags`].
    flags: u32,
    /// Whether core must not infer a bound of zero from later readings.
    is_signed: bool,
    aggregate: Aggregate,
}

impl Domain {
    /// Infers the domain from the name of `series` and from `readings`, in which NaN is a gap.
    ///
    /// # Errors
    /// If `fixed.min` is not below `fixed.max`, or an angle is given a bound.
    pub fn infer(series: &Series, readings: &[f64], fixed: FixedBounds) -> Result<Self> {
        if let Some((min, max)) = fixed.min.zip(fixed.max).filter(|(min, max)| min >= max) {
            return Err(Error::Request(format!("--min {min} must be below --max {max}")));
        }
        if series.is_angle && fixed != FixedBounds::default() {
            let name = &series.name;
            return Err(Error::Request(format!(
                "`{name}` is an angle, and takes no --min or --max"
            )));
        }
        let label = format!("{} {}", series.name, series.unit.as_deref().unwrap_or_default());
        let label = label.to_lowercase().replace('%', " %");
        let is_separator = |symbol: char| !symbol.is_alphanumeric() && !"%°/℃℉".contains(symbol);
        let has_word = |words: &str| {
            label
                .split(is_separator)
                .any(|word| words.split_whitespace().any(|known| known == word))
        };
        let (lowest, highest) =
            readings.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| {
                (if value < low { value } else { low }, if value > high { value } else { high })
            });

        let is_signed = series.is_angle || has_word(SIGNED_WORDS);
        let is_percentage = !is_signed && has_word(PERCENTAGE_WORDS);
        let has_zero_bound = !is_signed
            && lowest >= 0.0
            && (is_percentage || has_word(NONNEGATIVE_WORDS) || is_reflected_at_zero(readings));
        let min =
            has_zero_bound.then_some(0.0).filter(|&min| fixed.max.is_none_or(|max| min < max));
        let max = (is_percentage && highest <= MAX_PERCENTAGE_READING).then_some(100.0);
        let max = max.filter(|&max| fixed.min.is_none_or(|min| min < max));
        let is_max_fixed = fixed.max.is_some() || max.is_some_and(|max| highest > max);
        Ok(Self {
            min: fixed.min.or(min),
            max: fixed.max.or(max),
            angle_range: series.is_angle.then(|| find_angle_range(readings, lowest)),
            flags: (u32::from(fixed.min.is_some()) * Bounds::FIXED_MIN)
                | (u32::from(is_max_fixed) * Bounds::FIXED_MAX),
            is_signed: is_signed && lowest >= 0.0,
            aggregate: series.aggregate,
        })
    }

    /// The sections that describe the series, for a model with this `origin`.
    pub(crate) fn build_sections(&self, origin: f32, horizon: usize, step: Step) -> Vec<Section> {
        let center = |bound: f64| crate::replay::offset(bound, origin).clamp(f32::MIN, f32::MAX);
        let floor = self.min.map_or(f32::MIN, center);
        let series = format::Series::new(origin, floor, horizon as u32, step);
        let mut sections = vec![Section::new(Tag::SERIES).with(&[series])];
        let bounds = Bounds { max: self.max.map_or(f32::MAX, center), flags: self.flags };
        if bounds != Bounds::NONE || self.is_signed {
            sections.push(Section::new(Tag::BOUNDS).with(&[bounds]));
        }
        sections.extend(self.angle_range.map(|range| Section::new(Tag::ANGLE).with(&[range])));
        if let Some(index) = AGGREGATES.iter().position(|&aggregate| aggregate == self.aggregate) {
            sections.push(Section::new(Tag::AGGREGATE).with_counts([index]));
        } else if self.aggregate == Aggregate::TimeWeighted {
            sections.push(Section::new(Tag::TIME_WEIGHTED));
        }
        sections
    }

    /// The constant to subtract from `readings`. Angles wrap at fixed values, so they have none.
    pub(crate) fn choose_origin(&self, readings: &[f64]) -> f32 {
        if self.angle_range.is_some() { 0.0 } else { super::choose_origin(readings) }
    }

    /// `value`, clamped to the bounds.
    pub fn clamp_value(&self, value: f64) -> f64 {
        value.clamp(self.min.unwrap_or(f64::MIN), self.max.unwrap_or(f64::MAX))
    }
}

/// Whether nonnegative `readings` approach zero often enough that they would have crossed it if
/// they could. An approach comes within the mean absolute change of zero, and ends at twice that.
fn is_reflected_at_zero(readings: &[f64]) -> bool {
    let values = readings.iter().copied().filter(|value| !value.is_nan());
    let pairs = values.clone().zip(values.skip(1));
    let (pair_count, travel) = pairs
        .clone()
        .fold((0.0, 0.0), |(count, sum), (from, to)| (count + 1.0, sum + (to - from).abs()));
    let mean_change = travel / pair_count;
    let (mut approach_count, mut weight) = (0, 0);
    for (previous, value) in pairs {
        if value > 2.0 * mean_change {
            approach_count += std::mem::take(&mut weight);
        } else if value == 0.0 && previous == 0.0 {
            weight = MIN_APPROACH_COUNT / 2;
        } else if value <= mean_change {
            weight = weight.max(1);
        }
    }
    approach_count + weight >= MIN_APPROACH_COUNT
}

/// The circular mean of `readings`, and their convention: 0 to 360, or −180 to 180.
fn find_angle_range(readings: &[f64], lowest: f64) -> AngleRange {
    let radians = readings.iter().filter(|value| !value.is_nan()).map(|value| value.to_radians());
    let (east, north) = radians
        .fold((0.0, 0.0), |(east, north), angle: f64| (east + angle.sin(), north + angle.cos()));
    // Whole degrees keep the file's bytes independent of the platform's trigonometry.
    let center = f64::atan2(east, north).to_degrees().round() as f32 + 0.0;
    AngleRange { center, start: if lowest < 0.0 { -180.0 } else { 0.0 } }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn infer_bounds(name: &str, readings: impl IntoIterator<Item = f64>) -> [Option<f64>; 2] {
        let series = Series::from_values(readings.into_iter().collect(), Step::Row);
        let series = Series { name: name.into(), ..series };
        let domain = Domain::infer(&series, &series.values, FixedBounds::default()).unwrap();
        [domain.min, domain.max]
    }

    #[test]
    fn the_unit_shows_a_bound() {
        for name in ["charge (%)", "SoC", "load%", "Relative Humidity", "disk_used_percent"] {
            assert_eq!(infer_bounds(name, [40.0, 50.0]), [Some(0.0), Some(100.0)], "{name}");
        }
        assert_eq!(infer_bounds("cpu (%)", [40.0, 380.0]), [Some(0.0), None]);
        assert_eq!(infer_bounds("CO2 [ppm]", [400.0, 500.0]), [Some(0.0), None]);
        for name in ["level", "temp (°C)", "price change (%)", "grid power (W)"] {
            assert_eq!(infer_bounds(name, [40.0, 50.0]), [None; 2], "{name}");
        }
    }

    #[test]
    fn the_data_shows_a_bound() {
        let wave = |hour: i32| (f64::from(hour) * std::f64::consts::TAU / 24.0).sin();
        let solar = || (0..48).map(|hour| (800.0 * wave(hour)).max(0.0));
        assert_eq!(infer_bounds("output", solar()), [Some(0.0), None]);
        assert_eq!(infer_bounds("output", solar().chain([-40.0])), [None; 2]);
        let create_wave = |mean: f64| (0..480).map(move |hour| mean + 5.0 * wave(hour));
        assert_eq!(infer_bounds("value", create_wave(5.1)), [Some(0.0), None]);
        assert_eq!(infer_bounds("value", create_wave(8.0)), [None; 2]);
        assert_eq!(infer_bounds("air temperature", create_wave(5.1)), [None; 2]);
        let cooling = (0..400).rev().map(|step| (f64::from(step) / 25.0).floor() / 2.0);
        assert_eq!(infer_bounds("freezer", cooling), [None; 2]);
    }
}
