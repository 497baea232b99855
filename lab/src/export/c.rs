//! A model as a header for C99 or C++11.

use super::{Export, byte_lines, describe, lines};
use std::fmt::{self, Display, Formatter};
use tinycast_core::Step;
use tinycast_core::self_test::Pair;

pub(super) struct Source<'a> {
    pub export: &'a Export<'a>,
    pub name: &'a str,
}

impl Display for Source<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Export { model, features, .. } = self.export;
        let (name, upper) = (self.name, self.name.to_uppercase());
        self.export.summary().iter().try_for_each(|line| writeln!(f, "// {line}"))?;
        let step = match model.step() {
            Step::Duration { micros } => micros,
            _ => 0,
        };
        write!(
            f,
            "
#ifndef {upper}_TCM_H
#define {upper}_TCM_H

#include \"tinycast.h\"

// What the model is, and the column that it was trained on.
#define {upper}_SPEC {spec}
#define {upper}_COLUMN {column}
// The time from one sample to the next, or 0 if that is no fixed time.
#define {upper}_STEP_MICROS UINT64_C({step})
// How the readings within a step become its sample.
#define {upper}_AGGREGATE {aggregate}
// The steps that it forecasts.
#define {upper}_HORIZON {horizon}
// The exact memory that it runs in, state and scratch, and the same as a count of uint32_t.
#define {upper}_RAM_BYTES {ram}
#define {upper}_WORDS ({upper}_RAM_BYTES / 4)
",
            spec = literal(model.spec().unwrap_or_default()),
            column = literal(model.column().unwrap_or_default()),
            aggregate = literal(model.aggregate().name()),
            horizon = model.horizon(),
            ram = model.ram_bytes(),
        )?;
        self.drivers(f, &upper)?;
        write!(
            f,
            "
// The model's file. The pointers after it align it, and link only to a library with its features.
static const struct {{
    uint8_t bytes[{length}];
    void (*features[{count}])(void);
}} {name}_model = {{{{
{bytes}}}, {{
{features}    NULL,
}}}};

// Starts the model.
static inline tinycast_status {name}_start(
    tinycast_forecaster *forecaster, uint32_t *memory, size_t memory_bytes) {{
    return tinycast_start(
        forecaster, &{name}_model, sizeof {name}_model, memory, memory_bytes);
}}
",
            length = model.bytes().len(),
            bytes = byte_lines(model),
            count = features.len() + 1,
            features = lines(features, 1, |feature| format!("tinycast_feature_{feature}")),
        )?;
        self.self_test(f)?;
        writeln!(f, "\n#endif")
    }
}

impl Source<'_> {
    fn drivers(&self, f: &mut Formatter, upper: &str) -> fmt::Result {
        let drivers = &self.export.drivers;
        if !drivers.is_empty() {
            writeln!(f, "\n// The drivers, in the order in which a sample gives them.")?;
            writeln!(f, "#define {upper}_DRIVER_COUNT {}", drivers.len())?;
        }
        for (at, driver) in drivers.iter().enumerate() {
            let (name, role) = (literal(&driver.name), describe(driver.role));
            writeln!(f, "#define {upper}_DRIVER_{at} {name} // {role}")?;
            if !driver.labels.is_empty() {
                let labels: Vec<_> = driver.labels.iter().map(|label| literal(label)).collect();
                writeln!(f, "#define {upper}_DRIVER_{at}_LABELS {{{}}}", labels.join(", "))?;
            }
        }
        Ok(())
    }

    fn self_test(&self, f: &mut Formatter) -> fmt::Result {
        let (name, trial) = (self.name, self.export.trial.test());
        let pair = |Pair { input, output, checksum }: &Pair| {
            format!("{{{input:?}f, {output:?}f, {checksum:#010x}}}")
        };
        let nested = |lines: String| lines.replace("    ", "        ");
        write!(
            f,
            "
// Checks that this CPU gives the desktop's forecasts, bit for bit. It overwrites the memory.
static inline tinycast_status {name}_self_test(uint32_t *memory, size_t memory_bytes) {{
    // Each has a reading, the forecast of the next one, and a checksum of the whole forecast.
    static const tinycast_pair pairs[] = {{
{pairs}    }};
",
            pairs = nested(lines(trial.pairs, 1, pair)),
        )?;
        let mut drivers = "NULL";
        if !trial.drivers.is_empty() {
            let rows = nested(lines(trial.drivers, trial.driver_count, |it| format!("{it:?}f")));
            writeln!(f, "    static const float drivers[] = {{\n{rows}    }};")?;
            drivers = "drivers";
        }
        write!(
            f,
            "    static const tinycast_test test = {{
        INT64_C({step}), {rounds}, {count}, {drivers}, {values}, pairs, {pairs}}};
    return tinycast_self_test(
        &test, &{name}_model, sizeof {name}_model, memory, memory_bytes);
}}
",
            rounds = trial.rounds,
            step = trial.step_micros,
            count = trial.driver_count,
            values = trial.drivers.len(),
            pairs = trial.pairs.len(),
        )
    }
}

/// An octal escape ends after three digits, whatever follows. A `?` could start a trigraph.
fn literal(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
