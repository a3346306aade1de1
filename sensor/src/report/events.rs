//! Events as JSON lines in the Elastic Common Schema.

use std::{
    io::{self, Write},
    time::{Duration, SystemTime},
};

use serde_json::{Map, Value, json};

use crate::{
    detect::{Action, Event},
    snapshot::Snapshot,
};

const ECS_VERSION: &str = "8.11.0";

/// The features that an analyst can read at a glance.
const EVIDENCE: [&str; 9] = [
    "code_mixing",
    "data_register_random",
    "data_stack_random",
    "sched_load",
    "sched_wakeup_rate",
    "os_page_fault_rate",
    "pmu_instructions_per_cycle",
    "pmu_branch_misses_per_instruction",
    "pmu_cache_misses_per_instruction",
];

pub fn write(
    out: &mut impl Write,
    snapshot: &Snapshot,
    events: &[Event],
    model_version: &str,
) -> io::Result<()> {
    for event in events {
        // One write, so that a line is never split by another writer's.
        out.write_all(
            format!("{}\n", document(event, snapshot.unix_time, model_version)).as_bytes(),
        )?;
    }
    Ok(())
}

fn document(Event { action, tab }: &Event, unix_time: Duration, model_version: &str) -> Value {
    let measured = |name: &&str| {
        Some((
            (*name).to_owned(),
            rounded(tab.evidence.as_ref()?.get(name)?),
        ))
    };
    let evidence: Map<String, Value> = EVIDENCE.iter().filter_map(measured).collect();
    let (kind, category) = match action {
        Action::Confirmed => ("alert", json!(["process", "intrusion_detection"])),
        _ => ("event", json!(["process"])),
    };
    json!({
        "@timestamp": humantime::format_rfc3339_millis(SystemTime::UNIX_EPOCH + unix_time).to_string(),
        "ecs": { "version": ECS_VERSION },
        "event": {
            "action": action,
            "kind": kind,
            "category": category,
            "type": [if *action == Action::Ended { "end" } else { "info" }],
            "module": "minerguard",
        },
        "process": { "pid": tab.renderer.pid },
        "user": { "id": tab.renderer.uid.to_string() },
        "minerguard": {
            "browser": tab.renderer.browser,
            "state": tab.state(),
            "score": tab.score().map(rounded),
            "cpu_seconds": rounded(tab.hashing_cpu().as_secs_f32()),
            "model_version": model_version,
            "evidence": evidence,
        },
    })
}

fn rounded(value: f32) -> Value {
    json!((f64::from(value) * 1e5).round() / 1e5)
}
