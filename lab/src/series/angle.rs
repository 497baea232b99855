//! Recognizes directions in degrees, which wrap at 360.

use tinycast_core::resample::Aggregate;

use crate::read::names::{is, mentions, without_unit};

/// Words that always name a direction.
const ANGLE_WORDS: &str = "azimuth azimut acimut azimute heading hdg yaw wd wdir wdr drct mwd \
    winddir winddirection winddeg windbearing windrichtung windrichting vindriktning vindretning \
    rumbo peilung 风向 風向 풍향";
/// Words that name a direction alone, with a unit of degrees, or with one of [`CONTEXT_WORDS`].
const AMBIGUOUS_WORDS: &str = "direction dir bearing course compass richtung richting dirección \
    direccion direção direcao direzione kierunek směr smer suunta yönü направление";
const CONTEXT_WORDS: &str = "wind winds gust wave swell gps true magnetic vane vent viento vento \
    wiatru větru vetru tuulen rüzgar ветра";
const DEGREE_WORDS: &str = "deg degs degree degrees degt grad grados graus gradi degrés";
/// Other quantities and their units, as in `bearing temperature` and `heading error`.
const EXCLUDED_WORDS: &str = "temp temperature temperatur temperatura c f k degc degf celsius \
    fahrenheit speed velocity rate s h mph kmh kph kt knots rad radians std stdev stddev sd sigma \
    error accuracy count";
/// With this many values, a column that stays within [`MAX_SECTOR`] is not taken as degrees.
const MIN_VALUE_COUNT: usize = 20;
/// The largest direction in radians, compass sectors or tens of degrees.
const MAX_SECTOR: f64 = 36.0;

/// Whether a column or channel, resampled with `aggregate`, is a direction in degrees.
///
/// `name` and `unit` must say so, and 99% of `values` must be from -180 to 360. `values` may have
/// gaps, and is empty for a stream that has no readings yet.
pub fn is_angle(name: &str, unit: Option<&str>, aggregate: Aggregate, values: &[f64]) -> bool {
    let label = format!("{name} {}", unit.unwrap_or_default());
    let is_in_degrees = label.contains(['°', 'º']) || mentions(&label, DEGREE_WORDS);
    let has_context = mentions(name, CONTEXT_WORDS);
    let is_named = mentions(name, ANGLE_WORDS)
        || is(without_unit(name), AMBIGUOUS_WORDS)
        || mentions(name, AMBIGUOUS_WORDS) && (is_in_degrees || has_context)
        || has_context && (mentions(name, "angle") || is(name, "winddegree winddegrees"))
        || is(name, ANGLE_WORDS);
    let is_total = matches!(aggregate, Aggregate::Sum | Aggregate::Change);
    if !is_named || is_total || mentions(&label, EXCLUDED_WORDS) {
        return false;
    }
    let known = || values.iter().filter(|value| !value.is_nan());
    let value_count = known().count();
    let outside_count = known().filter(|&value| !(-180.0..=360.0).contains(value)).count();
    let has_degree_scale = is_in_degrees
        || value_count < MIN_VALUE_COUNT
        || known().any(|value| value.abs() > MAX_SECTOR);
    has_degree_scale && outside_count * 100 <= value_count
}

/// Tracks whether a column writes its directions from -180 to 180, or from 0 to 360.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct AngleConvention {
    has_negative: bool,
    exceeds_half_turn: bool,
}

impl AngleConvention {
    pub fn observe(&mut self, reading: f64) {
        self.has_negative |= reading < 0.0;
        self.exceeds_half_turn |= reading > 180.0;
    }

    /// Converts `angle` from `[0, 360)` to the convention of the readings so far.
    pub fn convert(self, angle: f64) -> f64 {
        let is_signed = self.has_negative && !self.exceeds_half_turn;
        if is_signed && angle > 180.0 { angle - 360.0 } else { angle }
    }
}
