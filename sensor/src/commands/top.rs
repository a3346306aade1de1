//! `minerguard top`: the running sensor's table, live.

use std::{
    io::{self, IsTerminal},
    path::Path,
    time::Duration,
};

use anyhow::{Result, ensure};
use ratatui::{
    DefaultTerminal, Frame,
    crossterm::event::{self, Event, KeyCode, KeyModifiers},
    layout::{Constraint, Layout},
    style::{Style, Stylize},
    text::{Line, Text},
    widgets::{self, Paragraph, Table, TableState, Wrap},
};

use super::{doctor::describe, flags, printable};
use crate::{
    detect::State,
    report::{
        control::client,
        status::{Row, Status},
    },
};

const REFRESH: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    place: flags::Place,
}

pub fn main(args: Args) -> Result<()> {
    let state_dir = args.place.state_dir()?;
    ensure!(
        io::stdout().is_terminal(),
        "`top` needs a terminal; `minerguard status` prints the same table"
    );
    client::status(&state_dir)?;
    let result = watch(&mut ratatui::try_init()?, &state_dir);
    ratatui::restore();
    result
}

fn watch(terminal: &mut DefaultTerminal, state_dir: &Path) -> Result<()> {
    let mut table = TableState::new();
    loop {
        let status = client::status(state_dir);
        terminal.draw(|frame| match &status {
            Ok(status) => draw(frame, status, &mut table),
            // An old table would pass for a live one, so only the error is shown.
            Err(error) => {
                let message = Paragraph::new(printable(&format!("{error:#}"))).red();
                frame.render_widget(message.wrap(Wrap::default()), frame.area());
            }
        })?;
        if event::poll(REFRESH)?
            && let Event::Key(key) = event::read()?
        {
            let offset = table.offset_mut();
            match key.code {
                KeyCode::Char('q') | KeyCode::Esc => return Ok(()),
                KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                    return Ok(());
                }
                KeyCode::Down => *offset += 1,
                KeyCode::Up => *offset = offset.saturating_sub(1),
                _ => {}
            }
        }
    }
}

fn draw(frame: &mut Frame<'_>, status: &Status, table_state: &mut TableState) {
    let mut heading = Text::from(Line::from(printable(&status.headline())).bold());
    let failures = status.problems();
    heading.extend(failures.map(|source| Line::from(describe(source)).red()));
    let width = usize::from(frame.area().width.max(1));
    let height = heading
        .iter()
        .map(|line| line.width().div_ceil(width))
        .sum::<usize>() as u16
        + 1;
    let [top, middle, bottom] = Layout::vertical([
        Constraint::Length(height),
        Constraint::Fill(1),
        Constraint::Length(1),
    ])
    .areas(frame.area());

    let rows = status
        .renderers
        .iter()
        .map(|row| widgets::Row::new(row.cells()).style(style(row.state)));
    let mut widths = Row::COLUMNS.map(|(_, width)| Constraint::Length(width));
    // On a narrow terminal, the site matters more than the row of scores.
    let [.., scores, site] = &mut widths;
    (*scores, *site) = (Constraint::Fill(1), Constraint::Min(22));
    let table = Table::new(rows, widths)
        .header(widgets::Row::new(Row::COLUMNS.map(|(title, _)| title)).reversed());
    let help = format!(
        "Mining is confirmed after {} s of hashing. ↑↓ scroll, q quits.",
        status.confirm_after_seconds
    );
    frame.render_widget(Paragraph::new(heading).wrap(Wrap::default()), top);
    frame.render_stateful_widget(table, middle, table_state);
    frame.render_widget(Line::from(help).dim(), bottom);
}

fn style(state: State) -> Style {
    match state {
        State::Quiet => Style::new().dim(),
        State::Busy => Style::new(),
        State::Suspect => Style::new().yellow(),
        State::Allowed => Style::new().green(),
        State::Mining => Style::new().red().bold(),
    }
}
