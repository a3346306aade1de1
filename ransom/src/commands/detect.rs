//! `minerguard-ransom detect`: one day against the history.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use minerguard_common::{text, whole_file};

use super::{Learning, check_inputs, share};
use crate::{
    day::Day,
    history::{History, Lesson, Row},
    ranking::{Cutoff, Finding, Ranking},
    report,
    score::{Exam, Method, Scorer, Shares},
};

const STALE_DAYS: i32 = 365;

#[derive(clap::Args)]
pub struct Args {
    /// The day's rows, from `features`; `-` is standard input. Their labels are not read
    #[arg(value_name = "TABLE")]
    table: PathBuf,
    /// Labelled rows, of which only earlier days are used. May be repeated
    #[arg(long, required = true, value_name = "TABLE")]
    history: Vec<PathBuf>,
    /// As YYYY-MM-DD, if the table has several days
    #[arg(long, value_name = "DAY")]
    day: Option<Day>,
    /// A family to look for, or `new`. May be repeated [default: the five most active, and new]
    #[arg(long, value_name = "NAME")]
    family: Vec<String>,
    /// How rows are scored
    #[arg(long, default_value = "blend")]
    method: Method,
    /// List at most this many addresses, besides the known ones
    #[arg(long, value_name = "N", default_value_t = 50)]
    top: usize,
    /// Print a JSON object on each line
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
    /// Also write an HTML page with the list and the Mapper graphs
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    learning: Learning,
    /// The least share of past payments in a cluster that counts [default: chosen on earlier days]
    #[arg(long, requires = "e2", value_name = "SHARE", value_parser = share, help_heading = "Mapper")]
    e1: Option<f64>,
    /// The greatest share of all rows in it
    #[arg(long, requires = "e1", value_name = "SHARE", value_parser = share, help_heading = "Mapper")]
    e2: Option<f64>,
    /// Flag the scores above zero that reach this quantile, as the paper does
    #[arg(long, conflicts_with = "false_alarms", value_name = "SHARE", value_parser = share, help_heading = "Mapper")]
    quantile: Option<f64>,
}

impl Args {
    fn check(&self) -> Result<()> {
        ensure!(
            self.method == Method::Mapper || self.e1.or(self.quantile).is_none(),
            "--e1, --e2 and --quantile are for --method mapper"
        );
        let real = |path: &PathBuf| path.canonicalize().ok();
        let (inputs, report) = (
            self.history.iter().chain([&self.table]),
            self.report.as_ref().and_then(real),
        );
        ensure!(
            report.is_none() || inputs.clone().all(|it| real(it) != report),
            "--report would overwrite a table"
        );
        check_inputs(inputs)
    }

    fn day_rows(&self) -> Result<Vec<Row>> {
        let mut rows = Vec::<Row>::new();
        Row::read(&self.table, false, |row, _| {
            if self.day.is_none_or(|day| day == row.day) {
                let first = rows.first().map_or(row.day, |it| it.day);
                ensure!(
                    first == row.day,
                    "it has {first} and {}; choose one with --day",
                    row.day
                );
                rows.push(row);
            }
            Ok(())
        })?;
        let of = self.day.map_or_default(|day| format!(" of {day}"));
        ensure!(!rows.is_empty(), "{:?} has no rows{of}", self.table);
        Ok(rows)
    }

    fn lesson<'a>(&self, history: &'a History, day: Day) -> Result<Lesson<'a>> {
        let mut subjects = history.subjects(&self.family)?;
        if subjects.is_empty() {
            subjects = history.current_subjects(day, self.learning.sizes);
        }
        if let Some(last) = history
            .last_payment(day)
            .filter(|it| day.0 - it.0 > STALE_DAYS)
        {
            tracing::warn!(
                "the history's last payment is of {last}; ransoms change within months, so add recent ones with `features --labels`"
            );
        }
        history.lesson(&subjects, day, self.learning.sizes)
    }
}

fn summary(exam: &Exam, method: Method, flagged: usize, findings: &[Finding]) -> String {
    let (rows, known) = (
        exam.day_rows().len(),
        findings.iter().filter(|it| it.known).count(),
    );
    let (day, listed) = (exam.lesson.day, findings.len() - known);
    let mut text = format!(
        "{day} has {rows} addresses, and {known} of them are known ransom addresses. By {method}, {flagged} others are worth a look."
    );
    if let Some(rate) = findings.last().and_then(|it| it.false_alarm_rate) {
        let (percent, expected) = (100.0 * rate, rate * rows as f64);
        text += &format!(
            " The list has {listed}. Expect {percent:.2}% of ordinary addresses, about {expected:.0} here, to score as high as the last of them: a place in the list is no evidence of a crime."
        );
    }
    text
}

fn print_csv(findings: Vec<Finding>) -> Result<()> {
    let mut out = csv::WriterBuilder::new()
        .has_headers(false)
        .from_writer(io::stdout().lock());
    out.write_record([
        "rank",
        "address",
        "day",
        "income",
        "family",
        "known",
        "score",
        "false_alarm_rate",
        "reason",
    ])?;
    for it in findings {
        let (family, reason) = (
            it.family.as_deref().map(text::inert),
            text::inert(&it.reason),
        );
        out.serialize(Finding {
            family,
            reason,
            ..it
        })?;
    }
    Ok(out.flush()?)
}

pub fn main(args: &Args) -> Result<()> {
    args.check()?;
    let (rows, history) = rayon::join(|| args.day_rows(), || History::read(&args.history));
    let (rows, history) = (rows?, history?);
    let lesson = args.lesson(&history, rows[0].day)?;
    let scorers = match args.e1.zip(args.e2) {
        Some((of_ransom, of_all)) => {
            vec![Scorer::Mapper(Shares { of_ransom, of_all }); lesson.targets.len()]
        }
        None => args.method.tune(&lesson)?,
    };
    let (exam, known) = (
        Exam::new(&lesson, rows.iter().collect()),
        history.known(lesson.day),
    );
    let ranking = Ranking::of(&exam, &scorers)?;
    let mut flagged = ranking.flagged(args.quantile.map_or(
        Cutoff::FalseAlarmRate(args.learning.false_alarms),
        Cutoff::Quantile,
    ));
    flagged.retain(|&it| !known.contains_key(&*rows[it].address));
    let findings = ranking.findings(
        &exam,
        &scorers,
        &known,
        &flagged[..args.top.min(flagged.len())],
    );
    let summary = summary(&exam, args.method, flagged.len(), &findings);
    if let Some(path) = &args.report {
        let page = report::page(
            &format!("Bitcoin addresses worth a look on {}", lesson.day),
            &summary,
            &findings,
            exam.cloud(),
        );
        whole_file::replace(path, page).with_context(|| format!("cannot write {path:?}"))?;
    }
    if args.json {
        text::json_lines(&findings)?;
    } else if args.csv {
        print_csv(findings)?;
    } else if !findings.is_empty() {
        text::table(Finding::TITLES, findings.iter().map(Finding::cells))?;
    }
    Ok(writeln!(io::stderr(), "{summary}")?)
}
