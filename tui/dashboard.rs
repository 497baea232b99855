//! The dashboard: a source's readings, and the models that forecast them, in a terminal.

mod actions;
mod chrome;
mod explorer;
pub mod feed;
mod inquiry;
mod keys;
mod screen;
#[cfg(test)]
mod tests;
mod view;
mod window;

use crate::chart::{self, Look};
use anyhow::{Result, anyhow};
use crossterm::event::{self, Event, MouseEventKind};
use explorer::Explorer;
use feed::{Channel, Desk, Feed, Link};
use inquiry::Inquiry;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use screen::Screen;
pub use screen::is_available;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};
use tinycast_lab::analysis::Influence;
use view::View;
use window::Window;

/// The least time from one frame to the next, and the most that readings may hold up a key.
const FRAME: Duration = Duration::from_millis(40);
/// The timeout of the poll for keys while readings are arriving.
const BUSY_POLL_TIMEOUT: Duration = Duration::from_millis(10);
/// crossterm's `use-dev-tty` backend does not read the terminal at all if the timeout is zero.
const MIN_POLL_TIMEOUT: Duration = Duration::from_millis(1);
/// How long a message stays.
const MESSAGE: Duration = Duration::from_secs(6);

/// What has come, and how the user is looking at it.
pub struct Dashboard {
    desk: Desk,
    feed: Feed,
    look: Look,
    view: View,
    /// The channel that the user has switched to.
    channel: Option<usize>,
    window: Window,
    explorer: Explorer,
    influence: Inquiry<tinycast_lab::Result<Influence>>,
    /// Which of a view's charts is shown, where only one fits.
    chart: isize,
    /// The model that is selected, and those whose drawing the user has turned on or off.
    selected: usize,
    toggled: Vec<String>,
    /// How far the help is scrolled, if it is open.
    help: Option<u16>,
    message: Option<(String, Instant)>,
    /// Work on another thread, which ends with a message.
    errand: Option<Receiver<String>>,
    is_over: bool,
}

impl Dashboard {
    pub fn new(desk: Desk, feed: Feed) -> Self {
        Self {
            desk,
            feed,
            look: Look::from_env(),
            view: View::Live,
            channel: None,
            window: Window::default(),
            explorer: Explorer::default(),
            influence: Inquiry::default(),
            chart: 0,
            selected: 0,
            toggled: Vec::new(),
            help: None,
            message: None,
            errand: None,
            is_over: false,
        }
    }

    /// Runs until the user quits, and leaves the terminal as it was. If a background thread
    /// panicked meanwhile, it then fails with that panic's message.
    pub fn run(mut self) -> Result<()> {
        let mut screen = Screen::open()?;
        let (mut drawn, mut is_stale) = (None::<Instant>, true);
        let mut failure = None;
        while !self.is_over && !screen.is_interrupted() {
            if let Some(message) = screen.take_background_panic() {
                self.say(failure.insert(format!("internal error: {message}")).as_str());
            }
            let age = drawn.map_or(Duration::MAX, |drawn| drawn.elapsed());
            // Even with nothing new, a silence grows longer and a message older.
            if age >= if is_stale { FRAME } else { Duration::from_secs(1) } {
                screen.draw(|area, buffer| self.draw(area, buffer))?;
                (drawn, is_stale) = (Some(Instant::now()), false);
            }
            let deadline = Instant::now() + FRAME;
            let has_news = self.update(deadline)?;
            is_stale |= has_news;
            let is_behind = Instant::now() >= deadline;
            let mut timeout = if is_behind {
                MIN_POLL_TIMEOUT
            } else if has_news {
                BUSY_POLL_TIMEOUT
            } else {
                FRAME
            };
            while !self.is_over && event::poll(std::mem::replace(&mut timeout, MIN_POLL_TIMEOUT))? {
                match event::read()? {
                    Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => continue,
                    event => self.handle(event),
                }
                drawn = None;
            }
        }
        failure.map_or(Ok(()), |message| Err(anyhow!(message)))
    }

    /// Takes all that the source has, and returns the last screen as SVG.
    pub fn screenshot(mut self) -> Result<String> {
        while self.desk.link != Link::Ended {
            self.feed.wait();
            self.update(Instant::now() + FRAME)?;
        }
        (self.look, self.message) = (Look::DARK, None);
        let mut screen = Buffer::empty(Rect::new(0, 0, 116, 32));
        self.draw(screen.area, &mut screen);
        Ok(chart::screenshot(&screen))
    }

    /// Takes readings until `deadline`, and the results of other threads. True if anything changed.
    fn update(&mut self, deadline: Instant) -> Result<bool> {
        let shown = self.shown();
        let mut has_news = self.feed.pump(&mut self.desk, shown, deadline, &mut |_, _| Ok(()))?;
        for Channel { live, .. } in &mut self.desk.channels {
            has_news |= live.entrants.iter().any(|entrant| entrant.is_training());
            if let Some(entrant) = live.collect()?.map(|index| &live.entrants[index]) {
                let failure =
                    entrant.failure.as_ref().map(|error| format!("{}: {error}", entrant.name));
                self.desk.notes.extend(failure);
            }
        }
        if let Some(result) = self.errand.as_ref().and_then(|errand| errand.try_recv().ok()) {
            self.desk.notes.push(result);
            self.errand = None;
        }
        has_news |= match self.view {
            View::Explore => self.explorer.update(&self.desk.channels, shown),
            View::Drivers => self.influence.update(&self.desk.channels, shown, Influence::new),
            _ => false,
        };
        if let Some(note) = std::mem::take(&mut self.desk.notes).pop() {
            self.say(note);
            has_news = true;
        }
        self.message.take_if(|(_, since)| since.elapsed() > MESSAGE);
        Ok(has_news)
    }

    fn say(&mut self, message: impl Into<String>) {
        self.message = Some((tinycast_lab::text::printable(&message.into()), Instant::now()));
    }

    /// The position of the channel on the screen.
    fn shown(&self) -> usize {
        self.channel.or(self.desk.main).unwrap_or(0)
    }

    fn live(&self) -> Option<&tinycast_lab::live::Live> {
        self.desk.channels.get(self.shown()).map(|channel| &channel.live)
    }

    /// Whether a model's forecast is on the chart. The leader's always is.
    fn is_drawn(&self, index: usize) -> bool {
        self.live().is_some_and(|live| {
            live.lead() == Some(index)
                || (index < 3) != self.toggled.contains(&live.entrants[index].name)
        })
    }
}
