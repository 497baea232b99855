//! Saved state.

use crate::signal::sine;
use crate::{HOUR, MINUTE, bits, feed, start, start_online};
use std::ops::Range;
use tinycast_core::alarm::Limits;
use tinycast_core::online::File;
use tinycast_core::{Forecaster, LocalTime, Model, Outcome, Sample};

fn running() -> Forecaster<'static> {
    let mut forecaster = start_online(HOUR, 4);
    feed(&mut forecaster, &sine(24, 100));
    forecaster
}

#[test]
fn it_needs_no_alignment_and_other_bytes_may_follow() {
    let (mut original, mut restored) = (running(), start_online(HOUR, 4));
    let padded = [&[0], original.save(), &[0xFF; 7]].concat();
    restored.restore(&padded[1..]).unwrap();
    assert_eq!(bits(&restored), bits(&original));
}

#[test]
fn any_damage_is_refused_and_changes_nothing() {
    let mut forecaster = running();
    let saved = forecaster.save().to_vec();
    for index in 0..saved.len() {
        let mut damaged = saved.clone();
        damaged[index] ^= 1 << (index % 8);
        assert!(
            forecaster.restore(&damaged).is_err() && forecaster.restore(&saved[..index]).is_err()
        );
    }
    assert_eq!(forecaster.save(), saved);
}

#[test]
fn a_refusal_names_its_cause() {
    let mut saved = running().save().to_vec();
    let refusal = |mut it: Forecaster, saved: &[u8]| it.restore(saved).unwrap_err().to_string();
    let longer = start(running().model().with_horizon(5).unwrap());
    assert_eq!(refusal(longer, &saved), "the state belongs to another model or horizon");
    assert!(refusal(start_online(MINUTE, 4), &saved).contains("another model"));
    assert!(refusal(running(), running().model().bytes()).contains("not saved"));
    assert!(refusal(running(), &saved[..100]).contains("cut short"));
    saved[4] = 3;
    assert!(refusal(running(), &saved).contains("version 3"));
}

#[test]
fn it_can_be_read_straight_into_place() {
    let (mut original, mut restored) = (running(), start_online(HOUR, 4));
    restored.restore_with(|place| place.copy_from_slice(original.save())).unwrap();
    assert_eq!(bits(&restored), bits(&original));
    assert!(restored.restore_with(|place| place.fill(0xFF)).is_err());
    assert_eq!(restored.save(), start_online(HOUR, 4).save());
}

/// An `online` forecaster after the `steps` of a fixed pattern, with limits.
fn run_pattern(model: Model, steps: Range<i64>) -> Forecaster {
    let mut forecaster = start(model);
    forecaster.set_limits(Limits { above: Some(13.0), below: Some(-2.0), warn: Some(8) });
    observe_pattern(&mut forecaster, steps);
    forecaster
}

fn observe_pattern(forecaster: &mut Forecaster, steps: Range<i64>) -> Vec<Outcome> {
    let observe_step = |step: i64| {
        let reading = (step % 4 * 3) as f32 + (step * step % 17) as f32 / 8.0;
        forecaster.observe(Sample::new(reading).at(LocalTime((step + 5) * 3_600_000_000)))
    };
    steps.map(observe_step).collect()
}

fn parse_hex(text: &str) -> Vec<u8> {
    let words = text.split_whitespace().map(|word| u32::from_str_radix(word, 16).unwrap());
    words.flat_map(u32::to_le_bytes).collect()
}

#[test]
fn version_1_is_migrated_and_continues_with_the_same_bits() {
    let (file, golden) =
        (File::new(HOUR, Some(4), 2, 0.0), parse_hex(include_str!("state-v1.hex")));
    let model = Model::parse(file.bytes()).unwrap();
    for is_in_place in [false, true] {
        let (mut original, mut restored) = (run_pattern(model, 0..100), run_pattern(model, 0..0));
        match is_in_place {
            true => restored.restore_with(|bytes| bytes.copy_from_slice(&golden)).unwrap(),
            false => restored.restore(&golden).unwrap(),
        }
        assert_eq!(bits(&restored), bits(&original));
        assert_eq!(
            observe_pattern(&mut restored, 100..500),
            observe_pattern(&mut original, 100..500)
        );
        assert_eq!(bits(&restored), bits(&original));
    }
}

/// A board keeps its state across releases. Any change to these words needs a new version.
#[test]
fn version_2_is_pinned() {
    let file = File::new(HOUR, Some(4), 2, 0.0);
    let mut forecaster = run_pattern(Model::parse(file.bytes()).unwrap(), 0..100);
    assert!(forecaster.observe(85.0).is_outlier);
    forecaster.observe(Sample::GAP);
    let golden = parse_hex(include_str!("state-v2.hex"));
    let mut restored = start(*forecaster.model());
    restored.restore(&golden).unwrap();
    assert!(restored.has_pending_outlier());
    assert_eq!(bits(&restored), bits(&forecaster));
    assert_eq!(forecaster.save(), golden);
}
