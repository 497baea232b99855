//! Where a command's picture goes: inline on a terminal, and to an SVG file.

use super::{Look, Picture};
use anyhow::{Result, ensure};
use ratatui::buffer::Buffer;
use ratatui::crossterm::style::{Attribute, Color, ContentStyle};
use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::text::Span;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use tinycast_lab::output;

/// The flag that saves a command's picture.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "picture")]
pub struct Output {
    /// Save the picture, for a report
    #[arg(long, value_name = "OUT.svg", value_parser = svg_path)]
    pub plot: Option<PathBuf>,
}

/// Refuses other names, so that a slip such as `--plot log.csv` overwrites no data.
fn svg_path(text: &str) -> Result<PathBuf> {
    let path = PathBuf::from(text);
    let is_svg = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    ensure!(is_svg, "the picture is SVG, so its name must end in .svg");
    Ok(path)
}

impl Output {
    /// Fails if `--plot` names one of `inputs`, as it can through a link or standard input.
    pub fn check_not_input(&self, inputs: &[&Path]) -> Result<()> {
        Ok(self.plot.iter().try_for_each(|path| output::check_not_input("--plot", path, inputs))?)
    }

    /// Saves the picture if asked to, and prints it if `inline` and stdout is a terminal.
    pub fn show(&self, inline: bool, picture: impl FnOnce() -> Picture) -> Result<()> {
        let inline = inline && io::stdout().is_terminal();
        if !inline && self.plot.is_none() {
            return Ok(());
        }
        let picture = picture();
        self.save(|| picture.svg())?;
        if inline {
            let columns = crossterm::terminal::size().ok().filter(|&(columns, _)| columns > 0);
            let width = columns.map_or(80, |(columns, _)| columns.min(140));
            io::stdout().write_all(picture.text(width, Look::from_env()).as_bytes())?;
        }
        Ok(())
    }

    /// Writes the file, if one was asked for.
    pub fn save(&self, svg: impl FnOnce() -> String) -> Result<()> {
        let Some(path) = &self.plot else { return Ok(()) };
        Ok(output::replace(path, |file| file.write_all(svg().as_bytes()))?)
    }
}

impl Picture {
    /// Lines for a terminal of this width. On a narrow one, charts go one below the other.
    pub fn text(&self, width: u16, look: Look) -> String {
        let mut text = String::new();
        for (height, charts) in &self.rows {
            for charts in charts.chunks(usize::from(width / 36).max(1)) {
                let mut buffer = Buffer::empty(Rect::new(0, 0, width, *height));
                Self::default().row(1, charts.to_vec()).draw(buffer.area, &mut buffer, look);
                text += &lines(&buffer, look);
            }
        }
        text
    }
}

/// A buffer as text, with escape codes if `look` has colour.
pub fn lines(buffer: &Buffer, look: Look) -> String {
    let color = |color| match color {
        ratatui::style::Color::Indexed(index) => Some(Color::AnsiValue(index)),
        _ => None,
    };
    let mut text = String::new();
    for row in buffer.content.chunks(buffer.area.width.max(1).into()) {
        // A wide letter covers the cell after it.
        let mut covered = false;
        let cells = row
            .iter()
            .filter(|cell| !std::mem::replace(&mut covered, Span::raw(cell.symbol()).width() > 1));
        for run in cells.collect::<Vec<_>>().chunk_by(|a, b| a.style() == b.style()) {
            let mut style = ContentStyle::new();
            (style.foreground_color, style.background_color) = (color(run[0].fg), color(run[0].bg));
            if look.color && run[0].modifier.contains(Modifier::BOLD) {
                style.attributes.set(Attribute::Bold);
            }
            text +=
                &style.apply(run.iter().map(|cell| cell.symbol()).collect::<String>()).to_string();
        }
        text.push('\n');
    }
    text
}
