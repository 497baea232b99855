use super::*;
use crate::backtest::{Plan, backtest};
use crate::series::Stamp;
use std::sync::Arc;

const HOUR: i64 = 3_600_000_000;
const HOURLY: Step = Step::Duration { micros: HOUR as u64 };

fn wave(steps: usize) -> Arc<Series> {
    let value =
        |step: usize| 20.0 + (step as f64 * 0.2618).sin() + (step * 7919 % 13) as f64 / 40.0;
    Series::from_values((0..steps).map(value).collect(), HOURLY).into()
}

fn watch(history: History, names: &[&str], settings: Settings) -> Live {
    let models: Vec<_> =
        names.iter().map(|name| (name.to_string(), name.parse().unwrap())).collect();
    Live::new(history, &models, settings).unwrap()
}

fn push(live: &mut Live, hour: i64, value: f64) -> Result<Report> {
    let tick = Tick { stamp: Stamp::Elapsed(hour * HOUR), local: None, value };
    live.push(tick, &Clock::Elapsed, if hour == 0 { Step::Row } else { HOURLY })
}

#[test]
fn a_replay_scores_what_a_backtest_does() {
    let (series, horizon) = (wave(1000), Some(Span::Steps(1)));
    let settings =
        Settings { horizon, fit_at: 800, scored_from: 800, waits: true, ..Settings::default() };
    let mut live = watch(History::file(series.clone()), &["ar", "naive"], settings);
    while live.replay().unwrap().is_some() {}

    let plan = Plan {
        origins: 800..1000,
        end: 1000,
        horizon: 1,
        stride: 1,
        intervals: settings.intervals,
    };
    for entrant in &live.entrants {
        let candidate = entrant.name.parse().unwrap();
        let report =
            backtest(&series, &candidate, &plan, None, &Default::default(), &mut |_| ()).unwrap();
        let score = &entrant.record.as_ref().unwrap().score;
        assert_eq!(score.errors.points(), 200);
        assert!((score.vs_naive().unwrap() - report.score.vs_naive().unwrap()).abs() < 1e-4);
    }
}

#[test]
fn a_model_fitted_in_the_background_catches_up_on_what_it_has_not_seen() {
    let settings = Settings { horizon: Some(Span::Steps(1)), ..Settings::default() };
    let mut live = watch(History::file(wave(600)), &["naive"], settings);
    (0..500).for_each(|_| drop(live.replay()));
    let index = live.train(Some(0), &"ar".parse().unwrap());
    while live.replay().unwrap().is_some() {}
    while live.collect().unwrap().is_none() {
        std::thread::yield_now();
    }
    let record = live.entrants[index].record.as_ref().unwrap();
    assert_eq!((record.expected.steps(), record.score.errors.points()), (500..600, 100));
}

#[test]
fn a_stream_settles_on_its_step_and_keeps_the_times_of_a_leap() {
    let mut live = watch(History::stream("meter".into(), None), &["naive"], Settings::default());
    let meter = |hour: i64| 8_900_000.032 + 0.003 * hour as f64;
    for hour in (0..20).chain(1000..1020) {
        let expected = push(&mut live, hour, meter(hour)).unwrap().expected;
        assert!(hour % 1000 == 0 || (expected.unwrap().value - meter(hour - 1)).abs() < 1e-5);
    }
    assert_eq!(live.entrants[0].file().unwrap().model().step(), HOURLY);
    let timeline = live.history.timeline();
    assert_eq!([19, 20, 45].map(|step| timeline.time(step) / HOUR), [19, 1000, 1025]);
}

#[test]
fn a_first_reading_past_a_limit_is_one_alarm() {
    let settings = Settings { above: Some(8.0), ..Settings::default() };
    let mut live = watch(History::stream("cold".into(), None), &["online"], settings);
    let alarms: Vec<_> = (0..12).map(|hour| push(&mut live, hour, 9.0).unwrap().alarm).collect();
    assert_eq!((alarms[0], alarms.iter().flatten().count()), (Some(Alarm::Above), 1));
    assert_eq!(live.entrants[0].crossing(), Some((Alarm::Above, 0)));
}

#[test]
fn a_reading_past_a_limit_is_listed_at_once_and_only_once() {
    let settings = Settings { above: Some(8.0), ..Settings::default() };
    let mut live = watch(History::stream("cold".into(), None), &["naive"], settings);
    (0..20).for_each(|hour| drop(push(&mut live, hour, 4.0)));
    live.check_reading(Tick { stamp: Stamp::Elapsed(20 * HOUR), local: None, value: 15.0 });
    let expected = [Raised { step: 20, alarm: Alarm::Above, value: 15.0, crosses_in: Some(0) }];
    assert_eq!(live.get_alarms(), expected);
    assert_eq!(live.get_crossing(), Some((Alarm::Above, 0)));
    assert_eq!(push(&mut live, 20, 12.0).unwrap().alarm, None);
    assert_eq!(live.get_alarms(), expected);
}

#[test]
fn a_stream_of_directions_is_a_series_of_angles() {
    let mut history = History::stream("wind_dir".into(), None);
    history.aggregate = Aggregate::Last;
    let mut live = watch(history, &[], Settings::default());
    push(&mut live, 0, 350.0).unwrap();
    let (series, _) = live.history.series();
    assert_eq!((series.aggregate, series.is_angle), (Aggregate::Last, true));
}

#[test]
fn an_endless_stream_keeps_a_bounded_history() {
    let mut live = watch(History::stream("fast".into(), None), &[], Settings::default());
    let total = MAX_HISTORY + 6400;
    (0..total as i64).for_each(|step| drop(push(&mut live, step * 3, 1.0)));
    assert_eq!(live.history.readings.steps(), 6400..total);
}
