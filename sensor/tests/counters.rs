//! The sensor's counters beside `perf stat`'s, on the same run of the same process.
#![cfg(test)]

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use minerguard::{
    collect::counters::{self, Counting},
    snapshot::Counters,
};

/// Waits to be told, then faults, misses and mispredicts far more than a shell's start does.
const WORK: &str =
    "echo $$; read go; awk 'BEGIN { for (i = 0; i < 3e6; i++) a[int(rand() * 1e9)]++ }'";

/// Compares each event that is named by the sensor and then by perf.
fn agrees_with_perf(events: &[(&str, &str)], with_hardware: bool) {
    let names: Vec<_> = events.iter().map(|(_, name)| format!("{name}:u")).collect();
    let mut perf = Command::new("perf");
    perf.args(["stat", "-x,", "-e", &names.join(","), "sh", "-c", WORK])
        .env("LC_ALL", "C");
    let mut perf = perf
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut pid = String::new();
    BufReader::new(perf.stdout.take().unwrap())
        .read_line(&mut pid)
        .unwrap();
    let counting = Counting::start(&[pid.trim().parse().unwrap()], with_hardware);
    perf.stdin.take().unwrap().write_all(b"\n").unwrap();
    let report = String::from_utf8(perf.wait_with_output().unwrap().stderr).unwrap();
    let ours: Counters = counting.finish();

    for &(our_name, name) in events {
        // A processor with two kinds of core has a line for each, and ours is the first kind's.
        let line = report.lines().find(|line| line.contains(name)).unwrap();
        let theirs: f64 = line.split(',').next().unwrap().parse().unwrap();
        let (_, count) = ours
            .named()
            .into_iter()
            .find(|&(event, _)| event == our_name)
            .unwrap();
        let ratio = count.unwrap() as f64 / theirs;
        eprintln!("{name}: {} counted, {theirs} by perf", count.unwrap());
        assert!((0.95..=1.05).contains(&ratio), "{name}");
    }
}

fn can_compare(what: &str, open: std::io::Result<()>) -> bool {
    let has_perf = Command::new("perf")
        .arg("version")
        .output()
        .is_ok_and(|output| output.status.success());
    match open {
        Ok(()) if has_perf => return true,
        Ok(()) => eprintln!("SKIPPED: {what} counters are not compared, as perf is not installed"),
        Err(error) => eprintln!("SKIPPED: {what} counters cannot be opened on this host: {error}"),
    }
    false
}

#[test]
fn software_counters_are_within_five_percent_of_perf_stat() {
    if can_compare("software", counters::try_software()) {
        agrees_with_perf(&[("page_faults", "page-faults")], false);
    }
}

#[test]
fn hardware_counters_are_within_five_percent_of_perf_stat() {
    if can_compare("hardware", counters::try_hardware()) {
        let events = [
            ("cycles", "cycles"),
            ("instructions", "instructions"),
            ("branch_misses", "branch-misses"),
            ("cache_misses", "cache-misses"),
        ];
        agrees_with_perf(&events, true);
    }
}
