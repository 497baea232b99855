//! Readings as they arrive: from a pipe, a file that grows, or a serial port.
//!
//! A [`Stream`] turns lines into [`Event`]s, and a [`Stepper`] turns one channel of them into
//! steps for a forecaster.
//!
//! ```
//! use tinycast_lab::read::Options;
//! use tinycast_lab::stream::{Event, Stepper, Stream};
//!
//! let options = Options::default();
//! let mut stepper = Stepper::new(&options);
//! let mut ticks = Vec::new();
//! for batch in Stream::from_reader(&b"booting\ntemp:21.5 rh:40\ntemp:21.7 rh:41\n"[..], &options) {
//!     for event in batch? {
//!         if let Event::Line(line) = event {
//!             stepper.push(line.time.as_ref(), line.channels[0].value, |tick| ticks.push(tick));
//!         }
//!     }
//! }
//! assert_eq!([ticks[0].value, ticks[1].value], [21.5, 21.7]);
//! # Ok::<(), tinycast_lab::stream::Error>(())
//! ```

mod codes;
mod fields;
mod formats;
mod recorder;
mod source;
mod stepper;
mod table;

use std::io::{self, Read};
use std::path::Path;

use memchr::memchr2;
pub use recorder::Recorder;
pub use source::Source;
pub(crate) use source::open_port;
pub use stepper::{Stepper, Tick};

use crate::read::{MAX_LINE_BYTES, Options};
use crate::series::Clock;
use crate::text::excerpt;
use codes::StreamCodeFilter;
use formats::Parser;

use source::{Arrival, Connection};

/// The most channels in one stream. Further ones are left out.
pub const MAX_CHANNELS: usize = 256;

/// Why a stream cannot start or go on. No line of text is such a reason.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("cannot read {name}: {cause}")]
    Read { name: String, cause: io::Error },
    #[error("cannot open {port}: {cause}; {advice}")]
    Port { port: String, cause: String, advice: String },
    #[error("cannot record to {path}: {cause}")]
    Record { path: String, cause: io::Error },
}

/// Something that happened on a stream. All its text is safe to print.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A line with readings.
    Line(Line),
    /// The start of a line with none, such as a boot message or a header.
    Ignored(String),
    /// Something that the user should know, said once.
    Note(String),
    /// The port or file was opened, or opened again.
    Connected,
    /// The port or file went away, for this reason. The stream keeps trying to get it back.
    Lost(String),
}

/// The readings on one line.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// The time that the line gives, if any.
    pub time: Option<LineTime>,
    /// At least one reading.
    pub channels: Vec<Channel>,
}

/// A time on a line.
#[derive(Clone, Debug, PartialEq)]
pub struct LineTime {
    /// What it counts.
    pub clock: Clock,
    /// Microseconds on that clock.
    pub micros: i64,
}

/// One named reading.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// Its label, or else `value` or `column 2`. Where a stream carries several sensors it ends
    /// with the sensor or topic, as in `temp@attic`.
    pub name: String,
    /// The unit that came with it.
    pub unit: Option<String>,
    /// A finite number, or NaN for a missing reading.
    pub value: f64,
}

/// Yields the events of whatever has arrived, in batches, until a pipe ends.
///
/// It blocks, so give it a thread. A silent port or file yields an empty batch several times a
/// second, which is the moment to stop; a silent pipe yields nothing.
pub struct Stream {
    connection: Connection,
    parser: Parser,
    recorder: Option<Recorder>,
    /// `None` if missing-value codes stay values.
    code_filter: Option<StreamCodeFilter>,
    /// The line that has not ended yet.
    partial: Vec<u8>,
    /// Whether that line may have begun before the port was opened.
    joined_late: bool,
    /// Such a line, until the next shows whether it was whole.
    doubtful: Option<Vec<u8>>,
    ended: bool,
}

impl Stream {
    /// Opens `source`. Of `options`, those that say how to read a row apply: the time, zone, date
    /// order, time unit, decimal mark, missing values and filters.
    pub fn open(source: &Source, options: &Options) -> Result<Self, Error> {
        Ok(Self::new(Connection::open(source)?, options))
    }

    /// A stream that ends when `reader` does.
    pub fn from_reader(reader: impl Read + Send + 'static, options: &Options) -> Self {
        Self::new(Connection::pipe(reader), options)
    }

    fn new(connection: Connection, options: &Options) -> Self {
        Self {
            connection,
            parser: Parser::new(options),
            recorder: None,
            code_filter: (!options.keeps_missing_codes).then(StreamCodeFilter::default),
            partial: Vec::new(),
            joined_late: false,
            doubtful: None,
            ended: false,
        }
    }

    /// Appends every line's readings to the CSV file at `path` before yielding them. A file that
    /// is there already must be a recording.
    pub fn record(&mut self, path: &Path) -> Result<(), Error> {
        self.recorder = Some(Recorder::open(path)?);
        Ok(())
    }

    fn split_lines(&mut self, mut bytes: &[u8], events: &mut Vec<Event>) {
        loop {
            let end = memchr2(b'\n', b'\r', bytes);
            let piece = &bytes[..end.unwrap_or(bytes.len())];
            let room = MAX_LINE_BYTES + 1 - self.partial.len();
            self.partial.extend(&piece[..piece.len().min(room)]);
            let Some(end) = end else { return };
            self.end_line(events);
            bytes = &bytes[end + 1..];
        }
    }

    fn end_line(&mut self, events: &mut Vec<Event>) {
        if std::mem::take(&mut self.joined_late) {
            self.doubtful = Some(std::mem::take(&mut self.partial));
        } else if !self.partial.is_empty() {
            self.settle_doubt(self.partial.len(), events);
            match self.partial.len() {
                ..=MAX_LINE_BYTES => self.parser.parse(&self.partial, events),
                _ => events.push(ignored(&self.partial)),
            }
            self.partial.clear();
        }
    }

    /// `3.5` before `23.6` is the tail of a line, and no reading. A header may be any length.
    fn settle_doubt(&mut self, next_length: usize, events: &mut Vec<Event>) {
        match self.doubtful.take() {
            Some(line) if line.len() < next_length && line.iter().any(u8::is_ascii_digit) => {
                events.push(ignored(&line));
            }
            Some(line) => self.parser.parse(&line, events),
            None => {}
        }
    }

    fn next_batch(&mut self) -> Result<Vec<Event>, Error> {
        let mut buffer = [0; 16 * 1024];
        let mut events = Vec::new();
        match self.connection.receive(&mut buffer)? {
            Arrival::Bytes(count) => self.split_lines(&buffer[..count], &mut events),
            Arrival::Silence => self.settle_doubt(0, &mut events),
            Arrival::Connected { mid_line } => {
                self.joined_late = mid_line;
                events.push(Event::Connected);
            }
            Arrival::Lost(reason) => {
                self.settle_doubt(0, &mut events);
                self.partial.clear();
                events.push(Event::Lost(reason));
            }
            Arrival::End => {
                self.ended = true;
                self.end_line(&mut events);
            }
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.append(&events)?;
        }
        // After the recorder, which keeps the raw readings.
        if let Some(code_filter) = &mut self.code_filter {
            code_filter.filter_events(&mut events);
        }
        Ok(events)
    }
}

fn ignored(line: &[u8]) -> Event {
    Event::Ignored(excerpt(&String::from_utf8_lossy(line)))
}

impl Iterator for Stream {
    type Item = Result<Vec<Event>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = (!self.ended).then(|| self.next_batch())?;
        self.ended |= batch.is_err();
        Some(batch)
    }
}
