//! The sensor's present state, as `status` and `top` show it.

use minerguard_common::site::{Origins, joined};
use serde::{Deserialize, Serialize};

use crate::{
    collect::{HARDWARE_COUNTERS, Source},
    detect::{Detector, State, Tab},
    respond::Responder,
    snapshot::Pid,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub version: String,
    pub model_version: String,
    /// The sensor's own.
    pub pid: Pid,
    pub ready: bool,
    pub confirm_after_seconds: f32,
    pub sources: Vec<Source>,
    /// The most alarming first.
    pub renderers: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub pid: Pid,
    pub uid: u32,
    pub browser: String,
    pub state: State,
    /// Cores in use.
    pub load: f32,
    pub score: Option<f32>,
    /// The latest windows' scores, oldest first.
    pub scores: Vec<f32>,
    /// Progress towards `confirm_after_seconds`.
    pub hashing_seconds: f32,
    pub hashing_cpu_seconds: f32,
    /// The rest is for a confirmed miner alone.
    pub incident: Option<String>,
    pub origins: Origins,
    /// `throttled` or `frozen`.
    pub held: Option<String>,
}

impl Status {
    /// Lists the renderers of `user` alone, if one is given.
    pub fn new(
        detector: &Detector,
        responder: &Responder,
        model_version: &str,
        sources: Vec<Source>,
        user: Option<u32>,
    ) -> Self {
        let visible = |tab: &&Tab| user.is_none_or(|uid| uid == tab.renderer.uid);
        let mut renderers: Vec<Row> = detector
            .tabs
            .values()
            .filter(visible)
            .map(|tab| Row::new(tab, responder))
            .collect();
        renderers.sort_by_key(|row| (std::cmp::Reverse(row.state), row.pid));
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            model_version: model_version.into(),
            pid: std::process::id(),
            ready: !sources.iter().any(Source::blinds),
            confirm_after_seconds: detector.policy.confirm_after.as_secs_f32(),
            sources,
            renderers,
        }
    }

    /// All but the hardware counters, which most virtual machines lack.
    pub fn problems(&self) -> impl Iterator<Item = &Source> {
        self.sources
            .iter()
            .filter(|it| !it.up && it.name != HARDWARE_COUNTERS)
    }

    pub fn headline(&self) -> String {
        let count = |state| {
            self.renderers
                .iter()
                .filter(|row| row.state == state)
                .count()
        };
        let states = State::ALL
            .map(|state| format!("{} {}", count(state), state.name()))
            .join(", ");
        let ready = if self.ready { "ready" } else { "NOT READY" };
        format!(
            "minerguard {}, model {}: {ready}. Renderers: {states}.",
            self.version, self.model_version
        )
    }
}

impl Row {
    /// Each column's title and width.
    pub const COLUMNS: [(&str, u16); 9] = [
        ("PID", 7),
        ("UID", 6),
        ("BROWSER", 10),
        ("STATE", 9),
        ("CPU", 6),
        ("HASHING", 7),
        ("SCORE", 5),
        ("SCORES", 24),
        ("SITE", 40),
    ];

    fn new(tab: &Tab, responder: &Responder) -> Self {
        let (incident, held) = responder.case(tab.renderer.pid).unzip();
        let suspected = |seconds: f32| {
            if tab.state() >= State::Suspect {
                seconds
            } else {
                0.0
            }
        };
        Self {
            pid: tab.renderer.pid,
            uid: tab.renderer.uid,
            browser: tab.renderer.browser.clone(),
            state: tab.state(),
            load: tab.activity.load,
            score: tab.score(),
            scores: tab.history.iter().copied().collect(),
            hashing_seconds: suspected(tab.hashing_time().as_secs_f32()),
            hashing_cpu_seconds: suspected(tab.hashing_cpu().as_secs_f32()),
            incident: incident.map(|it| it.id.clone()),
            origins: incident.map_or_default(|it| it.origins.clone()),
            held: held.flatten().map(|it| <&str>::from(it).into()),
        }
    }

    pub fn cells(&self) -> [String; 9] {
        const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        let bar = |score: &f32| BARS[((score * 8.0) as usize).min(7)];
        let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
        [
            self.pid.to_string(),
            self.uid.to_string(),
            self.browser.clone(),
            self.held.as_deref().unwrap_or(self.state.name()).into(),
            format!("{:.1}%", self.load * 100.0),
            or_dash(
                (self.state >= State::Suspect).then(|| format!("{:.0} s", self.hashing_seconds)),
            ),
            or_dash(self.score.map(|score| format!("{score:.2}"))),
            self.scores.iter().map(bar).collect(),
            match (&self.incident, self.origins.is_empty()) {
                (Some(_), true) => "unknown".into(),
                _ => joined(&self.origins, " "),
            },
        ]
    }
}
