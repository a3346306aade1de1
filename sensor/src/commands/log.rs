//! Logs go to standard error: plain on a terminal, with priorities for the journal, and with times
//! anywhere else.

use std::{
    fmt,
    io::{self, IsTerminal},
};

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::{
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    registry::LookupSpan,
};

use super::text::printable;
use crate::systemd;

pub fn start() {
    let log = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_target(false);
    if systemd::has_journal() {
        log.event_format(Journal).init()
    } else if io::stderr().is_terminal() {
        log.without_time().init()
    } else {
        log.init()
    }
}

/// Says why the program ends.
pub fn failure(error: &anyhow::Error) {
    if systemd::has_journal() {
        tracing::error!("{error:#}");
    } else {
        eprintln!("minerguard: {}", printable(&format!("{error:#}")));
    }
}

struct Journal;

impl<S, N> FormatEvent<S, N> for Journal
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut out: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let priority = match *event.metadata().level() {
            Level::ERROR => libc::LOG_ERR,
            Level::WARN => libc::LOG_WARNING,
            _ => libc::LOG_INFO,
        };
        let mut text = String::new();
        context.format_fields(Writer::new(&mut text), event)?;
        // The journal takes each line as an entry. The indent keeps a quoted line from passing
        // for an event.
        let text = printable(&text).replace('\n', &format!("\n<{priority}>  "));
        writeln!(out, "<{priority}>{text}")
    }
}
