//! Line formats, sources, steps and recordings.

use std::fs::{self, File};
use std::io::{Cursor, Write};
use std::path::Path;

use tinycast_lab::read::{Aggregate, MAX_LINE_BYTES};
use tinycast_lab::stream::{Event, Line, Source, Stepper, Stream, Tick};

use super::*;

fn stream(text: &str) -> Stream {
    Stream::from_reader(Cursor::new(text.to_owned()), &Options::default())
}

fn lines(stream: Stream) -> impl Iterator<Item = Line> {
    stream.flat_map(Result::unwrap).filter_map(|event| match event {
        Event::Line(line) => Some(line),
        _ => None,
    })
}

fn describe(line: Line) -> String {
    let time = line.time.map(|time| time.clock.stamp(time.micros).to_string());
    let channels = line
        .channels
        .into_iter()
        .map(|it| format!("{}={}{}", it.name, it.value, it.unit.unwrap_or_default()));
    time.into_iter().chain(channels).collect::<Vec<_>>().join(" ")
}

pub fn ticks(text: &str, options: &Options) -> Vec<Tick> {
    let lines: Vec<_> = lines(Stream::from_reader(Cursor::new(text.to_owned()), options)).collect();
    let mut stepper = Stepper::new(options).with_channel(&lines[0].channels[0]);
    let mut ticks = Vec::new();
    for line in lines {
        stepper.push(line.time.as_ref(), line.channels[0].value, |tick| ticks.push(tick));
    }
    stepper.finish(|tick| ticks.push(tick));
    ticks
}

pub fn values(ticks: &[Tick]) -> String {
    shown(&ticks.iter().map(|tick| tick.value).collect::<Vec<_>>())
}

#[test]
fn line_formats() {
    for (text, expected) in [
        ("21.5\r\nnan\r\n-3", "value=21.5 | value=NaN | value=-3"),
        ("231 156\n7\t8", "column 1=231 column 2=156 | column 1=7 column 2=8"),
        ("21.5 C", "value=21.5C"),
        (
            "millis,temp,rh\n998, 21.5, 40\n1998,,err",
            "0.998 temp=21.5 rh=40 | 1.998 temp=NaN rh=NaN",
        ),
        ("Datum;Zeit;T\n31.01.2024;10:00;21,5", "2024-01-31T10:00:00 T=21.5"),
        ("2024-01-31 10:00:00,21.5", "2024-01-31T10:00:00 value=21.5"),
        ("1706695200,21.5", "2024-01-31T10:00:00Z column 2=21.5"),
        ("temp:21.5C,rh:40\tco2:600", "temp=21.5C rh=40 co2=600"),
        ("Humidity: 45.00%  Air temp: 23.00°C 73.40°F", "Humidity=45% Air temp=23°C"),
        ("Temperature = 23.5 *C", "Temperature=23.5*C"),
        ("sensor:512", "sensor=512"),
        ("10:00:01.500 -> 21.5", "36001.5 value=21.5"),
        ("2024-01-31 10:00:00 t=1 h=2", "2024-01-31T10:00:00 t=1 h=2"),
        (
            ">temp:21.5§°C|np\n>rpm:1500:7;1600:8\n>path:1:2|xy\n>:a log",
            "temp=21.5°C | 1.5 rpm=7 | 1.6 rpm=8",
        ),
        (
            r#"{"ENERGY":{"Power":"12"},"Time":"2024-01-31T10:00:00"}"#,
            "2024-01-31T10:00:00 ENERGY.Power=12",
        ),
        (r#"{"sensor":"attic","ts":1706695200000,"v":null}"#, "2024-01-31T10:00:00Z v@attic=NaN"),
        ("home/a {\"t\":1}\nhome/b 2", "t@home/a=1 | home/b=2"),
        (r#"{"fw":"1.2.30","seen":"2024-01-31T10:00Z","v":1}"#, "2024-01-31T10:00:00Z v=1"),
        ("a,1\nb,2", "column 2@a=1 | column 2@b=2"),
        ("\x1b[32mt\x07:1\x1b[0m", "t�=1"),
    ] {
        assert_eq!(lines(stream(text)).map(describe).collect::<Vec<_>>().join(" | "), expected);
    }
}

#[test]
fn other_lines_are_counted_and_change_nothing() {
    let long = "7".repeat(MAX_LINE_BYTES + 1);
    let noise = [
        "rst:0x1 (POWERON_RESET),boot:0x13",
        "load:0x3fff0018,len:4",
        "IP: 192.168.1.4",
        "Retry 3",
        "Found 2 sensors",
        "WiFi lost",
        "{\"a\":1,\"b",
        "5,6,7",
        "-----",
        "3 retries",
        &long,
    ];
    let text = format!("a,b\n1,2\n{}\n3,4\n", noise.join("\n"));
    assert_eq!(lines(stream(&text)).map(describe).collect::<Vec<_>>(), ["a=1 b=2", "a=3 b=4"]);
    let ignored =
        stream(&text).flat_map(Result::unwrap).filter(|event| matches!(event, Event::Ignored(_)));
    assert_eq!(ignored.count(), noise.len() + 1);
}

#[test]
fn stamped_readings_keep_their_gaps() {
    let options = Options::default();
    let stamped = |seconds: &[i64]| {
        table("", seconds.len() as i64, |i| format!("{},{i}", at(seconds[i as usize])))
    };
    assert_eq!(values(&ticks(&stamped(&[0, 60, 119, 180, 361, 420]), &options)), "0 1 2 3 _ _ 4 5");
    assert_eq!(
        values(&ticks(&stamped(&[0, 1, 2, 3, 4_000_000_000, 5, 6]), &options)),
        "0 1 2 3 4 5 6"
    );
    let counter = "millis,v\n4294965000,1\n4294966000,2\n4294967000,3\n704,4\n1704,5\n30,6\n";
    assert_eq!(values(&ticks(counter, &options)), "1 2 3 4 5 _ 6");
}

#[test]
fn a_stream_makes_the_same_steps_as_a_file() {
    let text = table("time,v", 200, |i| {
        format!("{},{}", at(420 + (i + i / 150 * 40) * 60 - i % 2), i * 20 + i * i % 17)
    });
    for span in ["1m", "15m"] {
        for aggregate in [
            None,
            Some(Aggregate::Sum),
            Some(Aggregate::Change),
            Some(Aggregate::TimeWeighted),
            Some(Aggregate::Max),
            Some(Aggregate::Last),
        ] {
            let options = Options { aggregate, ..every(span) };
            let (ticks, (series, _)) = (ticks(&text, &options), read_with(&text, &options));
            assert_eq!(values(&ticks), shown(&series.values), "{span} {aggregate:?}");
            assert_eq!(ticks[9].stamp, series.timeline.stamp(9));
        }
    }
}

#[test]
fn lines_without_times_are_aggregated_as_in_a_file() {
    let text = "10\n12\n15\n19\n24\n";
    for (span, aggregate, expected) in [
        ("1", Aggregate::Change, "_ 2 3 4 5"),
        ("1m", Aggregate::Change, "_ 2 3 4 5"),
        ("2", Aggregate::Sum, "22 34"),
    ] {
        let options = Options { aggregate: Some(aggregate), ..every(span) };
        assert_eq!(values(&ticks(text, &options)), expected);
        assert_eq!(shown(&read_with(text, &options).0.values), expected);
    }
}

#[test]
fn ambiguous_dates_still_put_readings_in_their_steps() {
    let text = table("time,v", 10, |minute| format!("01/02/2024 10:0{minute}:00,{minute}"));
    assert_eq!(values(&ticks(&text, &every("5m"))), "2 7");
}

#[test]
fn a_counter_may_have_grouped_thousands() {
    for (name, separator) in [("millis", '.'), ("millis", ','), ("time (ms)", '.')] {
        let text = table(&format!("{name}\tv"), 40, |row| match 500 * row {
            millis @ ..1000 => format!("{millis}\t7"),
            millis => format!("{}{separator}{:03}\t7", millis / 1000, millis % 1000),
        });
        let (_, summary) = read(&text);
        assert_eq!((&*summary.step, summary.steps, summary.notes.len()), ("500ms", 40, 0));
    }
    let fractions = table("time (ms),v", 40, |row| format!("{:.3},7", row as f64 / 2.0));
    assert_eq!(read(fractions).0.timeline.step_seconds(), Some(0.0005));
    let ticks = ticks("millis,v\n500,1\n1.000,2\n1.500,3\n", &Options::default());
    assert_eq!(ticks[2].stamp.time(), 1_500_000);
}

#[test]
fn a_recording_keeps_a_missing_value_code() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out.csv");
    record(">a:1000:21\n>a:2000:-127\n", &path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "elapsed (s),a\n1,21\n2,-127\n");
}

fn record(text: &str, path: &Path) -> Result<(), String> {
    let mut stream = stream(text);
    stream.record(path).map_err(|error| error.to_string())?;
    stream.try_for_each(|batch| batch.map(drop).map_err(|error| error.to_string()))
}

#[test]
fn a_recording_grows_by_rows_and_columns_and_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    record(">a:1000:1.5\n>=b,c:1000:7\n>a:2000:nan\n", &path).unwrap();
    File::options().append(true).open(&path).unwrap().write_all(b"3,2").unwrap();
    record(">a:4000:4\n>=b,c:4000:8\n", &path).unwrap();
    let golden = "elapsed (s),a,\"'=b,c\"\n1,1.5,\n1,,7\n2,NaN,\n3,2?\n4,4,\n4,,8\n";
    assert_eq!(fs::read_to_string(&path).unwrap(), golden);
    assert_eq!(shown(&read(golden).0.values), "1.5 _ _ 4");
    assert!(record("1\n", &path).unwrap_err().contains("another kind of time"));

    fs::write(&path, "my notes").unwrap();
    assert!(record("1\n", &path).unwrap_err().contains("not a recording"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "my notes");
}

#[test]
fn a_burst_without_times_reads_back_row_for_row() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    record(">a:3\n>b:9\n>a:1\n>b:8\n>a:2\n", &path).unwrap();
    assert_eq!(read(fs::read(&path).unwrap()).0.values, [3.0, 1.0, 2.0]);
}

/// The next `count` events, in a word each.
fn next_events(stream: &mut Stream, count: usize) -> String {
    let word = |event| match event {
        Event::Line(line) => line.channels[0].value.to_string(),
        Event::Connected => "connected".into(),
        Event::Lost(_) => "lost".into(),
        _ => "ignored".into(),
    };
    let events = stream.take(100).flat_map(Result::unwrap).take(count);
    events.map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_followed_file_may_grow_in_pieces_and_be_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log.txt");
    let mut file = File::create(&path).unwrap();
    file.write_all(b"1\n2").unwrap();
    let mut stream = Stream::open(&Source::Follow(path.clone()), &Options::default()).unwrap();
    assert_eq!(next_events(&mut stream, 2), "connected 1");
    file.write_all(b"3\n").unwrap();
    assert_eq!(next_events(&mut stream, 1), "23");
    fs::write(&path, "4\n").unwrap();
    assert_eq!(next_events(&mut stream, 3), "lost connected 4");
}

#[cfg(target_os = "linux")]
#[test]
fn a_port_comes_back_after_an_unplug() {
    use serialport::{SerialPort, TTYPort};

    let folder = tempfile::tempdir().unwrap();
    let link = folder.path().join("sensor");
    let plug_in = || {
        let (device, port) = TTYPort::pair().unwrap();
        std::os::unix::fs::symlink(port.name().unwrap(), &link).unwrap();
        device
    };
    let source = Source::Serial { port: link.to_str().unwrap().into(), baud: 115_200 };
    assert!(Stream::open(&source, &Options::default()).is_err());
    let mut device = plug_in();
    let mut stream = Stream::open(&source, &Options::default()).unwrap();
    device.write_all(b"1.5\r\n21.6\r\n2").unwrap();
    assert_eq!(next_events(&mut stream, 3), "connected ignored 21.6");
    fs::remove_file(&link).unwrap();
    drop(device);
    assert_eq!(next_events(&mut stream, 1), "lost");
    let mut device = plug_in();
    assert_eq!(next_events(&mut stream, 1), "connected");
    device.write_all(b"3\n").unwrap();
    assert_eq!(next_events(&mut stream, 1), "3");
}

#[test]
fn an_id_that_comes_again_parts_sensors_and_a_counter_does_not() {
    let last_lines = |ids: [u32; 5]| {
        let text = ids.map(|id| format!("{{\"id\":{id},\"t\":1}}\n")).concat();
        lines(stream(&text)).skip(2).map(describe).collect::<Vec<_>>()
    };
    assert_eq!(last_lines([7, 9, 7, 9, 3]), ["t=1", "t@9=1", "t@3=1"]);
    assert_eq!(last_lines([1, 2, 3, 4, 5]), ["t=1"; 3]);
}
