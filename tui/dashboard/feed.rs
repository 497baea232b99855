//! Where readings come from, and the channels that they fill.

mod board;
mod inbox;
mod replay;
mod stream;

pub use board::{Board, pushed};
pub use replay::Replay;
pub use stream::Lines;

use anyhow::Result;
use std::sync::Arc;
use std::time::Instant;
use tinycast_lab::backtest::Candidate;
use tinycast_lab::live::{History, Live, Report, Settings, needs_fit};
use tinycast_lab::series::Series;

/// The most channels that are forecast. A recording has the others too.
pub const MAX_CHANNELS: usize = 16;

/// Told of each step of the main channel, and of each alarm within a step.
pub type Sink<'a> = &'a mut dyn FnMut(&Live, Report) -> Result<()>;

/// The models to run, and how.
#[derive(Clone)]
pub struct Plan {
    pub models: Vec<(String, Candidate)>,
    pub settings: Settings,
}

impl Plan {
    /// Watches `history`. Until a model has been fitted `online` stands in, so that no step goes
    /// without a forecast or an alarm.
    pub fn start(&self, history: History) -> Result<Live> {
        let mut models = self.models.clone();
        if models.iter().all(|(_, model)| needs_fit(model, history.step())) {
            models.push(("online".into(), "online".parse()?));
        }
        Ok(Live::new(history, &models, self.settings)?)
    }

    /// For a channel that was not asked for: saved models and limits are the main one's alone.
    pub fn secondary(&self) -> Self {
        let mut plan = self.clone();
        plan.models.retain(|(_, model)| model.saved().is_none());
        (plan.settings.above, plan.settings.below, plan.settings.warn) = (None, None, None);
        plan.settings.bounds = Default::default();
        plan
    }
}

/// One series of a source.
pub struct Channel {
    pub live: Live,
    /// A file's series with all its other columns, to explore.
    pub table: Option<Arc<Series>>,
}

/// How a source is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Link {
    #[default]
    Open,
    /// It went away for this reason, and may come back.
    Lost(String),
    Ended,
}

/// Everything that has come from a source.
#[derive(Default)]
pub struct Desk {
    /// The source's name.
    pub source: String,
    pub channels: Vec<Channel>,
    /// The channel that was asked for, once it has come.
    pub main: Option<usize>,
    pub link: Link,
    /// When the latest reading came.
    pub heard: Option<Instant>,
    /// The number of lines with no reading, and the last of them.
    pub ignored: (u64, String),
    /// What the user has yet to be told.
    pub notes: Vec<String>,
}

impl Desk {
    fn lose(&mut self, reason: String) {
        if self.link == Link::Open {
            self.notes.push(format!("{reason}; waiting for it to come back"));
            self.link = Link::Lost(reason);
        }
    }

    fn regain(&mut self) {
        if let Link::Lost(_) = self.link {
            self.notes.push(format!("{} is back", self.source));
            self.link = Link::Open;
        }
    }
}

/// A source of readings.
pub enum Feed {
    Replay(Replay),
    Lines(Box<Lines>),
    Board(Box<Board>),
}

impl Feed {
    /// Takes what is there until `deadline`, for the channel `shown` at least. True if it took any.
    pub fn pump(
        &mut self,
        desk: &mut Desk,
        shown: usize,
        deadline: Instant,
        sink: Sink,
    ) -> Result<bool> {
        match self {
            Self::Replay(replay) => replay.pump(desk, shown, deadline, sink),
            Self::Lines(lines) => lines.pump(desk, deadline, sink),
            Self::Board(board) => board.pump(desk, deadline, sink),
        }
    }

    /// Blocks until there may be more to take.
    pub fn wait(&mut self) {
        match self {
            Self::Replay(replay) => replay.skip_to_end(),
            Self::Lines(lines) => lines.inbox.wait(),
            Self::Board(board) => board.wait(),
        }
    }

    /// How a file is being played, if one is.
    pub fn pace(&mut self) -> Option<&mut Replay> {
        match self {
            Self::Replay(replay) => Some(replay),
            Self::Lines(_) => None,
            Self::Board(board) => board.pace.as_mut(),
        }
    }
}
