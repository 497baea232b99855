//! Takes over the terminal, and gives it back however the program ends.

use anyhow::Result;
use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::{env, panic, thread};

/// Whether there is a terminal to draw on and to read keys from.
pub fn is_available() -> bool {
    let has_keys =
        || terminal::enable_raw_mode().and_then(|()| terminal::disable_raw_mode()).is_ok();
    io::stdout().is_terminal() && env::var("TERM").as_deref() != Ok("dumb") && has_keys()
}

pub struct Screen {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    /// Set by SIGINT or SIGTERM.
    is_interrupted: Arc<AtomicBool>,
    /// The messages of panics on other threads, which the alternate screen would hide.
    background_panics: Receiver<String>,
}

impl Screen {
    pub fn open() -> Result<Self> {
        let is_interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, is_interrupted.clone())?;
        }
        let (report, ui_thread) = (panic::take_hook(), thread::current().id());
        let (sender, background_panics) = channel();
        panic::set_hook(Box::new(move |panic| {
            // Sending fails once the screen is closed.
            if thread::current().id() == ui_thread || sender.send(panic.to_string()).is_err() {
                restore();
                report(panic);
            }
        }));
        let out = BufWriter::with_capacity(1 << 16, io::stdout());
        let terminal = Terminal::new(CrosstermBackend::new(out))?;
        let screen = Self { terminal, is_interrupted, background_panics };
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture)?;
        Ok(screen)
    }

    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted.load(Ordering::Relaxed)
    }

    pub fn take_background_panic(&self) -> Option<String> {
        self.background_panics.try_recv().ok()
    }

    pub fn draw(&mut self, draw: impl FnOnce(Rect, &mut Buffer)) -> io::Result<()> {
        self.terminal.draw(|frame| draw(frame.area(), frame.buffer_mut())).map(drop)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// Only once: leaving the alternate screen again would put the cursor back over a panic's message.
fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}
