//! Compares the learners with Weka, the paper's tool, on its example data and with its folds.

use std::{path::Path, process::Command};

use minerguard_models::ANY_ARCHITECTURE;

use super::*;
use crate::output::Output;

const JAR: &str = "/usr/share/java/weka.jar";
const EXAMPLES: &str = "/usr/share/doc/weka/examples";
const LEARNERS: [(Recipe, &[&str]); 4] = [
    (Recipe::Bayes, &["weka.classifiers.bayes.NaiveBayes"]),
    (Recipe::Tree, &["weka.classifiers.trees.J48"]),
    (Recipe::Neighbours { k: 1 }, &["weka.classifiers.lazy.IBk"]),
    (
        Recipe::Svm {
            cost: 1.0,
            gamma: 1.0,
        },
        &[
            "weka.classifiers.functions.SMO",
            "-K",
            "weka.classifiers.functions.supportVector.RBFKernel -G 1",
        ],
    ),
];

fn weka(class: &[&str], options: &[&str]) -> String {
    let output = Command::new("java")
        .args(["-XX:TieredStopAtLevel=1", "-cp", JAR])
        .args(class)
        .args(options)
        .output()
        .unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

fn rows(arff: &str) -> Vec<Row> {
    let row = |line: &str| {
        let (values, class) = line.rsplit_once(',').unwrap();
        Row {
            values: values.split(',').map(|it| it.parse().unwrap()).collect(),
            is_positive: matches!(class, "g" | "tested_positive"),
            group: 0,
        }
    };
    arff.lines()
        .filter(|line| !line.is_empty() && !line.starts_with(['@', '%']))
        .map(row)
        .collect()
}

/// Through the ONNX file, which must agree with the learner itself.
fn correct(recipe: Recipe, training: &[&Row], test: &[&Row]) -> usize {
    let (classifier, features) = (recipe.fit(training).unwrap(), training[0].values.len());
    let mut graph = Graph::new(features);
    classifier.write(&mut graph);
    let names: Vec<_> = (0..features).map(|it| format!("f{it}")).collect();
    let output = Output {
        path: "".into(),
        model_version: None,
    };
    let (_, model) = output
        .label(graph, &names, vec![ANY_ARCHITECTURE.into()])
        .unwrap();
    let is_correct = |row: &&&Row| {
        let score = model
            .score(&row.values.iter().copied().map(Some).collect::<Vec<_>>())
            .unwrap();
        assert!(
            (score - classifier.score(&row.values)).abs() < 0.02,
            "{recipe:?}"
        );
        (score >= 0.5) == row.is_positive
    };
    test.iter().filter(is_correct).count()
}

#[test]
fn each_learner_is_within_a_point_of_weka() {
    if !Path::new(EXAMPLES).exists() {
        assert!(
            std::env::var_os("CI").is_none(),
            "CI needs Weka and its examples"
        );
        return eprintln!(
            "SKIPPED: the learners are not compared with Weka, which is not installed"
        );
    }
    let mut gaps = Vec::new();
    for name in ["ionosphere", "diabetes"] {
        let file = format!("{EXAMPLES}/{name}.arff");
        let fold = |number: usize| {
            let options = [
                "-i",
                &file,
                "-c",
                "last",
                "-S",
                "1",
                "-N",
                "10",
                "-F",
                &number.to_string(),
            ];
            rows(&weka(
                &["weka.filters.supervised.instance.StratifiedRemoveFolds"],
                &options,
            ))
        };
        let folds: Vec<_> = (1..=10).map(fold).collect();
        let all: Vec<_> = folds.iter().flatten().collect();
        for (recipe, class) in LEARNERS {
            let report = weka(class, &["-t", &file, "-x", "10", "-s", "1"]);
            let lines = report
                .lines()
                .filter_map(|it| it.strip_prefix("Correctly Classified Instances"));
            let theirs: Vec<usize> = lines
                .map(|it| it.split_whitespace().next().unwrap().parse().unwrap())
                .collect();
            let in_fold = |held: usize| {
                let training: Vec<_> = folds[..held]
                    .iter()
                    .chain(&folds[held + 1..])
                    .flatten()
                    .collect();
                correct(recipe, &training, &folds[held].iter().collect::<Vec<_>>())
            };
            let ours = [correct(recipe, &all, &all), (0..10).map(in_fold).sum()];
            println!(
                "{name} ({}), {recipe:?}: {ours:?} correct, and Weka {theirs:?}",
                all.len()
            );
            gaps.extend([0, 1].map(|it| ours[it].abs_diff(theirs[it]) as f32 / all.len() as f32));
        }
    }
    assert!(gaps.iter().all(|&gap| gap <= 0.01), "{gaps:?}");
}

#[test]
fn boosting_learns_a_rule_that_no_one_feature_shows() {
    let row = |group: usize| {
        let values = vec![(group % 17) as f32, (group % 13) as f32, (group % 5) as f32];
        Row {
            is_positive: values[0] > 8.0 && values[1] > 6.0,
            values,
            group,
        }
    };
    let rows: Vec<_> = (0..1000).map(row).collect();
    let rows: Vec<_> = rows.iter().collect();
    assert!(
        correct(
            Recipe::Boosting {
                is_evidence: |_| true
            },
            &rows[..800],
            &rows[800..]
        ) >= 196
    );
}
