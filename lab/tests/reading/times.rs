//! Stamps, counters and zones.

use tinycast_lab::read::{DateOrder, Reason, Time};

use super::*;

const EPOCH: i64 = 1_704_844_800;

fn written(header: &str, format: &str, step: i64, rows: i64) -> String {
    table(header, rows, |i| format!("{},{}", at(i * step).strftime(format), i * i % 11))
}

fn in_zone(zone: &str) -> Options {
    Options { zone: zone.parse().ok(), ..Options::default() }
}

#[test]
fn every_spelling_gives_the_same_times() {
    let (expected, _) = read(written("time,v", "%F %T", 3600, 100));
    for (header, format) in [
        ("time,v", "%d/%m/%Y %H:%M"),
        ("time,v", "%-m/%-d/%y %-I:%M %p"),
        ("time,v", "%d.%m.%y %H:%M:%S"),
        ("time,v", "%y-%m-%d %H:%M"),
        ("time,v", "\"%b %d, %Y %H:%M\""),
        ("time,v", "%Y%m%d%H%M"),
        ("date,time,v", "%d/%m/%Y,%T"),
        ("", "%-H:%-M:%-S,%Y.%-m.%-d"),
        ("Date,Time,v", "%d/%m/%Y,%H.%M.%S"),
        ("", "%Y,%m,%d,%H"),
        ("MESS_DATUM,v", "%Y%m%d%H"),
        ("time,v", "%Y/%-m/%-d (%A) %-H:%-M:%-S"),
        ("Date,Hour,v", "%F,%-H"),
        ("date,time,v", "%Y%m%d,%H%M"),
        ("year,month,day,hour,v", "%Y,%-m,%-d,%-H"),
        ("YY,MM,DD,hh,mm,v", "%Y,%m,%d,%H,%M"),
        ("Year,Month,Day,Time,v", "%Y,%B,%d,%H:%M"),
        ("YEAR,DOY,HR,v", "%Y,%j,%H"),
        ("exported,time,v", "2024-03-01 09:30,%F %T"),
    ] {
        let (series, _) = read(written(header, format, 3600, 100));
        assert_eq!(
            (&series.timeline, &series.values),
            (&expected.timeline, &expected.values),
            "{format}"
        );
    }
}

#[test]
fn numeric_times() {
    let utc = "2024-01-10T00:01:00Z";
    for (header, start, step, second) in [
        ("timestamp,v", EPOCH as f64, 60.0, utc),
        ("", EPOCH as f64, 60.0, utc),
        ("Time,v", EPOCH as f64 * 1e3, 6e4, utc),
        ("time,v", EPOCH as f64 * 1e9, 6e10, utc),
        ("date,v", 45301.0, 0.25, "2024-01-10T06:00:00"),
        ("date,v", 20240110.0, 1.0, "2024-01-11T00:00:00"),
        ("Year,v", 1990.0, 1.0, "1991-01-01T00:00:00"),
        ("millis,v", 1.7e9, 1000.0, "1700001"),
        ("Time (s),v", 0.0, 0.5, "0.5"),
        ("time_ms,v", 0.0, 20.0, "0.02"),
        ("time,v", 1000.0, 500.0, "1.5"),
    ] {
        let (series, _) =
            read(table(header, 12, |i| format!("{},{}", start + step * i as f64, i % 3)));
        assert_eq!(
            (&*stamp(&series, 1), series.len(), series.values[2]),
            (second, 12, 2.0),
            "{header}"
        );
    }
}

#[test]
fn day_and_month_are_settled_by_the_whole_column_or_asked_for() {
    // The 13th comes long after the first rows.
    let (late, _) = read(written("time,v", "%m/%d/%Y %H:%M", 60, 5000));
    assert_eq!(stamp(&late, 0), "2024-01-10T00:00:00");
    let months = table("month,v", 30, |i| format!("01/{:02}/{},1", i % 12 + 1, 2020 + i / 12));
    assert_eq!(read(months).1.step, "1mo");

    for ambiguous in
        [written("date,v", "%d/%m/%Y", 86_400, 3), written("time,v", "%d/%m/%y %T", 60, 50)]
    {
        assert!(refusal(&ambiguous, &Options::default()).contains("--date-order"));
        let options = Options { date_order: Some(DateOrder::DayFirst), ..Options::default() };
        assert_eq!(stamp(&read_with(ambiguous, &options).0, 0), "2024-01-10T00:00:00");
    }
    assert_eq!(read(written("day (dd/mm/yyyy),v", "%d/%m/%Y", 86_400, 3)).1.step, "1d");
    let mixed = "date,v\n13/01/2024,1\n01/14/2024,2\n";
    assert!(refusal(mixed, &Options::default()).contains("do not fit one order"));
}

#[test]
fn a_wrap_is_no_reboot() {
    let wrapping =
        table("millis,v", 6, |i| format!("{},{}", (4_294_965_000 + i * 1000) % (1 << 32), 9 - i));
    assert_eq!(shown(&read(wrapping).0.values), "9 8 7 6 5 4");
    let (series, summary) =
        read(table("millis,v", 10, |i| format!("{},{}", 1000 + i % 5 * 1000, 9 - i)));
    assert_eq!(shown(&series.values), "9 8 7 6 5 _ 4 3 2 1 0");
    assert!(summary.notes[0].contains("restarts 1 time"));
    let grouped = "time;v\n998;5,5\n1.998;3\n2.998;4\n3.998;1\n4.998;2\n";
    assert_eq!(read(grouped).1.to_string(), "v: 5 rows, step 1s, 0 gaps");
    let torn = "millis,v\n11000,5\n12000,3\n00,9\n14000,1\n15000,2\n";
    assert_eq!(shown(&read(torn).0.values), "5 3 _ 1 2");
    let midnight = "time,v\n23:58:00,5\n23:59:00,3\n00:00:00,4\n00:01:00,1\n";
    assert_eq!(shown(&read(midnight).0.values), "5 3 4 1");
}

#[test]
fn rows_are_put_in_order_unless_there_is_no_time() {
    let text = "date,v\n2024-01-04,4\n2024-01-03,3\n2024-01-01,1\n2024-01-01,2\n";
    assert_eq!(shown(&read(text).0.values), "1.5 _ 3 4");
    let (series, summary) = read_with(text, &Options { time: Time::None, ..Options::default() });
    assert_eq!(
        (&*shown(&series.values), &*stamp(&series, 4), summary.first),
        ("4 3 1 2", "5", None)
    );
}

#[test]
fn the_repeated_hour_is_averaged_unless_a_zone_parts_it() {
    let rows = ["01:00,1", "02:00,2", "02:00,4", "03:00,5", "04:00,6"]
        .map(|row| format!("2024-10-27 {row}\n"));
    assert_eq!(shown(&read(rows.concat()).0.values), "1 3 5 6");
    for text in [rows.concat(), rows.into_iter().rev().collect()] {
        let (series, summary) = read_with(text, &in_zone("Europe/Berlin"));
        assert_eq!(shown(&series.values), "1 2 4 5 6");
        assert_eq!(stamp(&series, 2), "2024-10-27T02:00:00+01:00");
        assert_eq!(summary.first.unwrap().to_string(), "2024-10-26T23:00:00Z");
    }
}

#[test]
fn offsets_give_instants_and_a_local_calendar() {
    let text = "time,v\n2024-03-30T00:00+01:00,1\n2024-03-31T00:00+01:00,2\n2024-04-01T00:00+02:00,4\n2024-04-02T00:00+02:00,3\n";
    let (series, summary) = read(text);
    assert_eq!((&*summary.step, &*stamp(&series, 4)), ("1d", "2024-04-02T22:00:00Z"));
    assert!((0..9).all(|i| series.timeline.local(i).unwrap().0 % 86_400_000_000 == 0));

    let hourly = table("time,v", 48, |i| format!("{}Z,1", at((i + 5) * 3600)));
    let days = Options {
        every: "1d".parse().ok(),
        aggregate: Some(tinycast_lab::read::Aggregate::Sum),
        ..in_zone("-05:00")
    };
    assert_eq!(read_with(hourly, &days).0.values, [24.0, 24.0]);
}

#[test]
fn a_stray_stamp_costs_one_row_and_no_memory() {
    for stray in ["2165-01-10T00:00:00", "1970-01-01T00:00:05"] {
        let text = written("time,v", "%FT%T", 1, 100).replace("2024-01-10T00:00:50", stray);
        let (series, summary) = read(text);
        assert_eq!((series.len(), summary.skipped_for(Reason::StrayTime)), (100, 1));
    }
    let apart = table("time,v", 100, |i| format!("{},1", at(i + i / 50 * 100_000_000)));
    assert!(refusal(apart, &Options::default()).contains("gap after 2024-01-10T00:00:49"));
}

#[test]
fn times_that_cannot_be_read_are_never_ignored() {
    let message = refusal("time,v\nJan 10 10:00,1\nJan 10 11:00,2\n", &Options::default());
    assert!(message.contains("`Jan 10 10:00`") && message.contains("--time none"), "{message}");
    assert!(refusal(written("date,v", "%F", 1, 9), &Options::default()).contains("every row"));
}

#[test]
fn typed_times_find_their_steps() {
    let (series, _) = read_with(written("time,v", "%F %T", 3600, 30), &in_zone("+01:00"));
    let timeline = series.slice(2..30).timeline;
    let index = |text| timeline.index(timeline.parse_time(text).unwrap());
    assert_eq!(index("2024-01-10 05:30"), Some(3));
    assert_eq!(index("2024-01-10T05:00Z"), Some(4));
    assert_eq!(index("12 Jan 2024"), Some(46));
    assert_eq!(index("2024-01-10"), None);
    assert!(timeline.parse_time("01/02/2024").is_err());
}
