//! A node on a mock board. It runs in a thread, and only while a test lets time pass.

use crate::flash::{self, MockFlash, Noise, PowerOff};
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;
use tinycast_core::Step;
use tinycast_core::format::{self, Series, Tag};
use tinycast_core::link::{self, Decoder, Entry, Event, Fed, MAX_FRAME, Message, Refusal, Reply};
use tinycast_core::link::{Report, Request, Settings, Source, Status};
use tinycast_node::{Board, Storage};

pub const SECOND: u64 = 1_000_000;
pub const MINUTE: u64 = 60 * SECOND;
pub const HOUR: u64 = 60 * MINUTE;
pub const RAM_BYTES: u32 = 8192;

/// All that is outside the node.
pub struct World {
    pub now: u64,
    /// From the seconds since the start to a temperature, or to counts on an analog pin.
    pub sensor: Box<dyn FnMut(f32) -> Option<f32> + Send>,
    pub readings: u64,
    pub to_board: VecDeque<u8>,
    pub from_board: Vec<u8>,
    pub is_port_blocked: bool,
    pub pin: bool,
    pub blinks: u32,
    pub asleep: u64,
    pub longest_unfed: u64,
    led: bool,
    last_fed: u64,
    pause_at: u64,
}

struct MockBoard {
    world: Arc<Mutex<World>>,
    paused: Sender<()>,
    resume: Receiver<()>,
}

impl MockBoard {
    fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }
}

/// The counter wraps within the first minute.
fn counter(now: u64) -> u32 {
    (now as u32).wrapping_sub(30 * SECOND as u32)
}

impl Board for MockBoard {
    const NAME: &str = "tinycast:mock";
    const ANALOG_PINS: u8 = 2;

    fn was_reset_by_watchdog(&mut self) -> bool {
        false
    }

    fn feed_watchdog(&mut self) {
        let mut world = self.world();
        world.longest_unfed = world.longest_unfed.max(world.now - world.last_fed);
        world.last_fed = world.now;
    }

    fn micros(&mut self) -> u32 {
        let mut world = self.world();
        world.now += 100;
        if world.now >= world.pause_at {
            drop(world);
            if self.paused.send(()).is_err() || self.resume.recv().is_err() {
                resume_unwind(Box::new(PowerOff));
            }
            world = self.world();
        }
        counter(world.now)
    }

    fn sleep(&mut self, until: u32) {
        let mut world = self.world();
        let wanted = until.wrapping_sub(counter(world.now)).cast_signed().max(0) as u64;
        if world.to_board.is_empty() {
            let slept = wanted.min(world.pause_at.saturating_sub(world.now));
            world.now += slept;
            world.asleep += slept;
        }
    }

    fn temperature(&mut self) -> Option<f32> {
        let mut world = self.world();
        world.readings += 1;
        let seconds = (world.now / 1000) as f32 / 1000.0;
        (world.sensor)(seconds)
    }

    fn analog(&mut self, _pin: u8) -> Option<f32> {
        self.temperature()
    }

    fn receive(&mut self) -> Option<u8> {
        self.world().to_board.pop_front()
    }

    fn send(&mut self, byte: u8) -> bool {
        let mut world = self.world();
        let is_open = !world.is_port_blocked;
        world.from_board.extend(is_open.then_some(byte));
        is_open
    }

    fn show(&mut self, alarm: bool, led: bool) {
        let mut world = self.world();
        world.blinks += u32::from(led && !world.led);
        (world.pin, world.led) = (alarm, led);
    }

    fn spare_stack(&self) -> u32 {
        0
    }
}

pub struct Rig {
    world: Arc<Mutex<World>>,
    paused: Receiver<()>,
    resume: Sender<()>,
    node: JoinHandle<Storage<MockFlash>>,
    decoder: Decoder,
    number: u8,
    /// Flips or drops one byte in a hundred, both ways.
    pub noise: Option<Noise>,
    pub reports: Vec<Report>,
    /// The board's frames that were skipped.
    pub lost: u32,
    expected: u8,
}

/// The node has ended, by a restart or a loss of power.
#[derive(Debug, PartialEq)]
pub struct Off;

impl Rig {
    pub fn new() -> Self {
        Self::boot(flash::storage(), None)
    }

    pub fn boot(mut storage: Storage<MockFlash>, built_in: Option<Vec<u32>>) -> Self {
        let world = Arc::new(Mutex::new(World {
            now: 0,
            sensor: Box::new(|_| Some(20.0)),
            readings: 0,
            to_board: VecDeque::new(),
            from_board: Vec::new(),
            is_port_blocked: false,
            pin: false,
            blinks: 0,
            asleep: 0,
            longest_unfed: 0,
            led: false,
            last_fed: 0,
            pause_at: 0,
        }));
        let ((on_pause, paused), (resume, on_resume)) = (channel(), channel());
        let board = MockBoard { world: world.clone(), paused: on_pause, resume: on_resume };
        let node = std::thread::spawn(move || {
            let built_in = built_in.as_deref().map(bytemuck::cast_slice);
            let mut memory = [0xDEAD_BEEF; RAM_BYTES as usize / 4];
            let run = || tinycast_node::run(board, &mut storage, &mut memory, built_in);
            match catch_unwind(AssertUnwindSafe(run)) {
                Err(cause) if !cause.is::<PowerOff>() => resume_unwind(cause),
                _ => storage,
            }
        });
        paused.recv().unwrap();
        let (decoder, reports) = Default::default();
        Self {
            world,
            paused,
            resume,
            node,
            decoder,
            number: 0,
            noise: None,
            reports,
            lost: 0,
            expected: 0,
        }
    }

    pub fn power_off(self) -> Storage<MockFlash> {
        drop(self.resume);
        self.node.join().unwrap()
    }

    pub fn power_cycle(self) -> Self {
        Self::boot(self.power_off(), None)
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    pub fn sense(&self, sensor: impl FnMut(f32) -> Option<f32> + Send + 'static) {
        self.world().sensor = Box::new(sensor);
    }

    pub fn wait(&mut self, time: u64) {
        self.pass(time, |_| ()).unwrap();
    }

    /// Lets time pass, and shows the replies to the latest request.
    pub fn pass(&mut self, time: u64, mut on_reply: impl FnMut(Reply)) -> Result<(), Off> {
        let pause_at = self.world().now + time;
        self.world().pause_at = pause_at;
        let is_on = self.resume.send(()).is_ok() && self.paused.recv().is_ok();
        let sent = std::mem::take(&mut self.world().from_board);
        for byte in self.through_cable(&sent) {
            let Some(Ok(frame)) = self.decoder.push(byte) else { continue };
            self.lost += u32::from(frame.number.wrapping_sub(self.expected));
            self.expected = frame.number.wrapping_add(1);
            match frame.message().unwrap() {
                Message::Reply(number, reply) if number == self.number => on_reply(reply),
                Message::Step(report) => self.reports.push(report),
                _ => {}
            }
        }
        if is_on { Ok(()) } else { Err(Off) }
    }

    /// Repeats a request until it is answered.
    pub fn ask<T>(
        &mut self,
        request: impl serde::Serialize,
        read: impl Fn(Reply) -> T,
    ) -> Result<T, Off> {
        self.number = self.number.wrapping_add(1);
        let frame = link::encode(self.number, &request, &mut [0; MAX_FRAME]).unwrap().to_vec();
        for _ in 0..1000 {
            let bytes = self.through_cable(&frame);
            self.world().to_board.extend(bytes);
            let mut answer = None;
            let passed = self.pass(SECOND / 200, |reply| answer = Some(read(reply)));
            match answer {
                Some(answer) => return Ok(answer),
                None => passed?,
            }
        }
        panic!("no reply");
    }

    /// Asks, and returns the refusal if there is one.
    pub fn try_tell(&mut self, request: Request) -> Result<Option<Refusal>, Off> {
        self.ask(request, |reply| if let Reply::Refused(it) = reply { Some(it) } else { None })
    }

    pub fn tell(&mut self, request: Request) {
        assert_eq!(self.try_tell(request), Ok(None));
    }

    /// Uploads a file and ends with `last`, unless there is a refusal before.
    pub fn upload(&mut self, file: &[u32], last: Request) -> Result<Option<Refusal>, Off> {
        let file: &[u8] = bytemuck::cast_slice(file);
        let pieces = (0..).step_by(48).zip(file.chunks(48));
        let pieces = pieces.map(|(offset, bytes)| Request::Piece { offset, bytes });
        let first = Request::Upload { bytes: file.len() as u32 };
        let mut requests = [first].into_iter().chain(pieces).chain([last]);
        requests.find_map(|request| self.try_tell(request).transpose()).transpose()
    }

    pub fn push(&mut self, file: &[u32]) -> Option<Refusal> {
        self.upload(file, Request::Keep).unwrap()
    }

    pub fn set(&mut self, change: impl FnOnce(&mut Settings)) -> Option<Refusal> {
        let mut settings = self.settings();
        change(&mut settings);
        self.try_tell(Request::Set(settings)).unwrap()
    }

    pub fn settings(&mut self) -> Settings {
        self.expect(
            Request::Settings,
            |it| if let Reply::Settings(it) = it { Some(it) } else { None },
        )
    }

    pub fn status(&mut self) -> Status {
        self.expect(Request::Status, |it| if let Reply::Status(it) = it { Some(it) } else { None })
    }

    /// The model's source and checksum.
    pub fn running(&mut self) -> (Source, u32) {
        self.expect(Request::Running, |reply| match reply {
            Reply::Running(running) => Some((running.source, running.checksum)),
            _ => None,
        })
    }

    pub fn feed(&mut self, offset: f32) -> Report {
        let fed = Request::Feed(Fed { offset: Some(offset), time: None, drivers: 0 });
        self.expect(fed, |it| if let Reply::Step(it) = it { Some(it) } else { None })
    }

    /// All of the log but its pages' headers.
    pub fn log(&mut self) -> Vec<Entry> {
        let (mut entries, mut next) = (Vec::new(), 0);
        loop {
            let (from, bytes) =
                self.expect(Request::Log { from: next, count: 255 }, |it| match it {
                    Reply::Piece { from, bytes } => Some((from, bytes.to_vec())),
                    _ => None,
                });
            if bytes.is_empty() {
                entries.retain(|entry: &Entry| !matches!(entry.event, Event::Page(_)));
                return entries;
            }
            next = from + bytes.len() as u32 / 8;
            entries.extend(
                bytes.chunks(8).map(bytemuck::pod_read_unaligned).filter_map(Entry::unpack),
            );
        }
    }

    pub fn events(&mut self) -> Vec<Event> {
        self.log().iter().map(|entry| entry.event).collect()
    }

    pub fn expect<T>(&mut self, request: Request, read: impl Fn(Reply) -> Option<T>) -> T {
        let read = |reply: Reply| read(reply).unwrap_or_else(|| panic!("{request:?}: {reply:?}"));
        self.ask(request, read).unwrap()
    }

    fn through_cable(&mut self, bytes: &[u8]) -> Vec<u8> {
        let Some(noise) = &mut self.noise else { return bytes.to_vec() };
        let spoil = |&byte: &u8| match noise.word() % 200 {
            0 => None,
            1 => Some(byte ^ (1 << (noise.word() % 8))),
            _ => Some(byte),
        };
        bytes.iter().filter_map(spoil).collect()
    }
}

/// A model file with one member, which forecasts four steps.
pub fn model(step: Step, tag: Tag, body: &[u32]) -> Vec<u32> {
    build_model(step, &[(tag, body)])
}

/// A model file with these sections, which forecasts four steps.
pub fn build_model(step: Step, sections: &[(Tag, &[u32])]) -> Vec<u32> {
    let series = [Series::new(0.0, f32::MIN, 4, step)];
    let mut words = Vec::new();
    for &(tag, body) in [(Tag::SERIES, bytemuck::cast_slice(&series))].iter().chain(sections) {
        words.extend([bytemuck::cast(tag), body.len() as u32]);
        words.extend(body);
    }
    let (length, checksum) = (16 + 4 * words.len(), format::checksum(bytemuck::cast_slice(&words)));
    [vec![bytemuck::cast(format::MAGIC), format::VERSION, length as u32, checksum], words].concat()
}

/// The moving average of a window, at a step of so many microseconds.
pub fn mean(window: u32, micros: u64) -> Vec<u32> {
    model(Step::Duration { micros }, Tag::MEAN, &[window])
}

/// How [`Rig::running`] shows a model that was pushed.
pub fn pushed(file: &[u32]) -> (Source, u32) {
    (Source::Pushed, file[3])
}
