//! What keys and the mouse do.

use super::window::Past;
use super::{Dashboard, View};
use crate::chart::Topic;
use crossterm::event::KeyCode::{self, Char};
use crossterm::event::{
    Event, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};

const ZOOM: f64 = 1.5;

/// Every key, under its heading.
pub const HELP: &[(&str, &[(&str, &str)])] = &[
    (
        "Everywhere",
        &[
            ("tab 1-5", "switch view"),
            ("space", "pause; a stream goes on"),
            ("< >", "replay slower, faster"),
            ("n", "replay one step"),
            ("c", "next channel"),
            ("t T", "train on all so far; dense"),
            ("i", "light or dark terminal"),
            ("u", "braille or blocks"),
            ("q", "quit"),
        ],
    ),
    (
        "Models",
        &[
            ("↑↓ k j", "select"),
            ("enter", "put in the lead"),
            ("d", "draw or hide"),
            ("s", "save as a .tcm file"),
            ("p", "push to the board"),
        ],
    ),
    (
        "Live",
        &[
            ("←→ h l", "pan; H L go further"),
            ("↑↓ k j", "zoom; so does the wheel"),
            ("z", "all the history"),
            ("x", "cursor; or click"),
            ("a", "go to the alarm before"),
            ("g G", "oldest, back to now"),
            ("y", "lock the y axis"),
            ("f", "past forecasts"),
            ("m", "next model in the lead"),
        ],
    ),
    (
        "Explore",
        &[
            ("↑↓ k j", "topic"),
            ("←→ h l", "lag, driver or chart"),
            ("H L", "ten lags"),
            ("b", "split by next category"),
        ],
    ),
];

impl Dashboard {
    pub(super) fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind == KeyEventKind::Release => {}
            Event::Key(key) if key.modifiers.contains(KeyModifiers::CONTROL) => {
                self.is_over |= key.code == Char('c');
            }
            Event::Key(key) => {
                self.press(as_letter(key.code, key.modifiers.contains(KeyModifiers::SHIFT)))
            }
            Event::Mouse(mouse) => self.point(mouse),
            _ => {}
        }
    }

    fn press(&mut self, key: KeyCode) {
        self.message = None;
        if let Some(scroll) = self.help {
            self.is_over |= key == Char('q');
            self.help = match key {
                Char('j') => Some(scroll + 1),
                Char('k') => Some(scroll.saturating_sub(1)),
                _ => None,
            };
            return;
        }
        let views = self.views();
        let position = views.iter().position(|&view| view == self.view).unwrap_or(0);
        match (key, self.feed.pace()) {
            (Char('q'), _) => self.is_over = true,
            (Char('?'), _) => self.help = Some(0),
            (KeyCode::Tab, _) => self.view = views[(position + 1) % views.len()],
            (KeyCode::BackTab, _) => self.view = views[(position + views.len() - 1) % views.len()],
            (Char(digit @ '1'..='9'), _) => {
                self.view = *views.get(digit as usize - '1' as usize).unwrap_or(&self.view);
            }
            (Char(' '), Some(replay)) => replay.paused ^= true,
            (Char('>' | '.'), Some(replay)) => replay.faster(),
            (Char('<' | ','), Some(replay)) => replay.slower(),
            (Char('n'), Some(replay)) => replay.step(),
            (Char('i'), _) => self.look.light ^= true,
            (Char('u'), _) => self.look.braille ^= true,
            (Char('c'), _) => self.next_channel(),
            (Char('t'), _) => self.train(Some(self.selected), "auto"),
            (Char('T'), _) => self.train(None, "dense"),
            (Char('s'), _) => self.save(),
            (Char('p'), _) if matches!(self.view, View::Models | View::Board) => self.push(),
            _ => self.press_in_view(key),
        }
    }

    fn press_in_view(&mut self, key: KeyCode) {
        let shown = self.shown();
        let Some(live) = self.desk.channels.get_mut(shown).map(|channel| &mut channel.live) else {
            return;
        };
        let (window, models) = (&mut self.window, live.entrants.len().max(1));
        let sideways = [('h', -1), ('l', 1), ('H', -10), ('L', 10)].into_iter();
        let sideways =
            sideways.filter(|&(letter, _)| key == Char(letter)).map(|(_, count)| count).next();
        match (self.view, key, sideways) {
            (_, Char(' '), _) => window.toggle_hold(live),
            (_, Char('m'), _) => {
                let after = (1..=models).map(|ahead| (live.lead().unwrap_or(0) + ahead) % models);
                live.chosen = after
                    .into_iter()
                    .find(|&it| live.entrants.get(it).is_some_and(|it| it.record.is_some()));
                self.selected = live.chosen.unwrap_or(0);
            }

            (View::Live, _, Some(count)) => window.shift(live, count),
            (View::Live, Char('k' | '+' | '='), _) => window.zoom(live, 1.0 / ZOOM),
            (View::Live, Char('j' | '-'), _) => window.zoom(live, ZOOM),
            (View::Live, Char('z'), _) => window.show_all(),
            (View::Live, Char('g'), _) => window.shift(live, -(1 << 22)),
            (View::Live, Char('G') | KeyCode::Esc, _) => window.follow(),
            (View::Live, Char('x'), _) if window.cursor.is_some() => window.follow(),
            (View::Live, Char('x'), _) => {
                window
                    .point_at(live, window.steps(live).end.min(window.now(live)).saturating_sub(1));
            }
            (View::Live, Char('a'), _) => {
                let alarms = live.get_alarms();
                let steps = || alarms.iter().map(|raised| raised.step);
                let before =
                    steps().rfind(|&step| window.cursor.is_none_or(|cursor| step < cursor));
                before
                    .or(steps().next_back())
                    .into_iter()
                    .for_each(|step| window.point_at(live, step));
            }
            (View::Live, Char('y'), _) => window.locked = window.locked.xor(Some(window.drawn.1)),
            (View::Live, Char('f'), _) => {
                window.past = match window.past {
                    Past::Whole => Past::OneStep,
                    Past::OneStep => Past::Hidden,
                    Past::Hidden => Past::Whole,
                };
            }

            (View::Models, Char('j'), _) => self.selected = (self.selected + 1) % models,
            (View::Models, Char('k'), _) => self.selected = (self.selected + models - 1) % models,
            (View::Models, KeyCode::Enter, _) => live.chosen = Some(self.selected),
            (View::Models, Char('d'), _) => self.toggle_drawing(),

            (View::Explore, _, Some(count))
                if matches!(self.explorer.topic(), Some(Topic::Lag | Topic::Drivers)) =>
            {
                self.explorer.shift(count)
            }
            (_, _, Some(count)) => self.chart += count.signum(),
            (View::Explore, Char(key @ ('j' | 'k')), _) => {
                self.explorer.turn(if key == 'j' { 1 } else { -1 });
                self.chart = 0;
            }
            (View::Explore, Char('b'), _) => self.explorer.choice.category += 1,
            _ => {}
        }
    }

    fn point(&mut self, MouseEvent { kind, column, row, .. }: MouseEvent) {
        match kind {
            MouseEventKind::ScrollUp => self.press(Char('k')),
            MouseEventKind::ScrollDown => self.press(Char('j')),
            MouseEventKind::ScrollLeft => self.press(Char('h')),
            MouseEventKind::ScrollRight => self.press(Char('l')),
            MouseEventKind::Down(MouseButton::Left) | MouseEventKind::Drag(MouseButton::Left) => {
                let is_on_chart =
                    self.view == View::Live && self.window.drawn.0.contains((column, row).into());
                let shown = self.shown();
                if let Some(channel) = self.desk.channels.get(shown).filter(|_| is_on_chart) {
                    self.window.point_at(&channel.live, self.window.step_at(&channel.live, column));
                }
            }
            _ => {}
        }
    }
}

/// Arrows and their kin do what vi's letters do.
fn as_letter(key: KeyCode, shifted: bool) -> KeyCode {
    match key {
        KeyCode::Left => Char(if shifted { 'H' } else { 'h' }),
        KeyCode::Right => Char(if shifted { 'L' } else { 'l' }),
        KeyCode::Up => Char('k'),
        KeyCode::Down => Char('j'),
        KeyCode::PageUp => Char('H'),
        KeyCode::PageDown => Char('L'),
        KeyCode::Home => Char('g'),
        KeyCode::End => Char('G'),
        other => other,
    }
}
