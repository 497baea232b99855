//! A model as a Rust module. `{:?}` writes a literal that reads back as the same text or float.

use super::{Export, byte_lines, describe, lines};
use std::fmt::{self, Display, Formatter};
use tinycast_core::Step;
use tinycast_core::self_test::Pair;

/// Firmware uses some of the items, and `include!` allows no attribute for the whole file.
const ITEM: &str = "#[allow(dead_code)]\n#[rustfmt::skip]\npub";

pub(super) struct Source<'a>(pub &'a Export<'a>);

impl Display for Source<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Export { model, features, .. } = self.0;
        self.0.summary().iter().try_for_each(|line| writeln!(f, "// {line}"))?;
        for feature in features {
            let constant = feature.to_uppercase();
            write!(
                f,
                "
#[rustfmt::skip]
const _: () = assert!(
    tinycast_core::built_with::{constant},
    \"this model needs the feature `{feature}` of tinycast-core: add it in Cargo.toml\"
);
"
            )?;
        }
        let step = match model.step() {
            Step::Duration { micros } => format!("Duration {{ micros: {micros} }}"),
            step => format!("{step:?}"),
        };
        write!(
            f,
            "
/// What the model is.
{ITEM} const SPEC: &str = {spec:?};
/// The column that it was trained on.
{ITEM} const COLUMN: &str = {column:?};
/// The time from one sample to the next.
{ITEM} const STEP: tinycast_core::Step = tinycast_core::Step::{step};
/// How the readings within a step become its sample, as `Resampler::new` takes it.
{ITEM} const AGGREGATE: tinycast_core::resample::Aggregate = tinycast_core::resample::Aggregate::{aggregate:?};
/// The steps that it forecasts.
{ITEM} const HORIZON: usize = {horizon};
/// The exact memory that it runs in, state and scratch.
{ITEM} const RAM_BYTES: usize = {ram};
/// The same in words: `let mut memory = [0; WORDS];`.
{ITEM} const WORDS: usize = RAM_BYTES / 4;
",
            spec = model.spec().unwrap_or_default(),
            column = model.column().unwrap_or_default(),
            aggregate = model.aggregate(),
            horizon = model.horizon(),
            ram = model.ram_bytes(),
        )?;
        self.drivers(f)?;
        write!(
            f,
            "
/// Starts the model.
{ITEM} fn start(
    memory: &mut [u32; WORDS],
) -> Result<tinycast_core::Forecaster<'_>, tinycast_core::Error> {{
    tinycast_core::Forecaster::new(tinycast_core::Model::parse(MODEL)?, memory)
}}
"
        )?;
        self.self_test(f)?;
        write!(
            f,
            "
/// The model's file, aligned for `Model::parse`.
{ITEM} static MODEL: &[u8] = &ALIGNED.0;

#[rustfmt::skip]
static ALIGNED: tinycast_core::format::Aligned<[u8; {length}]> = tinycast_core::format::Aligned([
{bytes}]);
",
            length = model.bytes().len(),
            bytes = byte_lines(model),
        )
    }
}

impl Source<'_> {
    fn drivers(&self, f: &mut Formatter) -> fmt::Result {
        let drivers = &self.0.drivers;
        if drivers.is_empty() {
            return Ok(());
        }
        let count = drivers.len();
        writeln!(f, "/// Each driver's name and labels, in the order of `Sample::with_drivers`.")?;
        writeln!(f, "{ITEM} const DRIVERS: [(&str, &[&str]); {count}] = [")?;
        for driver in drivers {
            writeln!(f, "    // {}", describe(driver.role))?;
            writeln!(f, "    ({:?}, &{:?}),", driver.name, driver.labels)?;
        }
        writeln!(f, "];")
    }

    fn self_test(&self, f: &mut Formatter) -> fmt::Result {
        let trial = self.0.trial.test();
        let pair = |Pair { input, output, checksum }: &Pair| {
            format!("Pair {{ input: {input:?}, output: {output:?}, checksum: {checksum:#010x} }}")
        };
        let nested = |lines: String| lines.replace("    ", "            ");
        write!(
            f,
            "
/// Checks that this CPU gives the desktop's forecasts, bit for bit.
#[allow(clippy::approx_constant)]
{ITEM} fn self_test(memory: &mut [u32; WORDS]) -> Result<(), tinycast_core::self_test::Failure> {{
    use tinycast_core::self_test::{{Pair, SelfTest}};
    let test = SelfTest {{
        rounds: {rounds},
        step_micros: {step},
        driver_count: {count},
        drivers: &[
{drivers}        ],
        pairs: &[
{pairs}        ],
    }};
    test.run(MODEL, memory)
}}
",
            rounds = trial.rounds,
            step = trial.step_micros,
            count = trial.driver_count,
            drivers = nested(lines(trial.drivers, trial.driver_count, |it| format!("{it:?}"))),
            pairs = nested(lines(trial.pairs, 1, pair)),
        )
    }
}
