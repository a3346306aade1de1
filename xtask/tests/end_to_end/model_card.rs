//! The shipped model does what its card says, and an operator can teach it a page.

use std::fs;

use anyhow::{Context, Result};
use minerguard_lab::Class;
use xshell::cmd;
use xtask::{
    parallel,
    paths::{built, built_in_model, shell},
    tasks::{
        corpus::Run,
        eval::{
            card,
            figures::{FIGURES, Measure},
            outcome::Outcome,
        },
        train,
    },
};

#[test]
fn the_final_test_is_no_worse_than_the_card() -> Result<()> {
    let mut runs = Run::all()?;
    runs.retain(|run| run.is_final_test);
    let outcomes = parallel::map(&runs, |run| Outcome::replay(run, &built_in_model()))?;
    let card = fs::read_to_string(card())?;
    for figure in &FIGURES {
        let (name, runs) = (figure.name, figure.of(&outcomes));
        let row = card.split_once(&format!("| {name} | "));
        let (_, row) = row.with_context(|| format!("the card lacks {name:?}"))?;
        let words: Vec<_> = row.split([' ', ',']).take(3).collect();
        if runs.is_empty() {
            assert_eq!(words[0], "-", "{name}");
            continue;
        }
        let (stated, value) = (words[0].parse::<f64>()?, figure.measure.value(&runs));
        let is_same_runs = words[2] == runs.len().to_string();
        let holds = match figure.measure {
            Measure::Wanted(_) => is_same_runs && value >= stated,
            Measure::Unwanted(_) => is_same_runs && value <= stated,
            Measure::MedianSeconds => value <= stated + 0.005,
        };
        let cell = figure.measure.cell(&runs);
        assert!(holds, "{name}: {cell}, and the card has {words:?}");
    }
    Ok(())
}

/// The model first lacks the page's family, as it would lack a page that an operator comes across.
#[test]
fn a_false_alarm_goes_once_its_recording_is_trained_on() -> Result<()> {
    const PAGE: &str = "xoshiro-poker-odds.chromium.100";
    let (folder, mut runs) = (tempfile::tempdir()?, Run::all()?);
    let named = |name: &str| runs.iter().find(|run| run.name() == name).cloned().unwrap();
    let (alarm, miner) = (named(PAGE), named("cryptonight-wasm.chromium.100"));
    runs.retain(|run| run.family() != alarm.family() && run.percent == 100);
    let mut tables = train::export(&runs, &folder.path().join("tables"))?;
    let model = folder.path().join("site.onnx");
    let suspects = |tables: &train::Tables| {
        train::fit(tables.values(), &model, &[])?;
        let is_suspect = |run| Outcome::replay(run, &model).map(|it| it.suspect.is_some());
        anyhow::Ok([is_suspect(&alarm)?, is_suspect(&miner)?])
    };
    assert_eq!(suspects(&tables)?, [true, true]);

    let (shell, sensor, recording) = (shell()?, built("minerguard"), alarm.file());
    let table = folder.path().join("page.csv");
    fs::write(
        &table,
        cmd!(shell, "{sensor} export {recording} --label honest").read()?,
    )?;
    tables.insert((Class::Honest, PAGE.into()), table);
    assert_eq!(suspects(&tables)?, [false, true]);
    Ok(())
}
