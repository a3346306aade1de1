//! The commands that only read files: what they print, and how they refuse.
#![cfg(test)]

use std::{fs, path::PathBuf, process::Command};

use tempfile::TempDir;

const MINER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../lab/recordings/mining/sha256d/sha256d-js.chromium.100.rec"
);
const LONG_MINER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../lab/recordings/mining/sha256d/sha256d-rust.chromium.5.long.rec"
);
const MODEL: &[u8] = include_bytes!("../../models/sensor.onnx");

/// Whether it succeeded, its standard output, and its standard error.
fn minerguard(arguments: &[&str]) -> (bool, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_minerguard"))
        .args(arguments)
        .env_clear()
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.success(),
        text(output.stdout),
        text(output.stderr),
    )
}

fn saved(folder: &TempDir, name: &str, bytes: &[u8]) -> String {
    let path: PathBuf = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    path.to_str().unwrap().into()
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = bytes
        .windows(old.len())
        .position(|window| window == old.as_bytes())
        .unwrap();
    [&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat()
}

fn actions(events: &str) -> Vec<String> {
    let action = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["event"]["action"]
            .as_str()
            .unwrap()
            .into()
    };
    events.lines().map(action).collect()
}

#[test]
fn a_replay_follows_the_recordings_settings_unless_told_otherwise() {
    assert_eq!(actions(&minerguard(&["replay", MINER]).1), ["suspect"]);
    assert_eq!(
        actions(&minerguard(&["replay", MINER, "--confirm-after", "2s"]).1),
        ["suspect", "confirmed"]
    );
}

#[test]
fn a_rationed_replay_follows_its_seed_and_still_finds_the_miner() {
    let replay = |seed| minerguard(&["replay", LONG_MINER, "--rationed", seed]).1;
    assert_eq!(replay("1"), replay("1"));
    assert_ne!(replay("1"), replay("2"));
    assert_eq!(actions(&replay("1")), ["suspect", "confirmed"]);
}

#[test]
fn a_truncated_recording_yields_what_is_whole_and_says_where_it_ends() {
    let (folder, bytes) = (TempDir::new().unwrap(), fs::read(MINER).unwrap());
    let cut = saved(
        &folder,
        "sha256d-js.chromium.100.rec",
        &bytes[..bytes.len() * 2 / 3],
    );
    let (whole, (succeeded, part, warning)) = (
        minerguard(&["export", MINER]).1,
        minerguard(&["export", &cut]),
    );
    assert!(
        succeeded
            && part.lines().count() > 3
            && part.len() < whole.len()
            && whole.starts_with(&part)
    );
    assert!(
        warning.contains(&cut) && warning.contains("truncated: it ends after"),
        "{warning}"
    );
    assert_eq!(actions(&minerguard(&["replay", &cut]).1), ["suspect"]);
}

#[test]
fn a_file_that_is_no_recording_is_refused_by_name() {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in [
        ("empty", &b""[..]),
        ("text", b"pid,score\n"),
        ("model", MODEL),
    ] {
        let path = saved(&folder, name, bytes);
        let (succeeded, output, error) = minerguard(&["export", &path]);
        assert!(!succeeded && output.is_empty(), "{output}");
        assert!(
            error.contains(&path) && error.contains("not a minerguard recording"),
            "{error}"
        );
    }
}

#[test]
fn a_model_that_is_corrupt_or_expects_other_features_is_refused_by_name() {
    let mut one_bit = MODEL.to_vec();
    one_bit[MODEL.len() / 2] ^= 1;
    let folder = TempDir::new().unwrap();
    for (bytes, message) in [
        (Vec::new(), "corrupt"),
        (b"<html>Not found</html>".to_vec(), "corrupt"),
        (MODEL[..MODEL.len() / 2].to_vec(), "corrupt"),
        (one_bit, "checksum"),
        (
            replaced(MODEL, "flow_has_add", "flow_has_odd"),
            "flow_has_odd",
        ),
        (replaced(MODEL, "x86_64", "mips64"), "mips64"),
    ] {
        let path = saved(&folder, "bad.onnx", &bytes);
        let (succeeded, _, error) = minerguard(&["replay", MINER, "--model", &path]);
        assert!(
            !succeeded && error.contains(&path) && error.contains(message),
            "{error}"
        );
    }
}

#[test]
fn an_export_leaves_missing_readings_empty_and_keeps_text_inert() {
    let (_, text, _) = minerguard(&[
        "export",
        MINER,
        "--label",
        "mining",
        "--family",
        "=cmd|\"a,b\"",
    ]);
    let mut table = csv::Reader::from_reader(text.as_bytes());
    let header = table.headers().unwrap().clone();
    let rows: Vec<_> = table.records().map(Result::unwrap).collect();
    let cell = |name| &rows[2][header.iter().position(|column| column == name).unwrap()];
    assert_eq!(
        [cell("label"), cell("family"), cell("browser")],
        ["mining", "'=cmd|\"a,b\"", "chromium"]
    );
    assert!(cell("code_mixing").parse::<f32>().unwrap() > 0.1);
    assert_eq!(cell("pmu_instructions_per_cycle"), "");
}

#[test]
fn status_without_a_sensor_says_how_to_start_one() {
    let folder = TempDir::new().unwrap();
    let (succeeded, _, error) =
        minerguard(&["status", "--state-dir", folder.path().to_str().unwrap()]);
    assert!(!succeeded && error.contains("minerguard run"), "{error}");
}
