//! One cell as a number, however it is spelled.

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl DecimalMark {
    pub(super) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

/// What a number's spelling says about the decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    Whole,
    Proves(DecimalMark),
    /// Like `1,234`, whose mark may as well part thousands. The value takes it as decimal.
    Either(DecimalMark),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number<'a> {
    pub value: f64,
    pub spelling: Spelling,
    pub unit: &'a str,
}

impl Number<'_> {
    /// Its value in a file with this `decimal` mark, if that is known.
    pub fn under(&self, decimal: Option<DecimalMark>) -> f64 {
        let is_grouped =
            decimal.is_some_and(|mark| self.spelling == Spelling::Either(mark.other()));
        if is_grouped { as_thousands(self.value) } else { self.value }
    }

    /// Its value in a column of integers, where any doubtful mark separates thousands.
    pub fn as_integer(&self) -> f64 {
        if matches!(self.spelling, Spelling::Either(_)) {
            as_thousands(self.value)
        } else {
            self.value
        }
    }
}

/// The other reading of a number whose mark was taken as decimal.
pub(crate) fn as_thousands(value: f64) -> f64 {
    (value * 1000.0).round()
}

/// A finite number, perhaps with grouped thousands, an accountant's sign or a unit.
#[inline]
pub(crate) fn parse(cell: &[u8]) -> Option<Number<'_>> {
    let number = match fast_float2::parse(cell) {
        Ok(value) => Number { value, spelling: plain_spelling(cell), unit: "" },
        Err(_) => parse_dressed(str::from_utf8(cell).ok()?)?,
    };
    number.value.is_finite().then_some(number)
}

fn plain_spelling(cell: &[u8]) -> Spelling {
    let digits = cell.strip_prefix(b"-").unwrap_or(cell);
    match digits.iter().position(|&byte| byte == b'.') {
        None => Spelling::Whole,
        Some(point) => single_mark(DecimalMark::Point, &digits[..point], &digits[point + 1..]),
    }
}

fn single_mark(mark: DecimalMark, before: &[u8], after: &[u8]) -> Spelling {
    let is_group = after.len() == 3 && after.iter().all(u8::is_ascii_digit);
    if is_group && before.len() <= 3 && matches!(before, [b'1'..=b'9', ..]) {
        Spelling::Either(mark)
    } else {
        Spelling::Proves(mark)
    }
}

const MINUS: [char; 3] = ['-', '−', '–'];
const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];
const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A plain number typed in full-width forms, which mirror ASCII at a fixed distance.
fn parse_full_width(cell: &str) -> Option<Number<'static>> {
    let narrow = |c: char| u8::try_from(u32::from(c).checked_sub(0xfee0).unwrap_or(c.into())).ok();
    let plain: Vec<_> = cell.chars().map(narrow).collect::<Option<_>>()?;
    let value = fast_float2::parse(&plain).ok()?;
    Some(Number { value, spelling: plain_spelling(&plain), unit: "" })
}

fn parse_dressed(cell: &str) -> Option<Number<'_>> {
    if !cell.bytes().any(|byte| byte.is_ascii_digit()) {
        return cell.contains(|c| ('０'..='９').contains(&c)).then(|| parse_full_width(cell))?;
    }
    let negated = (cell.strip_prefix(MINUS))
        .or_else(|| cell.strip_suffix(MINUS))
        .or_else(|| cell.strip_prefix('(')?.strip_suffix(')'));
    let unsigned = negated.unwrap_or(cell).trim_start_matches('+').trim();
    let amount = unsigned.trim_start_matches(CURRENCIES);
    let currency = &unsigned[..unsigned.len() - amount.len()];
    let amount = amount.trim_start();

    let in_number = |c: char| c.is_ascii_digit() || c == '.' || c == ',' || GROUPING.contains(&c);
    let rest = amount.trim_start_matches(in_number);
    let digits = amount[..amount.len() - rest.len()].trim_end();
    let (exponent, unit) = split_exponent(rest);
    if digits.is_empty() || !(unit.is_empty() || is_unit(unit)) {
        return None;
    }
    let (plain, spelling) = ungroup(digits)?;
    let value: f64 = fast_float2::parse(plain + exponent).ok()?;
    let value = if negated.is_some() { -value } else { value };
    Some(Number { value, spelling, unit: if unit.is_empty() { currency } else { unit } })
}

fn split_exponent(text: &str) -> (&str, &str) {
    let power = text.strip_prefix(['e', 'E']).unwrap_or_default();
    let power = power.trim_start_matches(['+', '-']);
    let rest = power.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.len() == power.len() {
        return ("", text);
    }
    (&text[..text.len() - rest.len()], rest.trim_start())
}

/// `digits` with a decimal point and no grouping, if its groups are well formed.
fn ungroup(digits: &str) -> Option<(String, Spelling)> {
    let Some(last) = digits.rfind(['.', ',']) else {
        return Some((join_groups(digits)?, Spelling::Whole));
    };
    let (before, symbol, after) = (&digits[..last], &digits[last..=last], &digits[last + 1..]);
    let mark = match symbol {
        "." => DecimalMark::Point,
        _ => DecimalMark::Comma,
    };
    if before.contains(symbol) {
        return Some((join_groups(digits)?, Spelling::Proves(mark.other())));
    }
    let spelling = single_mark(mark, before.as_bytes(), after.as_bytes());
    Some((join_groups(before)? + "." + after, spelling))
}

fn join_groups(whole: &str) -> Option<String> {
    let mut groups = whole.split(|c: char| !c.is_ascii_digit());
    let mut joined = groups.next()?.to_owned();
    let leading = joined.len();
    for group in groups {
        if group.len() != 3 || !(1..=3).contains(&leading) {
            return None;
        }
        joined += group;
    }
    Some(joined)
}

/// Whether `text` could be a unit, such as `°C`, `kWh` or `m3/h`, and not the rest of a hex number.
fn is_unit(text: &str) -> bool {
    let opens = |c: char| (c.is_alphabetic() && c != 'x') || "%*/".contains(c) || !c.is_ascii();
    let continues = |c: char| opens(c) || "x23^- .".contains(c);
    text.len() <= 16 && text.starts_with(opens) && text.chars().all(continues)
}

/// Whether `cell` is one of the usual ways to write that there is no reading.
pub(crate) fn is_missing(cell: &[u8]) -> bool {
    #[rustfmt::skip]
    const WORDS: [&str; 33] = [
        "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "nil", "nd", "missing",
        "unavailable", "unknown", "undefined", "inf", "-inf", "+inf", "infinity", "-infinity",
        "ovf", "err", "error", "<na>", "\\n", "–", "—", "#n/a", "#nv",
        "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!",
    ];
    cell.iter().all(|byte| b"-?.*#".contains(byte))
        || WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

/// A switch's state as 1 or 0.
pub(crate) fn switch_state(cell: &[u8]) -> Option<f64> {
    let is_any = |words: [&str; 3]| words.iter().any(|w| cell.eq_ignore_ascii_case(w.as_bytes()));
    let on = is_any(["on", "true", "open"]);
    (on || is_any(["off", "false", "closed"])).then_some(f64::from(on))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings() {
        for (cell, value, unit) in [
            ("-1.5e3", -1500.0, ""),
            ("1,234.5", 1234.5, ""),
            ("1.234.567", 1_234_567.0, ""),
            ("1\u{a0}234,5 kWh", 1234.5, "kWh"),
            ("1'234.5", 1234.5, ""),
            ("−3,5°C", -3.5, "°C"),
            ("(12.5)", -12.5, ""),
            ("－１２．５", -12.5, ""),
            ("12.5-", -12.5, ""),
            ("-$1,200.00", -1200.0, "$"),
            ("1,5E-06 A", 1.5e-6, "A"),
            ("4 m3/h", 4.0, "m3/h"),
        ] {
            let number = parse(cell.as_bytes()).expect(cell);
            assert_eq!((number.value, number.unit), (value, unit), "{cell}");
        }
    }

    #[test]
    fn what_only_starts_like_a_number_is_none() {
        for cell in [
            "2024-01",
            "31.01.2024",
            "12:30",
            "0x1F",
            "?0.2",
            "1 2",
            "1,2,3",
            "23.423.5",
            "inf",
            "1e999",
            "-",
            ".",
            "3 Jan 2024",
        ] {
            assert_eq!(parse(cell.as_bytes()), None, "{cell}");
        }
    }
}
