//! Cumulative meters.

use tinycast_lab::read::Aggregate;

use super::*;

fn create_log(totals: &[f64]) -> String {
    table("time,kwh", totals.len() as i64, |row| {
        format!("{},{}", at(row * 3600), totals[row as usize])
    })
}

fn read_gains(totals: &[f64]) -> Vec<f64> {
    let options = Options { aggregate: Some(Aggregate::Change), ..Options::default() };
    read_with(create_log(totals), &options).0.values
}

#[test]
fn a_glitch_anywhere_in_a_file_is_a_gap() {
    let glitches: [&[f64]; 5] = [&[f64::NAN, 0.0], &[0.0; 4], &[8200.0], &[8200.0; 3], &[1200.0]];
    for (glitch, start) in glitches.map(|glitch| (glitch, 20)).into_iter().chain([
        (&[0.0, 0.0][..], 0),
        (&[8000.0], 0),
        (&[8000.0], 1),
        (&[8390.0], 39),
    ]) {
        let mut totals: Vec<_> = (800..840).map(f64::from).collect();
        totals[start..start + glitch.len()].copy_from_slice(glitch);
        let gains: Vec<_> = read_gains(&totals).into_iter().filter(|gain| !gain.is_nan()).collect();
        assert!(gains.len() >= 38 - glitch.len(), "{glitch:?}");
        assert!(gains.iter().all(|&gain| gain == 1.0), "{glitch:?}: {gains:?}");
    }
}

#[test]
fn a_burst_and_a_reset_count_in_their_own_steps() {
    let totals: Vec<_> = (1..4).chain(100..115).chain(2..5).map(f64::from).collect();
    let gains = read_gains(&totals);
    assert_eq!((gains[3], gains[18], gains[1..].iter().sum()), (97.0, 2.0, 117.0));
}

#[test]
fn only_a_meter_gets_the_hint() {
    let has_hint = |get_value: fn(f64) -> f64| {
        let values: Vec<_> = (0..100).map(f64::from).map(get_value).collect();
        read(create_log(&values)).1.notes.iter().any(|note| note.contains("--aggregate change"))
    };
    assert!(has_hint(|hour| 800.0 + hour));
    assert!(has_hint(|hour| hour % 24.0));
    assert!(!has_hint(|hour| 20.0 + hour + 3.0 * hour.sin()));
    assert!(!has_hint(|_| 800.0));
}
