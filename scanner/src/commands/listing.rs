//! Prints verdicts as they come, as a table or as JSON lines, and then sums them up.

use std::{
    io::{self, BufWriter, Stdout, Write},
    process::ExitCode,
};

use indicatif::ProgressBar;
use minerguard_common::{program, progress, text::one_line};
use serde::Serialize;

use crate::{disk, judge::Verdict};

pub const EXIT_CODES: &str =
    "It exits with 0 if all is clean, 1 if anything is malicious, and otherwise 2.";

#[derive(Serialize)]
pub struct Line {
    pub path: String,
    /// Of an entry in a capture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(flatten)]
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Clone, Copy, clap::Args)]
pub struct Style {
    /// Print a JSON object on a line for each body
    #[arg(long)]
    json: bool,
    /// List the clean ones in the table too
    #[arg(long, conflicts_with = "json")]
    all: bool,
}

pub struct Listing {
    style: Style,
    out: BufWriter<Stdout>,
    /// It shows on a terminal only.
    pub progress: ProgressBar,
    has_titles: bool,
    clean: usize,
    malicious: usize,
    unscanned: usize,
}

impl Listing {
    pub fn new(style: Style, length: Option<usize>) -> Self {
        Self {
            style,
            out: BufWriter::new(io::stdout()),
            progress: length.map_or_else(
                || progress::spinner("scanned"),
                |it| progress::bar(it, "files"),
            ),
            has_titles: false,
            clean: 0,
            malicious: 0,
            unscanned: 0,
        }
    }

    pub fn print(&mut self, lines: impl IntoIterator<Item = Line>) -> io::Result<()> {
        self.progress.clone().suspend(|| {
            lines.into_iter().try_for_each(|line| self.line(&line))?;
            self.out.flush()
        })
    }

    fn line(&mut self, line: &Line) -> io::Result<()> {
        *match line.verdict {
            Verdict::Clean { .. } => &mut self.clean,
            Verdict::Malicious(_) => &mut self.malicious,
            Verdict::Unscanned { .. } => &mut self.unscanned,
        } += 1;
        if self.style.json {
            return writeln!(self.out, "{}", serde_json::to_string(line)?);
        }
        let mut place = disk::name(&line.path, line.url.as_deref());
        let (score, why) = match &line.verdict {
            Verdict::Clean { .. } if !self.style.all => return Ok(()),
            Verdict::Clean { score } => (format!("{score:.2}"), String::new()),
            Verdict::Unscanned { reason } => {
                let detail = line.detail.as_ref().map(|it| format!(": {it}"));
                (
                    String::new(),
                    format!("{reason}{}", detail.unwrap_or_default()),
                )
            }
            Verdict::Malicious(finding) => {
                place += &format!(":{}", finding.place);
                let features: Vec<_> = finding
                    .features
                    .iter()
                    .map(|it| format!("{}={}", it.name, it.value))
                    .collect();
                (
                    format!("{:.2}", finding.score),
                    format!("{} [{}]", features.join(" "), finding.signs.join(" ")),
                )
            }
        };
        if !std::mem::replace(&mut self.has_titles, true) {
            writeln!(self.out, "VERDICT    SCORE  PLACE AND REASONS")?;
        }
        let row = format!(
            "{:9}  {score:5}  {place}  {why}",
            <&str>::from(&line.verdict)
        );
        writeln!(self.out, "{}", one_line(row.trim_end()))
    }

    /// `remarks` are counts of what was left out, each with its words.
    pub fn finish(self, remarks: &[(usize, &str)]) -> ExitCode {
        self.progress.finish_and_clear();
        let Self {
            clean,
            malicious,
            unscanned,
            ..
        } = self;
        let remarks = remarks.iter().filter(|(count, _)| *count > 0);
        let remarks: String = remarks
            .map(|(count, what)| format!(" {what}: {count}."))
            .collect();
        eprintln!("{clean} clean, {malicious} malicious, {unscanned} unscanned.{remarks}");
        match (malicious, unscanned, clean) {
            (1.., ..) => ExitCode::FAILURE,
            (_, 0, 1..) => ExitCode::SUCCESS,
            _ => program::FAILED.into(),
        }
    }
}
