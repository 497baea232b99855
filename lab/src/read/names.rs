//! What columns' names say, and how a user's words match them.

use super::Error;
use crate::series::span::unit_length;
use crate::text::{excerpt, list};

/// The time column of a recording whose lines had no time: it holds when they arrived.
pub(crate) const RECEIVED: &str = "received (UTC)";
/// The time column of a recording whose lines had a counter.
pub(crate) const ELAPSED: &str = "elapsed (s)";

/// A name's words in lower case: `Elapsed_timeMs (raw)` has elapsed, time, ms and raw.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for character in name.chars() {
        if after_lower && character.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = character.is_lowercase();
        spaced.extend(character.to_lowercase());
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric());
    words.filter(|w| !w.is_empty()).map(Into::into).collect()
}

fn among(word: &str, vocabulary: &str) -> bool {
    vocabulary.split(' ').any(|known| known == word)
}

/// Whether `name`, without its case and punctuation, is in the space-separated `vocabulary`.
pub(crate) fn is(name: &str, vocabulary: &str) -> bool {
    among(&words(name).concat(), vocabulary)
}

/// Whether any word of `name` is in `vocabulary`.
pub(crate) fn mentions(name: &str, vocabulary: &str) -> bool {
    words(name).iter().any(|word| among(word, vocabulary))
}

/// Whether `name` says that its column is the time of each row, and not a measured duration such
/// as `response time`.
pub(crate) fn is_time(name: &str) -> bool {
    const TIMES: &str = "time timestamp timestamps datetime date stamp ts tst epoch unix unixtime \
        posix millis micros uptime elapsed runtime created recorded received zeit zeitstempel \
        datum uhrzeit fecha hora tijd";
    const QUALIFIERS: &str = "at of in utc gmt local since start boot sample log system device rtc \
        relative rel measurement reading event millisecond milliseconds microseconds msec ns";
    let words = words(without_unit(name));
    let fits = |w: &String| among(w, TIMES) || among(w, QUALIFIERS) || unit_length(w).is_some();
    words.iter().any(|word| among(word, TIMES)) && words.iter().all(fits)
}

/// The microseconds in the unit of time that `name` mentions.
pub(crate) fn time_unit(name: &str) -> Option<f64> {
    words(name).iter().rev().find_map(|word| match &**word {
        "millis" | "millisecond" | "milliseconds" | "msec" => Some(1e3),
        "micros" | "microseconds" => Some(1.0),
        "ns" => Some(1e-3),
        word => unit_length(word).map(|length| length as f64),
    })
}

/// Whether `name` is that of Arduino's `millis()` or `micros()`, which are integers.
pub(crate) fn is_integer_counter(name: &str) -> bool {
    mentions(name, "millis micros")
}

/// Whether `name` is that of an id or a row number, whatever its column holds.
pub(crate) fn is_id(name: &str) -> bool {
    is(name, "index idx row rownames record recno seq unnamed0 table uuid")
        || words(name).last().is_some_and(|word| word == "id")
}

/// Whether `name` may be that of a row number, and may as well be a quantity's.
pub(super) fn may_be_id(name: &str) -> bool {
    const COUNTS: &str = "no nr num number n i rec sample samples step entry line instant day t x";
    name.is_empty() || is(name, COUNTS)
}

/// Whether `name` is that of a column which tells stacked series apart.
pub(crate) fn is_series_key(name: &str) -> bool {
    const KEYS: &str = "entity entityid field measurement table sensor device channel station \
        metric variable parameter topic series symbol ticker node host meter probe tag location \
        site room name uniqueid";
    let stem = words(name).concat();
    let stem = (stem.strip_suffix("id").or(stem.strip_suffix("name"))).unwrap_or(&stem);
    is(name, KEYS) || among(stem, KEYS)
}

/// Whether `cell`, in a row near the header, reads as a unit and not as a name.
pub(crate) fn is_unit(cell: &str) -> bool {
    const UNITS: &str = "s ms sec min h c f k degc degf deg celsius v mv a ma w kw mw wh kwh mwh \
        pa hpa kpa bar mbar psi ppm ppb lux lx m mm cm km kg g l hz rpm db rh ts rn utc unit units \
        volts percent yr mo dy hr mn smp avg";
    let lower = cell.to_lowercase();
    among(&lower, UNITS)
        || lower.starts_with(['(', '[', '°', '%', 'µ', '-', '*'])
        || ["yyyy", "hh:mm"].iter().any(|part| lower.contains(part))
        || (lower.contains('/') && lower.len() <= 6)
}

/// `name` up to any bracket.
pub(crate) fn without_unit(name: &str) -> &str {
    name.split(['(', '[']).next().unwrap_or(name).trim_end()
}

/// Whether `name` is that of a fact about the sensor, where its column never changes.
pub(super) fn is_tag(name: &str) -> bool {
    const TAGS: &str =
        "no nr number code serial version ver lat latitude lon lng longitude elevation";
    is_series_key(name) || words(without_unit(name)).last().is_some_and(|word| among(word, TAGS))
}

/// The unit in brackets at the end of `name`, as in `Pressure (hPa)`.
pub(crate) fn bracketed_unit(name: &str) -> Option<&str> {
    let (_, unit) = name.strip_suffix([')', ']'])?.rsplit_once(['(', '['])?;
    Some(unit.trim()).filter(|unit| !unit.is_empty())
}

pub(super) fn find(names: &[&str], wanted: &str) -> Result<usize, Error> {
    let wanted = wanted.trim();
    let lower = wanted.to_lowercase();
    let matching = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        let positions = 0..names.len();
        positions.filter(|&i| test(&names[i].to_lowercase())).collect()
    };
    let position = wanted.parse::<usize>().ok().and_then(|n| n.checked_sub(1));
    let exact = (names.iter().position(|&name| name == wanted))
        .or_else(|| matching(&|name| name == lower).first().copied())
        .or(position.filter(|&position| position < names.len()));
    let wanted = excerpt(wanted);
    match (exact, &matching(&|name| name.starts_with(&lower))[..]) {
        (Some(column), _) | (_, &[column]) => Ok(column),
        (_, []) => Err(Error::UnknownColumn { wanted, names: list(names) }),
        (_, several) => Err(Error::AmbiguousColumn {
            wanted,
            names: list(several.iter().map(|&column| names[column])),
        }),
    }
}
