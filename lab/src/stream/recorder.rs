//! Appends a stream's readings to a CSV file: a column of times, then one for each channel.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::{Channel, Error, Event, Line, LineTime};
use crate::output;
use crate::read::MAX_LINE_BYTES;
use crate::read::names::{ELAPSED, RECEIVED};
use crate::read::rows::{Dialect, cell_text, first_row};
use crate::series::{Clock, Stamp};
use crate::text::{csv_cell, inert, printable};

const DATED: &str = "time";

/// Appends readings to a CSV file that reads back as a table.
pub struct Recorder {
    path: PathBuf,
    file: File,
    /// Empty until the file has one.
    header: Vec<String>,
    /// Whether this stream's kind of time has been checked against the header's.
    has_begun: bool,
    unwritten: String,
}

pub(super) fn error(path: &Path, cause: io::Error) -> Error {
    let path = printable(&path.to_string_lossy());
    Error::Record { path, cause }
}

/// The name of the column for `time`, and its cell.
fn time_cell(LineTime { clock, micros }: &LineTime) -> (&'static str, Stamp) {
    match clock {
        Clock::Elapsed => (ELAPSED, clock.stamp(*micros)),
        Clock::Utc(zone) => (DATED, Stamp::Utc(*micros, zone.offset_at(*micros))),
        _ => (DATED, clock.stamp(*micros)),
    }
}

impl Recorder {
    /// Starts a recording at `path`, or goes on with the one that is there. The file stays locked
    /// until the recorder is dropped.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::resume(path).map_err(|cause| error(path, cause))
    }

    fn resume(path: &Path) -> io::Result<Self> {
        let mut file = output::open_locked(path)?;
        let mut header = Vec::new();
        if file.metadata()?.len() > 0 {
            let mut line = Vec::new();
            BufReader::new((&file).take(MAX_LINE_BYTES as u64)).read_until(b'\n', &mut line)?;
            let mut cells = Vec::new();
            let (row, _) = first_row(&line, Dialect { delimiter: b',' }, &mut cells);
            header.extend((0..row.cells.len()).map(|column| cell_text(row.cell(column))));
            if header.len() < 2 || ![DATED, ELAPSED, RECEIVED].contains(&&*header[0]) {
                return Err(io::Error::other("it is not a recording; choose a new file"));
            }
            let mut last = [0];
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
            // A number that a crash cut short must not read back as a smaller one.
            if last != *b"\n" {
                file.write_all(b"?\n")?;
            }
        }
        Ok(Self {
            path: path.canonicalize()?,
            file,
            header,
            has_begun: false,
            unwritten: String::new(),
        })
    }

    /// Writes the lines among `events`, straight to the operating system.
    pub fn append(&mut self, events: &[Event]) -> Result<(), Error> {
        let now = Stamp::Utc(jiff::Timestamp::now().as_millisecond() * 1000, 0).to_string();
        let added = events.iter().try_for_each(|event| match event {
            Event::Line(line) => self.add(line, &now),
            _ => Ok(()),
        });
        (added.and_then(|()| self.flush())).map_err(|cause| error(&self.path, cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.write_all(self.unwritten.as_bytes())?;
        self.unwritten.clear();
        Ok(())
    }

    fn add(&mut self, line: &Line, now: &str) -> io::Result<()> {
        let (kind, stamp) = line.time.as_ref().map(time_cell).unzip();
        let (kind, known) = (kind.unwrap_or(RECEIVED), self.header.len());
        if known == 0 {
            self.header.push(kind.into());
        } else if !self.has_begun && self.header[0] != kind {
            let cause = "it has another kind of time than this stream; choose a new file";
            return Err(io::Error::other(cause));
        }
        self.has_begun = true;
        let values = self.arrange(&line.channels);
        if self.header.len() > known {
            self.widen(known)?;
        }
        match (stamp, &*self.header[0]) {
            (Some(stamp), own) if own == kind => self.unwritten += &stamp.to_string(),
            (_, ELAPSED) => {}
            _ => self.unwritten += now,
        }
        for value in values {
            self.unwritten.push(',');
            if let Some(value) = value {
                write!(self.unwritten, "{value}").map_err(io::Error::other)?;
            }
        }
        self.unwritten.push('\n');
        Ok(())
    }

    /// The value for each column after the time. New channels join the header.
    fn arrange(&mut self, channels: &[Channel]) -> Vec<Option<f64>> {
        let mut values = vec![None; self.header.len() - 1];
        for channel in channels {
            let name = inert(&channel.name);
            let is_its = |&i: &usize| self.header[i + 1] == name && values[i].is_none();
            if let Some(column) = (0..values.len()).find(is_its) {
                values[column] = Some(channel.value);
            } else {
                self.header.push(name);
                values.push(Some(channel.value));
            }
        }
        values
    }

    /// Writes the header, which had `known` columns. If rows lie under the old one, a wider copy
    /// takes the file's place in one move, so that a crash leaves one or the other.
    fn widen(&mut self, known: usize) -> io::Result<()> {
        let names: Vec<_> = self.header.iter().map(|name| csv_cell(name)).collect();
        let header = names.join(",") + "\n";
        if known == 0 || !self.file.metadata()?.is_file() {
            self.unwritten += &header;
            return Ok(());
        }
        self.flush()?;
        let padding = ",".repeat(names.len() - known) + "\n";
        self.file.rewind()?;
        self.file = output::replace_file(&self.path, |copy| {
            // Locked before the rename, so that the path never names an unlocked file.
            copy.try_lock()?;
            let mut writer = BufWriter::new(copy);
            writer.write_all(header.as_bytes())?;
            for row in BufReader::new(&self.file).split(b'\n').skip(1) {
                writer.write_all(row?.trim_ascii_end())?;
                writer.write_all(padding.as_bytes())?;
            }
            writer.flush()
        })?;
        Ok(())
    }
}
