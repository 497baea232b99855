//! The line of figures above the chart, and the list of channels.

use super::Dashboard;
use crate::chart::{Ink, duration, fit_text, frame, moment, rounded};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use tinycast_core::alarm::Alarm;
use tinycast_lab::live::Live;
use tinycast_lab::replay::Estimate;

/// Writes values of a series with the digits that its recent changes call for.
pub fn number(live: &Live) -> impl Fn(f64) -> String + use<> {
    let (history, now) = (&live.history, live.history.now());
    let (low, high) = history.readings.extremes(now.saturating_sub(2000)..now).unwrap_or_default();
    move |value| {
        rounded(value, if high > low { (high - low) / 100.0 } else { value.abs() / 1000.0 })
    }
}

fn with_unit(number: String, live: &Live) -> String {
    live.history.unit.iter().fold(number, |number, unit| format!("{number} {unit}"))
}

impl Dashboard {
    /// The latest reading and where it is heading, or what is under the cursor.
    pub(super) fn readout(&self, live: &Live, columns: u16) -> Line<'static> {
        let (look, number, timeline) = (self.look, number(live), live.history.timeline());
        let (now, lead) = (self.window.now(live), live.lead());
        let forecast = lead.map_or(&[][..], |lead| self.window.forecast(live, lead));
        let label = |text: String| Span::styled(text, look.style(Ink::Faint));
        let figure = |name: &str, text: String, ink| {
            vec![label(format!("{name} ")), Span::styled(text, look.bold(ink))]
        };
        let estimate = |name: &str, Estimate { value, interval }: &Estimate| {
            let mut spans = figure(name, number(*value), Ink::Nth(lead.unwrap_or(0)));
            spans.extend(
                interval
                    .map(|(low, high)| label(format!(" ({} to {})", number(low), number(high)))),
            );
            spans
        };
        let reading = |step| {
            live.history.readings.get(step).map_or("gap".into(), |it| with_unit(number(it), live))
        };

        let mut parts = Vec::new();
        if let Some(step) = self.window.cursor {
            parts.push(vec![Span::styled(moment(&timeline, step), look.bold(Ink::Text))]);
            if let Some(ahead) = step.checked_sub(now) {
                parts.extend(forecast.get(ahead).map(|it| estimate("forecast", it)));
            } else if let Some((_, record)) = live.leader() {
                parts.push(figure("read", reading(step), Ink::Reading));
                let raised = live.get_alarms().into_iter().find(|raised| raised.step == step);
                parts.extend(raised.map(|it| figure("alarm", it.alarm.name().into(), Ink::Alarm)));
                let earlier = [("expected", &record.expected), ("past", &record.chain)];
                parts.extend(
                    earlier.into_iter().filter_map(|(name, it)| {
                        Some(figure(name, number(it.get(step)?), Ink::Text))
                    }),
                );
            }
        } else {
            parts.push(figure("now", reading(now.saturating_sub(1)), Ink::Reading));
            if now == live.history.now() && live.has_pending_outlier() {
                parts.push(vec![Span::styled("unconfirmed outlier", look.bold(Ink::Alarm))]);
            }
            parts.extend(
                crossing(live)
                    .map(|text| vec![Span::styled(format!(" ▲ {text} "), look.badge(Ink::Alarm))]),
            );
            parts.extend(forecast.first().map(|it| estimate("next", it)));
            let last = forecast.last().filter(|_| forecast.len() > 1);
            parts.extend(
                last.map(|it| estimate(&format!("in {}", duration(&timeline, forecast.len())), it)),
            );
        }
        let mut line = Line::from(" ");
        for part in parts {
            if line.width() == 1
                || line.width() + part.iter().map(Span::width).sum::<usize>() <= columns.into()
            {
                line.extend(part.into_iter().chain([Span::raw(if columns < 60 {
                    " "
                } else {
                    "   "
                })]));
            }
        }
        line
    }

    pub(super) fn draw_channels(&self, area: Rect, buffer: &mut Buffer) {
        let inside = frame("Channels", "", area, buffer, self.look);
        let step = self.live().map_or(0, |live| live.history.now().saturating_sub(1));
        let skipped = (self.shown() + 1).saturating_sub(inside.height.into());
        for ((index, channel), row) in
            self.desk.channels.iter().enumerate().skip(skipped).zip(inside.rows())
        {
            let (live, is_shown) = (&channel.live, index == self.shown());
            let latest = match &live.history.file {
                // Of a file, only the channel on the screen is being replayed.
                Some(file) => file.values.get(step).copied(),
                None => live.history.readings.get(live.history.now().saturating_sub(1)),
            };
            let value = latest.map_or(String::new(), |value| number(live)(value) + " ");
            let style =
                if is_shown { self.look.bold(Ink::Reading) } else { self.look.style(Ink::Text) };
            let name = format!("{}{}", if is_shown { '▸' } else { ' ' }, live.history.name);
            Line::styled(
                fit_text(&name, usize::from(row.width).saturating_sub(value.len() + 1)),
                style,
            )
            .render(row, buffer);
            Line::from(Span::styled(value, style)).right_aligned().render(row, buffer);
        }
    }
}

/// The limit that is passed or soon will be, in words.
fn crossing(live: &Live) -> Option<String> {
    let (alarm, steps) = live.get_crossing()?;
    Some(limit_words(live, alarm, steps))
}

pub fn limit_words(live: &Live, alarm: Alarm, steps: u32) -> String {
    let limit = if alarm == Alarm::Above { live.settings.above } else { live.settings.below };
    let limit = limit.map_or("its limit".into(), |limit| limit.to_string());
    match steps {
        0 => format!("{} {limit}", alarm.name()),
        _ => format!(
            "passes {limit} in about {}",
            duration(&live.history.timeline(), steps as usize)
        ),
    }
}
