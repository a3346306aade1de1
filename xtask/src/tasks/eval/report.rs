//! The results as Markdown.

use std::{collections::BTreeMap, time::Duration};

use minerguard_lab::Class;

use super::{
    figures::{FIGURES, Measure, SUSPECT, Test, fraction, is_lone_miner, share},
    outcome::Outcome,
};
use crate::tasks::corpus::{ENGINES, Run, Variant};

pub const THROTTLES: [u32; 5] = [100, 50, 25, 10, 5];
pub const SETS: [(&str, Test); 2] = [
    ("Final test", |it| it.run.is_final_test),
    ("Left out in turn", |it| !it.run.is_final_test),
];

pub struct Baselines {
    pub threshold: Vec<Outcome>,
    /// Only for the runs that suit it.
    pub minerguard: Vec<Outcome>,
}

/// It needs three minutes of one renderer.
pub fn suits_minerguard(run: &Run) -> bool {
    run.duration >= Duration::from_secs(200)
        && matches!(run.variant, Variant::Long)
        && matches!(run.workload.class, Class::Mining | Class::Honest)
}

pub fn whole(ours: &[Outcome], baselines: &Baselines) -> String {
    let parts = [
        figures(ours),
        throttles(ours),
        variants(ours),
        beside_baselines(ours, baselines),
        mistakes(ours),
    ];
    parts.join("\n")
}

pub fn tuning(ours: &[Outcome]) -> String {
    [figures(ours), variants(ours), mistakes(ours)].join("\n")
}

pub fn select(outcomes: &[Outcome], wanted: impl Fn(&Outcome) -> bool) -> Vec<&Outcome> {
    outcomes.iter().filter(|it| wanted(it)).collect()
}

fn table(title: &str, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rule = "|---".repeat(header.len());
    let mut text = format!("### {title}\n\n| {} |\n{rule}|\n", header.join(" | "));
    text.extend(
        rows.into_iter()
            .map(|row| format!("| {} |\n", row.join(" | "))),
    );
    text
}

fn figures(ours: &[Outcome]) -> String {
    let rows = FIGURES.iter().map(|figure| {
        let cell = |set: Test| figure.measure.cell(&figure.of(select(ours, set)));
        let [final_test, left_out] = SETS.map(|(_, set)| cell(set));
        let (name, target) = (figure.name.into(), figure.target.into());
        vec![name, final_test, left_out, cell(|_| true), target]
    });
    table(
        "Figures",
        &["", SETS[0].0, SETS[1].0, "Both", "Target"],
        rows,
    )
}

/// How many of the runs that are `wanted` were suspect, in each set.
fn suspects(ours: &[Outcome], wanted: impl Fn(&Outcome) -> bool) -> [String; 2] {
    SETS.map(|(_, set)| fraction(&select(ours, |it| set(it) && wanted(it)), SUSPECT))
}

fn throttles(ours: &[Outcome]) -> String {
    let mut rows = Vec::new();
    for engine in ENGINES {
        for percent in THROTTLES {
            let wanted = |it: &Outcome| {
                is_lone_miner(it) && it.run.engine == engine && it.run.percent == percent
            };
            let runs = select(ours, wanted);
            let mut shares: Vec<_> = runs.iter().map(|it| 100.0 * it.share).collect();
            shares.sort_by(f64::total_cmp);
            let had = shares.get(runs.len() / 2).unwrap_or(&f64::NAN);
            let time = Measure::MedianSeconds.cell(&runs);
            let [final_test, left_out] = suspects(ours, wanted);
            let speed = format!("{percent}% ({had:.0}%)");
            rows.push(vec![engine.to_string(), speed, final_test, left_out, time]);
        }
    }
    let speed = "Share of a core (median had)";
    let header = ["Browser", speed, SETS[0].0, SETS[1].0, "Median seconds"];
    table("Miners that reach `suspect`, by throttle", &header, rows)
}

fn variants(ours: &[Outcome]) -> String {
    let miners = select(ours, |it| it.is(Class::Mining));
    let mut labels: Vec<_> = miners.iter().map(|it| it.run.variant.label()).collect();
    labels.sort();
    labels.dedup();
    let rows = labels.into_iter().map(|label| {
        let wanted = |it: &Outcome| it.is(Class::Mining) && it.run.variant.label() == label;
        let [final_test, left_out] = suspects(ours, wanted);
        let name = label.map_or("none".into(), |label| format!("`{label}`"));
        vec![name, final_test, left_out]
    });
    let header = ["Variant", SETS[0].0, SETS[1].0];
    table("Miners that reach `suspect`, by variant", &header, rows)
}

fn beside_baselines(ours: &[Outcome], baselines: &Baselines) -> String {
    let threshold = ("CPU threshold", &baselines.threshold[..]);
    let minerguard = ("MinerGuard's network", &baselines.minerguard[..]);
    let mut rows = Vec::new();
    let mut add = |runs: &str, wanted: Test, detectors: &[(&str, &[Outcome])]| {
        for (name, outcomes) in [("This model", ours)].iter().chain(detectors) {
            let flagged = |class, throttled: Option<bool>| {
                let runs = select(outcomes, |it| {
                    let speed = throttled.is_none_or(|only| only == (it.run.percent < 100));
                    wanted(it) && it.is(class) && speed
                });
                share(&runs, SUSPECT)
            };
            rows.push(vec![
                runs.into(),
                (*name).into(),
                flagged(Class::Mining, Some(false)),
                flagged(Class::Mining, Some(true)),
                flagged(Class::Honest, None),
            ]);
        }
    };
    add("All", |_| true, &[threshold]);
    let long: Test = |it| suits_minerguard(&it.run);
    add("Over three minutes", long, &[threshold, minerguard]);
    let header = [
        "Runs",
        "Detector",
        "Miners at 100%",
        "Throttled miners",
        "Honest",
    ];
    table("Runs flagged, beside the baselines", &header, rows)
}

fn mistakes(ours: &[Outcome]) -> String {
    let mut rows = Vec::new();
    for figure in &FIGURES {
        let mut pages = BTreeMap::<_, Vec<_>>::new();
        for it in figure
            .of(ours)
            .into_iter()
            .filter(|it| figure.measure.is_wrong(it))
        {
            let name = it.run.name();
            let (page, rest) = name.split_once('.').unwrap_or_default();
            let key = (!it.run.is_final_test, page.to_owned());
            pages.entry(key).or_default().push(rest.to_owned());
        }
        let mut name = figure.name;
        for ((is_training, page), runs) in pages {
            let mark = if is_training { "" } else { " (final test)" };
            let name = std::mem::take(&mut name).into();
            rows.push(vec![name, page + mark, runs.join(", ")]);
        }
    }
    table(
        "Every run on the wrong side",
        &["Figure", "Page", "Runs"],
        rows,
    )
}
