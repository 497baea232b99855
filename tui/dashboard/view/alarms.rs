//! The list of alarms, the latest first.

use super::Dashboard;
use super::readout::{limit_words, number};
use crate::chart::{Ink, brief_moment, fit_text, frame};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use tinycast_core::alarm::Alarm;
use tinycast_lab::live::{Live, Raised};

impl Dashboard {
    pub(super) fn draw_alarms(&self, live: &Live, area: Rect, buffer: &mut Buffer) {
        let (look, number, timeline) = (self.look, number(live), live.history.timeline());
        let record = live.leader().map(|(_, record)| record);
        let alarms = live.get_alarms();
        let discarded_count = record.map_or(0, |record| record.score.alarms - record.alarms.len());
        let count = alarms.len() + discarded_count;
        let inside = frame("Alarms", &count.to_string(), area, buffer, look);
        if count == 0 {
            Line::styled(" None so far", look.style(Ink::Faint)).render(inside, buffer);
        }
        // The list follows the cursor back in time.
        let until = self.window.cursor.map_or(self.window.now(live), |cursor| cursor + 1);
        // A reading raises its alarm before its step has ended.
        let until = until + usize::from(until == live.history.now());
        for (&Raised { step, alarm, value, crosses_in }, row) in
            alarms.iter().rev().filter(|raised| raised.step < until).zip(inside.rows())
        {
            let words = match alarm {
                Alarm::Surprise => format!("surprise: {}", number(value)),
                Alarm::Shift => format!("shift to {}", number(value)),
                Alarm::Stuck => format!("stuck at {}", number(value)),
                Alarm::Above | Alarm::Below => limit_words(live, alarm, crosses_in.unwrap_or(0)),
            };
            let mut line = Line::from(vec![
                Span::styled("▲ ", look.style(Ink::Alarm)),
                Span::styled(brief_moment(&timeline, step) + " ", look.style(Ink::Faint)),
            ]);
            line.push_span(fit_text(&words, usize::from(row.width).saturating_sub(line.width())));
            line.render(row, buffer);
        }
    }
}
