//! `minerguard-train` on small tables whose answer is known.
#![cfg(test)]

use std::{fs, process::Command};

use minerguard_models::Model;

/// Mining is where `code_a` is high; `code_b` is noise.
fn table() -> String {
    let row = |n: u32| {
        let (label, a) = if n.is_multiple_of(2) {
            ("mining", 60 + n % 30)
        } else {
            ("honest", 10 + n % 30)
        };
        format!("{label},f{},x86_64,0.{a},0.{}\n", n % 8, 10 + n * 37 % 89)
    };
    "label,family,architecture,code_a,code_b\n".to_owned() + &(0..80).map(row).collect::<String>()
}

/// The model and the report, or the error.
fn train(table: &str, options: &[&str]) -> Result<(Vec<u8>, String), String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("table.csv"), table).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_minerguard-train"))
        .args([
            "sensor",
            "table.csv",
            "--output",
            "model.onnx",
            "--features",
            "code_",
        ])
        .args(options)
        .current_dir(&folder)
        .output()
        .unwrap();
    match fs::read(folder.path().join("model.onnx")) {
        Ok(model) if output.status.success() => {
            Ok((model, String::from_utf8(output.stdout).unwrap()))
        }
        _ => Err(String::from_utf8(output.stderr).unwrap()),
    }
}

#[test]
fn the_model_learns_and_finds_its_features_by_name() {
    let (bytes, report) = train(&table(), &["--folds", "2", "--model-version", "v7"]).unwrap();
    assert!(
        report.contains("  0.00% of mining windows missed") && report.contains("  0.00% of honest"),
        "{report}"
    );
    let model = Model::from_bytes(
        "test",
        &bytes,
        &["code_b", "other", "code_a"].map(String::from),
    )
    .unwrap();
    assert_eq!(model.metadata().version, "v7");
    assert!(model.score(&[Some(0.5), None, Some(0.8)]) > Some(0.9));
    assert!(model.score(&[Some(0.5), None, Some(0.2)]).unwrap() < 0.1);
    assert_eq!(model.score(&[Some(0.5), None, None]), None);
}

#[test]
fn each_baseline_tells_high_from_low() {
    for learner in ["threshold", "minerguard"] {
        let table = table()
            .replace("family,", "family,recording,")
            .replace(",x86_64", ",RUN,x86_64");
        let table: String = (0..)
            .zip(table.split_inclusive('\n'))
            .map(|(n, row)| row.replace("RUN", &n.to_string()))
            .collect();
        let (bytes, _) = train(&table, &["--learner", learner]).unwrap();
        let model =
            Model::from_bytes("test", &bytes, &["code_a", "code_b"].map(String::from)).unwrap();
        assert!(
            model.score(&[Some(0.9), Some(0.7)]) > Some(0.5),
            "{learner}"
        );
        assert!(
            model.score(&[Some(0.1), Some(0.3)]).unwrap() < 0.5,
            "{learner}"
        );
    }
}

#[test]
fn the_seed_decides_the_model() {
    assert_eq!(train(&table(), &[]), train(&table(), &[]));
    assert_ne!(train(&table(), &[]), train(&table(), &["--seed", "1"]));
}

#[test]
fn a_table_saved_by_a_spreadsheet_gives_the_same_model() {
    let european = table()
        .replace(',', ";")
        .replace('.', ",")
        .replace('\n', "\r\n;;;;\r\n");
    let saved = format!(
        "\u{feff}My windows;;\r\n\r\n{}",
        european
            .replace("label", "Label")
            .replace("mining", " Mining")
    );
    assert_eq!(train(&saved, &[]), train(&table(), &[]));
}

#[test]
fn a_bad_table_is_refused_with_its_line() {
    for (row, message) in [
        ("minning,f,x86_64,0.5,0.5", "line 82: the label \"minning\""),
        ("mining,f,x86_64,NaN,0.5", "line 82: \"NaN\" in \"code_a\""),
        ("mining,f,x86_64,\"1,234\",0.5", "ambiguous"),
        ("mining,f,x86_64,0,5,0,5", "line 82 has more cells"),
        ("mining,f,x86_64,0.5", "line 82 ends before \"code_b\""),
    ] {
        let error = train(&(table() + row), &[]).unwrap_err();
        assert!(
            error.contains("table.csv") && error.contains(message),
            "{error}"
        );
    }
    assert!(
        train(&table().replace("honest", "mining"), &[])
            .unwrap_err()
            .contains("both mining and honest")
    );
}
