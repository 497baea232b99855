//! Dialects, encodings, headers and numbers.

use proptest::prelude::*;
use tinycast_lab::read::{DecimalMark, Drivers, MAX_LINE_BYTES, Reason};

use super::*;

fn temperature(row: i64) -> f64 {
    20.0 + (row * 7 % 13) as f64 / 4.0
}

fn clean(rows: i64) -> String {
    table("time,temp,rh", rows, |i| {
        format!("{},{:.2},{}", at(i * 3600), temperature(i), 40 + i % 7)
    })
}

fn narrow(rows: i64) -> String {
    table("time,temp", rows, |i| format!("{},{:.2}", at(i * 3600), temperature(i)))
}

#[test]
fn any_way_of_saving_gives_the_same_series() {
    for text in [clean(3), clean(60), narrow(3), narrow(60)] {
        let (header, body) = text.split_once('\n').unwrap();
        let spaced = text.replace('T', " ");
        let units = ["UTC,°C", "UTC,°C,%"][header.len() / 10];
        let quoted = text.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\"")));
        let (expected, _) = read(&text);
        for variant in [
            text.replace(',', ";"),
            text.replace(',', ";").replace('.', ","),
            spaced.replace(',', ";").replace('.', ","),
            spaced.replace(',', "\t").replace('.', ","),
            spaced.replace(',', " | "),
            spaced.replace(',', ", "),
            spaced.replace(',', " "),
            text.replace(',', "    "),
            spaced.replace(',', " ").replace('.', ","),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', ",\n"),
            text.replace('\n', "\n\n,,\n  \n"),
            text.to_uppercase(),
            text.trim_end().into(),
            quoted.collect(),
            body.into(),
            format!("\u{feff}{text}"),
            format!("sep=,\n{text}"),
            format!("Greenhouse 3, north wall\n\n{text}"),
            format!("Device,HX-2\nExported,2024-02-01 10:00\nInterval,3600\n{text}"),
            format!("# logged by 2 sensors\n# {header}\n{body}"),
            format!("{header}\n{units}\n{body}"),
            format!("{text}Total,123.5\n\nEnd of export"),
            format!("{text}{header}\n# restarted\n"),
        ] {
            let (series, _) = read(&variant);
            assert_eq!(shown(&series.values), shown(&expected.values), "{variant}");
            assert_eq!(series.timeline, expected.timeline, "{variant}");
        }
    }
}

#[test]
fn encodings() {
    let text = clean(5).replace("temp", "Température (°C)");
    let utf16 = |order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect()
    };
    let windows: Vec<_> = text.chars().map(|character| character as u8).collect();
    for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), windows] {
        let (series, _) = read(bytes);
        assert_eq!((&*series.name, series.unit.as_deref()), ("Température (°C)", Some("°C")));
    }
}

#[test]
fn lone_columns() {
    for (text, values) in [
        ("3\n1\n2\n", "3 1 2"),
        ("temp\n1.5\n\n2.5\nNaN\n\"\"\n4\n", "1.5 2.5 _ _ 4"),
        ("temp\n21,5\n22,25\n19,5\n", "21.5 22.25 19.5"),
        ("Starting...\n21.5 C\n21.6 C\n21.4 C\n", "21.5 21.6 21.4"),
        ("temp\n-1.5\n-2.5\n-0.5\n", "-1.5 -2.5 -0.5"),
        ("door\non\noff\nON\n", "1 0 1"),
        ("value\n1\n2\n3\n4\nTotal\n", "1 2 3 4"),
        ("1\n2\n3\n4\n", "1 2 3 4"),
        ("7", "7"),
    ] {
        assert_eq!(shown(&read(text).0.values), values, "{text}");
    }
}

fn cells(cells: &str) -> String {
    let cells: Vec<_> = cells.split('|').collect();
    table("time\tv", cells.len() as i64, |i| format!("{}\t{}", at(i * 60), cells[i as usize]))
}

#[test]
fn the_whole_column_settles_marks_and_units() {
    for (written, values, unit) in [
        ("1,234|2,500|3,000.5", "1234 2500 3000.5", None),
        ("1,234|2,500|3,5", "1.234 2.5 3.5", None),
        ("1.234|2.500|3.000,5", "1234 2500 3000.5", None),
        ("21.375|21.500", "21.375 21.5", None),
        ("21.5°C|22 °C|NA|unavailable|-|#N/A", "21.5 22 _ _ _ _", Some("°C")),
        ("950 W|1.5 kW|2 kW", "950 1500 2000", Some("W")),
        ("730|1.5K|2M", "730 1500 2000000", None),
        ("293.1K|294K", "293.1 294", Some("K")),
    ] {
        let (series, _) = read(cells(written));
        assert_eq!((&*shown(&series.values), series.unit.as_deref()), (values, unit));
    }
    let late = format!("{}0,5", "0|".repeat(1000));
    assert_eq!(read(cells(&late)).0.values[1000], 0.5);
}

#[test]
fn ambiguous_numbers_are_refused() {
    let options = Options::default();
    assert!(refusal(cells("1,234|2,500"), &options).contains("--decimal"));
    assert!(refusal(cells("20 °C|21 °C|70 °F|71 °F"), &options).contains("mixes the units"));
    assert!(refusal(narrow(9).replace('.', ","), &options).contains("decimal marks"));
    let options = Options { decimal: Some(DecimalMark::Point), ..options };
    assert_eq!(read_with(cells("1,234|2,500"), &options).0.values, [1234.0, 2500.0]);
}

#[test]
fn missing_values_can_be_declared() {
    let text = cells("3|-9999|5|-200.0|fault");
    let missing = ["-9999", "-200", "FAULT"].map(String::from).into();
    let (series, summary) = read_with(&text, &Options { missing, ..Options::default() });
    assert_eq!((&*shown(&series.values), summary.notes.len()), ("3 _ 5 _ _", 0));
}

#[test]
fn a_last_line_cut_anywhere_is_never_misread() {
    let time_last = table("v,time", 21, |i| format!("{},{}", temperature(i), at(i * 3600)));
    for text in
        [time_last, narrow(21), clean(21), narrow(21).replace("2024", "\"2024").replace(',', "\",")]
    {
        let (whole, _) = read(&text);
        let last_line = text.trim_end().rfind('\n').unwrap();
        for end in last_line..text.len() {
            let (series, _) = read(&text[..end]);
            assert_eq!(series.values, whole.values[..series.len()], "{}", &text[last_line..end]);
        }
    }
}

#[test]
fn a_torn_line_spoils_only_itself() {
    let text = "a,b,c\n5,2,3\n4\n7,8,\"9\n1,22,3,4\n3,\"two\nlines\",6\n9,1,1\n8,2,2\n";
    let (series, summary) = read(text);
    assert_eq!(series.values, [5.0, 7.0, 3.0, 9.0, 8.0]);
    assert_eq!(summary.skipped_for(Reason::Broken), 2);
}

#[test]
fn a_long_file_is_read_across_buffers() {
    let (series, summary) = read(clean(150_000).replace('\n', "\r\n"));
    assert!(series.values.iter().copied().eq((0..150_000).map(temperature)));
    assert_eq!(summary.to_string(), "temp: 150000 rows, step 1h, 0 gaps");
}

#[test]
fn what_is_no_table_is_refused() {
    let long = "1".repeat(MAX_LINE_BYTES + 1);
    for (text, cause) in [
        (" \n".into(), "empty"),
        ("time,temp\n".into(), "no row"),
        ("PK\x03\x04\x14\0\x06\0\x08\0\0\0!\0".into(), "not a text table"),
        (clean(500) + &long, "bytes long"),
        (long, "bytes long"),
        ("1,".repeat(5000), "columns"),
        (cells("NA|NA"), "has a value"),
    ] {
        let message = refusal(&text, &Options::default());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn names_and_messages_carry_no_escape_codes() {
    let text = "time,\x1b[31mhot\x1b]0;x\x07,kind\n2024-01-01,1,\x1b[2Ja\n2024-01-02,\x1bc,b\n2024-01-03,3,b\n";
    let (series, summary) =
        read_with(text, &Options { drivers: Drivers::All, ..Options::default() });
    let labels = series.drivers[0].labels.as_ref().unwrap().concat();
    let said = [series.name, labels, summary.notes.concat(), refusal(text, &column("\x1b"))];
    assert!(!said.concat().contains(char::is_control));
}

proptest! {
    #[test]
    fn damage_gives_a_series_or_one_line(edits in prop::collection::vec((0..400_usize, "[-0-9,;:\"\n TZ+./é]{0,6}"), 1..6)) {
        let mut text = clean(14).into_bytes();
        for (at, inserted) in edits {
            let at = at.min(text.len() - 2);
            text.splice(at..at + 2, inserted.bytes());
        }
        match read_from(&text[..], &Options { drivers: Drivers::All, ..Options::default() }) {
            Ok((series, _)) => prop_assert!(series.drivers.iter().all(|d| d.values.len() == series.len())),
            Err(error) => prop_assert!(!error.to_string().contains('\n')),
        }
    }
}
