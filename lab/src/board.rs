//! The computer's side of a board that runs tinycast's firmware, real or emulated.

mod emulator;
mod error;
pub mod image;
mod link;
pub mod log;
mod settings;
mod verify;
mod watch;
mod wire;

pub use emulator::Emulator;
pub use error::{Error, Result, explain};
pub use settings::Changes;
pub use verify::{Mismatch, Verdict};
pub use watch::{Event, Health, Plan, Step, Watch};
pub use wire::Target;

use crate::drivers::{self, Role};
use crate::file::ModelFile;
use crate::text::{list, printable};
use link::Link;
use tinycast_core::format::Tag;
use tinycast_core::link::{self as message, Entry, Fed, PointBits, Refusal, Reply, Report};
use tinycast_core::link::{Request, Sensor, Settings, Source, Status};

/// A connection to a board.
pub struct Board {
    link: Link,
    hello: Hello,
    knew_time: bool,
}

/// What a board and its firmware are.
#[derive(Clone, Debug, PartialEq)]
pub struct Hello {
    /// Such as `microbit-v1`.
    pub board: String,
    /// The firmware's release.
    pub firmware: String,
    /// Its version of the link.
    pub version: u16,
    /// The kinds of model that it runs.
    pub kinds: Vec<Tag>,
    /// The largest model file that it holds.
    pub flash_bytes: usize,
    /// The most RAM that a model may need.
    pub ram_bytes: usize,
    /// The entries that its log holds.
    pub log_entries: usize,
    /// Whether it stores in flash, or else in RAM.
    pub has_flash: bool,
}

/// The model that a board runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Running {
    /// What it is, such as `ar:lags=29`.
    pub spec: String,
    /// The column that it was trained on.
    pub column: Option<String>,
    /// Where it came from.
    pub source: Source,
    /// Why a pushed or built-in model was passed over for it.
    pub passed_over: Option<Refusal>,
    /// The length of its step on this board.
    pub step: tinycast_core::Step,
    /// The steps that it forecasts.
    pub horizon: usize,
    /// Its file's length.
    pub bytes: usize,
    /// The RAM that it runs in.
    pub ram_bytes: usize,
    /// Its file's checksum.
    pub checksum: u32,
    /// What it subtracts from each reading.
    pub origin: f32,
}

/// Reads the one kind of reply that a request has.
macro_rules! reply {
    ($pattern:pat => $value:expr) => {
        |reply: Reply| if let $pattern = reply { Some($value) } else { None }
    };
}

impl Board {
    /// Greets a board, and sets its clock to this computer's.
    pub fn connect(target: &Target) -> Result<Self> {
        let mut board = Self::send_hello(target)?;
        board.set_clock()?;
        Ok(board)
    }

    /// As [`connect`](Self::connect), but `None` if there is no micro:bit's port, or if nothing
    /// answers the hello. A timeout after the hello is an error.
    pub fn probe(target: &Target) -> Result<Option<Self>> {
        let mut board = match Self::send_hello(target) {
            Err(Error::NotFound | Error::Silent(_)) => return Ok(None),
            board => board?,
        };
        board.set_clock()?;
        Ok(Some(board))
    }

    fn send_hello(target: &Target) -> Result<Self> {
        let mut link = Link::new(target.open()?);
        let hello = link.ask(Request::Hello, reply!(Reply::Hello(hello) => hello.into()))?;
        link.start_counting();
        Ok(Self { link, hello, knew_time: false })
    }

    /// What it said of itself.
    pub fn hello(&self) -> &Hello {
        &self.hello
    }

    /// Whether it had the time before its clock was set. It loses that with each restart.
    pub fn knew_time(&self) -> bool {
        self.knew_time
    }

    /// The frames that went missing in either direction since it was greeted.
    pub fn lost_frames(&self) -> u64 {
        self.link.lost_frames()
    }

    /// How it is doing.
    pub fn status(&mut self) -> Result<Status> {
        self.link.ask(Request::Status, reply!(Reply::Status(status) => status))
    }

    /// The model that it runs.
    pub fn running(&mut self) -> Result<Running> {
        self.link.ask(Request::Running, reply!(Reply::Running(running) => running.into()))
    }

    /// Its settings.
    pub fn settings(&mut self) -> Result<Settings> {
        self.link.ask(Request::Settings, reply!(Reply::Settings(settings) => settings))
    }

    /// Stores changes to its settings, and returns all of them.
    pub fn set(&mut self, changes: &Changes) -> Result<Settings> {
        let old = self.settings()?;
        let new = changes.apply(old);
        if old.sensor == Sensor::Computer
            && new.sensor != old.sensor
            && self.running()?.source == Source::Pushed
        {
            check_drivers(&self.file()?, new.sensor)?;
        }
        if new != old {
            self.tell(Request::Set(new))?;
        }
        Ok(new)
    }

    /// Has it store a model and run it. If this fails, it goes on with the one that it had.
    /// `progress` is told the bytes that have been sent.
    pub fn push(&mut self, file: &ModelFile, progress: impl FnMut(usize)) -> Result<()> {
        let settings = self.settings()?;
        check_drivers(file, settings.sensor)?;
        // The board checks this too, but only after the wait for the upload.
        settings.pace(file.model().step())?;
        self.upload(file, progress)?;
        self.tell(Request::Keep)
    }

    /// Has it drop the model that was pushed, and all that was learned.
    pub fn clear(&mut self) -> Result<()> {
        self.tell(Request::Clear)
    }

    /// Restarts it, and waits until it is back.
    pub fn restart(&mut self) -> Result<()> {
        self.tell(Request::Restart)?;
        self.link.ask(Request::Hello, reply!(Reply::Hello(_) => ()))?;
        self.set_clock()
    }

    /// Its log, oldest first. `progress` is told the entries that have come.
    pub fn log(&mut self, progress: impl FnMut(usize)) -> Result<Vec<Entry>> {
        let packed =
            self.download(usize::MAX, |from, count| Request::Log { from, count }, progress);
        Ok(packed?.into_iter().filter_map(Entry::unpack).collect())
    }

    fn set_clock(&mut self) -> Result<()> {
        self.knew_time = self.status()?.time.is_some();
        let now = jiff::Timestamp::now();
        let offset = 1_000_000 * i64::from(jiff::tz::TimeZone::system().to_offset(now).seconds());
        self.tell(Request::SetClock(now.as_microsecond() + offset))
    }

    fn tell(&mut self, request: Request) -> Result<()> {
        self.link.ask(request, reply!(Reply::Done => ()))
    }

    fn upload(&mut self, file: &ModelFile, progress: impl FnMut(usize)) -> Result<()> {
        self.tell(Request::Upload { bytes: file.bytes().len() as u32 })?;
        self.send(file.bytes(), |offset, bytes| Request::Piece { offset, bytes }, progress)
    }

    /// Starts a trial, in place of any that is under way.
    fn try_out(&mut self, file: &ModelFile) -> Result<()> {
        self.tell(Request::Resume)?;
        self.upload(file, drop)?;
        self.tell(Request::Try)
    }

    /// The file of the model that it runs.
    pub fn file(&mut self) -> Result<ModelFile> {
        let bytes = self.download(usize::MAX, |from, count| Request::File { from, count }, drop)?;
        Ok(ModelFile::from_bytes(&bytes).map_err(crate::Error::from)?)
    }

    fn feed(&mut self, fed: Fed, drivers: &[f32]) -> Result<Report> {
        let drivers = bytemuck::cast_slice(drivers);
        self.send(drivers, |offset, bytes| Request::Drivers { offset, bytes }, drop)?;
        self.link.ask(Request::Feed(fed), reply!(Reply::Step(report) => report))
    }

    /// The forecast of a report, unless the board has moved on to the next.
    fn forecast(&mut self, report: &Report) -> Result<Option<Vec<PointBits>>> {
        let request = |from, count| Request::Forecast { from, count };
        let points = self.download(report.points as usize, request, drop)?;
        Ok(Some(points).filter(|points| message::digest(points.iter().copied()) == report.digest))
    }

    fn send<'b>(
        &mut self,
        bytes: &'b [u8],
        request: impl Fn(u32, &'b [u8]) -> Request<'b>,
        mut progress: impl FnMut(usize),
    ) -> Result<()> {
        let mut sent = 0;
        while sent < bytes.len() {
            let end = bytes.len().min(sent + self.link.piece_bytes());
            self.tell(request(sent as u32, &bytes[sent..end]))?;
            sent = end;
            progress(sent);
        }
        Ok(())
    }

    fn download<T: bytemuck::Pod>(
        &mut self,
        most: usize,
        request: impl Fn(u32, u8) -> Request<'static>,
        mut progress: impl FnMut(usize),
    ) -> Result<Vec<T>> {
        let (mut items, mut next) = (Vec::new(), 0);
        while items.len() < most {
            let count = self.link.piece_bytes() / size_of::<T>();
            let read = reply!(Reply::Piece { from, bytes } => (from, bytes.to_vec()));
            let (from, bytes) = self.link.ask(request(next, count as u8), read)?;
            let piece = bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>);
            match from.checked_add(piece.len() as u32) {
                Some(end) if end > next.max(from) => next = end,
                _ => break,
            }
            items.extend(piece);
            progress(items.len());
        }
        Ok(items)
    }
}

/// Fails if the model reads other columns and `sensor` is the board's own, which gives one value.
fn check_drivers(file: &ModelFile, sensor: Sensor) -> Result<()> {
    let mut columns = drivers::of(&file.model());
    columns.retain(|driver| driver.role != Role::Clock);
    if columns.is_empty() || sensor == Sensor::Computer {
        return Ok(());
    }
    Err(Error::MissingDrivers(list(columns.iter().map(|driver| &driver.name))))
}

impl From<message::Hello<'_>> for Hello {
    fn from(hello: message::Hello) -> Self {
        Self {
            board: printable(hello.board.trim_start_matches(image::MARK)),
            firmware: printable(hello.firmware),
            version: hello.version,
            kinds: hello.kinds.as_chunks().0.iter().map(|&tag| Tag(tag)).collect(),
            flash_bytes: hello.flash_bytes as usize,
            ram_bytes: hello.ram_bytes as usize,
            log_entries: hello.log_entries as usize,
            has_flash: hello.has_flash,
        }
    }
}

impl From<message::Running<'_>> for Running {
    fn from(running: message::Running) -> Self {
        let text =
            |bytes| Some(printable(&String::from_utf8_lossy(bytes))).filter(|it| !it.is_empty());
        Self {
            // Only the board's own `online` is made with no spec.
            spec: text(running.spec).unwrap_or_else(|| "online".into()),
            column: text(running.column),
            source: running.source,
            passed_over: running.passed_over,
            step: tinycast_core::Step::Duration { micros: running.step_micros },
            horizon: running.horizon as usize,
            bytes: running.bytes as usize,
            ram_bytes: running.ram_bytes as usize,
            checksum: running.checksum,
            origin: running.origin,
        }
    }
}
