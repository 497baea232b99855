//! The `.tcm` format. `golden/` has a small file of each kind, trained on the bundled bike rentals,
//! beside what it forecasts. Released files stay there for good: add to them, and never renew them.

use crate::program::Program;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::path::PathBuf;
use tinycast_core::format::{Header, Tag, checksum};
use tinycast_core::{Error, Forecaster, KINDS, LocalTime, Model, Sample};
use tinycast_lab::file::{ModelFile, Section, memory_for};
use tinycast_lab::read;
use tinycast_lab::replay::{Intervals, Replay};

fn golden() -> Vec<(PathBuf, ModelFile)> {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/commands/golden"));
    let mut paths: Vec<_> = entries.unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() == "tcm");
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), ModelFile::load(&path).unwrap())).collect()
}

fn sections(file: &ModelFile) -> Vec<Section> {
    file.model().sections().map(|it| Section { tag: it.tag, body: it.body.into() }).collect()
}

#[test]
fn stored_models_forecast_what_they_always_did() {
    let (bikes, files) = (&include_bytes!("../../data/bikes.csv")[..], golden());
    for (path, file) in &files {
        let model = file.model();
        let options = read::Options {
            target: read::Target::Column(model.column().unwrap().into()),
            drivers: read::Drivers::All,
            ..read::Options::default()
        };
        let (series, _) = read::read_from(bikes, &options).unwrap();
        let replay = Replay::new(&series, &model).unwrap();
        let actual = replay.forecast(model, series.len(), Intervals::default(), false).unwrap();
        let actual = actual.estimates.iter().flat_map(|estimate| {
            let (lower, upper) = estimate.interval.unwrap();
            [estimate.value, lower, upper]
        });
        let expected = std::fs::read_to_string(path.with_extension("csv")).unwrap();
        let cells = expected.lines().skip(1).flat_map(|line| line.split(',').skip(1));
        let expected: Vec<f64> = cells.map(|cell| cell.parse().unwrap()).collect();
        assert_eq!(actual.collect::<Vec<_>>(), expected, "{path:?}");
    }
    for &kind in KINDS {
        assert!(files.iter().any(|(_, file)| file.model().section(kind).is_some()), "no {kind}");
    }
}

#[test]
fn the_bytes_are_as_the_specification_says() {
    let program = Program::with([-1.0, 2.0]);
    program.stdout("train log.csv --model seasonal:period=2 --horizon 3 -o m.tcm");
    let expected: [&[u8]; 5] = [
        b"TCM\n\x01\0\0\0\x68\0\0\0\x88c4x",
        b"SERS\x06\0\0\0\0\0\0\0\xff\xff\x7f\xff\x03\0\0\0\x01\0\0\0\x00\xa4\x93\xd6\0\0\0\0",
        b"colm\x02\0\0\0level\0\0\0",
        b"spec\x05\0\0\0seasonal:period=2\0\0\0",
        b"SEAS\x01\0\0\0\x02\0\0\0",
    ];
    assert_eq!(
        program.read("m.tcm").escape_ascii().to_string(),
        expected.concat().escape_ascii().to_string()
    );
}

#[test]
fn the_sections_of_the_domain_are_as_the_specification_says() {
    let program = Program::new();
    let get_section = |header: &str, flags: &str, tag: &[u8; 4]| {
        let rows = "2024-01-01T00:00,350\n2024-01-01T01:00,330\n2024-01-01T02:00,340\n";
        program.write("log.csv", format!("time,{header}\n{rows}"));
        program.stdout(&format!("train log.csv --model naive {flags} -o m.tcm"));
        let file = ModelFile::from_bytes(&program.read("m.tcm")).unwrap();
        file.model().section(Tag(*tag)).unwrap().to_vec()
    };
    assert_eq!(get_section("level", "--min 0 --max 512", b"bnds"), [0x4400_0000, 3]);
    assert_eq!(get_section("level", "--min 0", b"bnds"), [0x7f7f_ffff, 1]);
    assert_eq!(get_section("heading", "", b"ANGL"), [0xc1a0_0000, 0]);
    assert_eq!(get_section("level", "--aggregate hold", b"hold"), [0; 0]);
    for (index, aggregate) in (0..).zip(["sum", "last", "max", "change"]) {
        assert_eq!(get_section("level", &format!("--aggregate {aggregate}"), b"AGGR"), [index]);
    }
}

#[test]
fn an_unknown_section_is_skipped_unless_it_is_required() {
    let known = sections(&golden()[0].1);
    let with = |tag: &[u8; 4]| {
        ModelFile::new([Section::new(Tag(*tag)).with(&[1, 2, 3])].iter().chain(&known))
    };
    assert!(with(b"note").is_ok());
    assert_eq!(
        with(b"WARP").unwrap_err().to_string(),
        Error::Unsupported(Tag(*b"WARP")).to_string()
    );
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let files = golden();
    let bytes = files.iter().map(|(_, file)| file.bytes()).min_by_key(|it| it.len()).unwrap();
    for at in 0..bytes.len() {
        assert!(ModelFile::from_bytes(&bytes[..at]).is_err());
        for bit in 0..8 {
            let mut flipped = bytes.to_vec();
            flipped[at] ^= 1 << bit;
            assert!(ModelFile::from_bytes(&flipped).is_err());
        }
    }
}

/// Debug builds check for overflow too.
#[test]
fn no_bytes_make_a_model_panic_even_with_a_valid_checksum() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (path, file) in golden() {
        let mut accepted = 0;
        for _ in 0..400 {
            let words = mutated(&file, &mut random);
            let Ok(model) = Model::parse(bytemuck::cast_slice(&words)) else { continue };
            accepted += 1;
            let longer = model.with_horizon(random.random_range(1..30)).into_iter();
            longer.chain([model]).for_each(|model| exercise(model, &mut random));
        }
        assert!(accepted > 40, "{path:?} was hardly run");
    }
}

/// A few words changed, most of them near the start of a section where its shape is.
fn mutated(file: &ModelFile, random: &mut ChaCha8Rng) -> Vec<u32> {
    const EDGES: [u32; 10] =
        [0, 1, 2, 255, 0xffff, 0x1_0001, 0x7f7f_ffff, 0x7fc0_0000, 0xff80_0000, u32::MAX];
    const HEADER: usize = size_of::<Header>() / 4;
    let mut words: Vec<u32> = bytemuck::cast_slice(file.bytes()).into();
    let mut end = HEADER;
    let spans = file.model().sections().map(|section| {
        let start = end;
        end += 2 + section.body.len();
        start..end
    });
    let spans: Vec<_> = spans.collect();
    for _ in 0..random.random_range(1..4) {
        let span = spans.choose(random).unwrap();
        let reach = span.len().min(*[8, 32, usize::MAX].choose(random).unwrap());
        let word = &mut words[span.start + random.random_range(0..reach)];
        let choices = [
            *EDGES.choose(random).unwrap(),
            *word ^ 1 << random.random_range(0..32),
            random.random(),
        ];
        *word = *choices.choose(random).unwrap();
    }
    words[HEADER - 1] = checksum(bytemuck::cast_slice(&words[HEADER..]));
    words
}

fn exercise(model: Model, random: &mut ChaCha8Rng) {
    let _ = (
        model.column(),
        model.spec(),
        model.validation(),
        tinycast_lab::ar::Statistics::of(&model),
    );
    if model.ram_bytes() > 20_000 {
        return;
    }
    let mut memory = memory_for(&model);
    let mut forecaster = Forecaster::new(model, &mut memory).unwrap();
    let steps = model.window().min(200) as i64 + 32;
    for step in 0..steps {
        let wild = *[f32::NAN, f32::MAX, f32::MIN, 1e-42].choose(random).unwrap();
        let reading = if random.random_ratio(1, 40) { wild } else { random.random() };
        let drivers = [reading; 4];
        let sample =
            Sample::new(reading).at(LocalTime(step * 3_600_000_000)).with_drivers(&drivers);
        if step < steps - 6 {
            forecaster.recall(sample);
            continue;
        }
        forecaster.observe(sample);
        for point in forecaster.forecast().iter() {
            assert!(
                [Some(point.value), point.lower, point.upper]
                    .into_iter()
                    .flatten()
                    .all(f32::is_finite)
            );
        }
    }
}
