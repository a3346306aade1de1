//! `cargo xtask eval`: replays the recordings that the model never trained on through the
//! product's own detector.

use std::collections::BTreeMap;

use anyhow::Result;
use minerguard_lab::Class;
use serde_json::Value;
use xshell::cmd;

use super::{build_programs, corpus::Run};
use crate::paths::{built, shell};

/// The runs of one class, in one browser, at one speed.
#[derive(Default)]
struct Outcome {
    suspect: Vec<String>,
    never_suspect: Vec<String>,
}

fn outcomes() -> Result<BTreeMap<(String, String, u32), Outcome>> {
    let (shell, sensor) = (shell()?, built("minerguard"));
    let mut outcomes = BTreeMap::<_, Outcome>::new();
    for run in Run::all()?.iter().filter(|run| {
        run.is_final_test || matches!(run.workload.class, Class::Hashing | Class::Proving)
    }) {
        let file = run.file();
        let events = cmd!(shell, "{sensor} replay {file}")
            .ignore_stderr()
            .read()?;
        let events: Vec<Value> = events
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()?;
        let outcome = outcomes
            .entry((
                run.workload.class.to_string(),
                run.engine.to_string(),
                run.percent,
            ))
            .or_default();
        if events
            .iter()
            .any(|event| event["event"]["action"] == "suspect")
        {
            outcome.suspect.push(run.workload.name.clone());
        } else {
            outcome.never_suspect.push(run.workload.name.clone());
        }
    }
    Ok(outcomes)
}

/// The rows of a Markdown table, as the model card has them.
pub fn rows() -> Result<Vec<String>> {
    let row = |((class, engine, percent), outcome): ((String, String, u32), Outcome)| {
        let (suspect, all) = (
            outcome.suspect.len(),
            outcome.suspect.len() + outcome.never_suspect.len(),
        );
        let wrong = match class.as_str() {
            "mining" => outcome.never_suspect.join(", "),
            "honest" => outcome.suspect.join(", "),
            _ => String::new(),
        };
        let wrong = if wrong.is_empty() { "-" } else { &wrong };
        format!("| {class} | {engine} | {percent}% | {suspect} of {all} | {wrong} |")
    };
    Ok(outcomes()?.into_iter().map(row).collect())
}

pub fn main() -> Result<()> {
    build_programs()?;
    println!("| Pages | Browser | Speed | Ever `suspect` | Wrong |\n|---|---|---|---|---|");
    println!("{}", rows()?.join("\n"));
    Ok(())
}
