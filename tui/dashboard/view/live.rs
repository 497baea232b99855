//! The Live view: the readings, and the forecast that runs ahead of them.

use super::{Dashboard, trace};
use crate::chart::{Ink, Plot, Scale, Shape, duration, estimate_shapes, heading, moment};
use crate::dashboard::window::Past;
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::widgets::Widget;
use tinycast_lab::live::Live;

impl Dashboard {
    pub(super) fn draw_live(&mut self, area: Rect, buffer: &mut Buffer) {
        // The natural zoom follows the width, which the first frame has to guess.
        if self.window.drawn.0.is_empty() {
            self.window.drawn.0.width = area.width.saturating_sub(6);
        }
        let Some(live) = self.live() else { return };
        let rows = live.entrants.len().max(3) as u16 + 3;
        let (overview, panels) = match area.height {
            ..19 => (0, 0),
            19..36 => (0, rows.min(area.height / 3)),
            _ => (area.height / 6, rows.max(area.height / 8)),
        };
        let [readout, chart, overview, panels] =
            Layout::vertical([Length(1), Fill(1), Length(overview), Length(panels)]).areas(area);
        self.readout(live, area.width).render(readout, buffer);

        let plot = self.plot(live, chart.width);
        let range = plot.ranges()[1];
        let inside =
            plot.titled(self.title(live)).note(self.caption(live)).draw(chart, buffer, self.look);
        if !overview.is_empty() {
            self.overview(live, overview.width).titled("History").draw(overview, buffer, self.look);
        }
        let has_channels = self.desk.channels.len() > 1 && area.width >= 110;
        let [models, alarms, channels] =
            Layout::horizontal([Fill(5), Fill(4), Fill(if has_channels { 3 } else { 0 })])
                .areas(panels);
        self.draw_leaderboard(live, None, models, buffer);
        self.draw_alarms(live, alarms, buffer);
        self.draw_channels(channels, buffer);
        self.window.drawn = (inside, range);
    }

    fn title(&self, live: &Live) -> String {
        let name = heading(&live.history.name, live.history.unit.as_deref());
        match self.desk.channels.len() {
            1 => name,
            count => format!("{name} · {}/{count}", self.shown() + 1),
        }
    }

    /// The time of the latest reading, and how the chart is held.
    fn caption(&self, live: &Live) -> String {
        let now = self.window.now(live).saturating_sub(1);
        let marks = [
            (self.window.locked.is_some(), "y locked · "),
            (!self.window.is_following(), "history · "),
        ];
        let marks: String =
            marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
        marks + &moment(&live.history.timeline(), now)
    }

    fn plot(&self, live: &Live, columns: u16) -> Plot {
        let (window, readings) = (&self.window, &live.history.readings);
        let (steps, now) = (window.steps(live), window.now(live));
        let past = steps.start..steps.end.min(now);
        let ahead = |model| {
            let forecast = window.forecast(live, model);
            let within = |step: usize| step.saturating_sub(now).min(forecast.len());
            estimate_shapes(now.max(steps.start), &forecast[within(steps.start)..within(steps.end)])
        };
        let mut plot = Plot::over(Scale::Time(live.history.timeline()));
        plot.x.range = Some((steps.start as f64, (steps.end - 1) as f64));
        plot.y.range = window.locked;
        plot.add("", Ink::Rule, Shape::Moment(now as f64 - 1.0));
        plot.add("readings", Ink::Reading, trace(readings, past.clone(), columns));

        let lead = live.lead();
        let others = (0..live.entrants.len()).filter(|&it| Some(it) != lead && self.is_drawn(it));
        for model in lead.into_iter().chain(others).filter(|&it| live.entrants[it].record.is_some())
        {
            plot.add(&live.entrants[model].name, Ink::Nth(model), ahead(model).0);
        }
        if let Some((lead, (_, record))) = lead.zip(live.leader()) {
            if let Some(band) = ahead(lead).1 {
                let level = (live.settings.intervals.level * 1e4).round() / 100.0;
                plot.add(format!("{level}%"), Ink::Nth(lead), band);
            }
            let reach = |steps| duration(&live.history.timeline(), steps);
            let earlier = match window.past {
                Past::Whole => Some((
                    format!("past, to {} ahead", reach(record.forecast.len())),
                    &record.chain,
                )),
                Past::OneStep => Some((format!("past, {} ahead", reach(1)), &record.expected)),
                Past::Hidden => None,
            };
            if let Some((name, track)) = earlier {
                let mut shape = trace(track, past.clone(), columns);
                // Where there is room to tell, each forecast is a line of its own.
                let is_wide = record.forecast.len() > 3
                    && record.forecast.len() * usize::from(columns) >= 4 * steps.len();
                if let (Shape::Line(points), Past::Whole, true) = (&mut shape, window.past, is_wide)
                {
                    let gap = |x: f64| record.starts_link(x as usize).then_some((x, f64::NAN));
                    *points = points
                        .iter()
                        .flat_map(|&(x, y)| gap(x).into_iter().chain([(x, y)]))
                        .collect();
                }
                plot.add(name, Ink::Faint, shape);
            }
            let alarms = live.get_alarms().into_iter().filter(|raised| past.contains(&raised.step));
            let flags: Vec<_> = alarms.map(|raised| (raised.step as f64, raised.value)).collect();
            plot.add(if flags.is_empty() { "" } else { "alarm" }, Ink::Alarm, Shape::Flags(flags));
        }
        for (word, limit) in [("above", live.settings.above), ("below", live.settings.below)] {
            limit.into_iter().for_each(|limit| {
                plot.add(format!("{word} {limit}"), Ink::Alarm, Shape::Level(limit))
            });
        }
        window
            .cursor
            .into_iter()
            .for_each(|step| plot.add("", Ink::Text, Shape::Moment(step as f64)));
        plot
    }

    /// All the history, with the part that the chart shows shaded.
    fn overview(&self, live: &Live, columns: u16) -> Plot {
        let (whole, steps, readings) =
            (self.window.whole(live), self.window.steps(live), &live.history.readings);
        let past = whole.start..self.window.now(live);
        let (low, high) = readings.extremes(past.clone()).unwrap_or_default();
        let shown = [steps.start, steps.end - 1].map(|step| (step as f64, low, high));
        Plot::over(Scale::Time(live.history.timeline()))
            .with("", Ink::Faint, Shape::Band(shown.into()))
            .with("", Ink::Reading, trace(readings, past, columns))
    }
}
