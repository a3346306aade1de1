//! The proxy's events and metrics. Neither says anything of a clean body but that there was one.

use std::{
    collections::HashMap,
    io::{self, Write},
    sync::{Arc, Mutex, PoisonError, atomic::Ordering},
    time::{Duration, SystemTime},
};

use hyper::{
    Request, StatusCode,
    body::Incoming,
    header::{CONTENT_TYPE, HeaderValue},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use minerguard_common::{
    ECS_VERSION,
    metrics::{MEDIA_TYPE, Page},
};
use serde_json::json;
use strum::VariantArray;
use tokio::{net::TcpStream, sync::OwnedSemaphorePermit};

use super::{MAX_CONNECTIONS, Proxy, exchange::Subject, reply};
use crate::{body::Unscanned, judge::Verdict, web::client::Failure};

const SCRAPE_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Alerted,
    Blocked,
    Allowed,
}

/// By what is counted and by its label.
#[derive(Default)]
pub struct Counts(Mutex<HashMap<(&'static str, &'static str), u64>>);

impl Counts {
    pub fn add(&self, what: &'static str, label: &'static str) {
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *counts.entry((what, label)).or_default() += 1;
    }
}

pub fn verdict(
    proxy: &Proxy,
    subject: &Subject,
    verdict: &Verdict,
    sha256: Option<String>,
    action: Option<Action>,
) {
    proxy.counts.add("bodies", verdict.into());
    if let Verdict::Unscanned { reason } = verdict {
        proxy.counts.add("unscanned", reason.into());
    }
    let Some(action) = action.map(<&str>::from) else {
        return;
    };
    let Subject { origin, page, .. } = subject;
    let mut event = json!({
        "@timestamp": humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
        "ecs": { "version": ECS_VERSION },
        "event": {
            "action": action,
            "kind": "event",
            "category": ["intrusion_detection"],
            "type": [if action == "blocked" { "denied" } else { "allowed" }],
            "module": "minerguard",
            "dataset": "minerguard.scan",
        },
        "url": { "scheme": origin.scheme(), "domain": origin.host(), "port": origin.port() },
        "minerguard": verdict,
    });
    event["minerguard"]["model_version"] =
        json!(proxy.settings.cache.judge.model.metadata().version);
    if let Verdict::Malicious(_) = verdict {
        proxy.counts.add("findings", action);
        if action != "allowed" {
            event["event"]["kind"] = json!("alert");
        }
        event["file"] = json!({ "hash": { "sha256": sha256 } });
        // A page's own path says what someone was reading.
        if !subject.is_page {
            event["url"]["path"] = json!(subject.path);
        }
        if let Some(page) = page {
            event["minerguard"]["origins"] = json!([page]);
        }
    }
    if io::stdout()
        .write_all(format!("{event}\n").as_bytes())
        .is_err()
    {
        proxy.muted.notify_one();
    }
}

pub async fn serve(proxy: Arc<Proxy>, stream: TcpStream, _seat: OwnedSemaphorePermit) {
    let service = service_fn(|request: Request<Incoming>| {
        let reply = match request.uri().path() {
            "/metrics" => {
                let mut reply = reply::text(StatusCode::OK, page(&proxy));
                let format = HeaderValue::from_static(MEDIA_TYPE);
                reply.headers_mut().insert(CONTENT_TYPE, format);
                reply
            }
            "/healthz" => reply::text(StatusCode::OK, "ok\n".into()),
            _ => reply::refusal(StatusCode::NOT_FOUND, "try /metrics"),
        };
        async { Ok::<_, !>(reply) }
    });
    let scrape = http1::Builder::new()
        .keep_alive(false)
        .serve_connection(TokioIo::new(stream), service);
    let _ = tokio::time::timeout(SCRAPE_TIME, scrape).await;
}

fn names<T: VariantArray + Copy + Into<&'static str>>() -> Vec<&'static str> {
    T::VARIANTS.iter().map(|&it| it.into()).collect()
}

fn page(proxy: &Proxy) -> String {
    let (settings, mut page) = (&proxy.settings, Page::default());
    let counts = proxy
        .counts
        .0
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .clone();
    let count = |what, label| counts.get(&(what, label)).copied().unwrap_or_default();
    for (what, name, label, values, help) in [
        (
            "bodies",
            "scan_bodies_total",
            "verdict",
            vec!["clean", "malicious", "unscanned"],
            "Scripts, pages and modules.",
        ),
        (
            "unscanned",
            "scan_unscanned_total",
            "reason",
            names::<Unscanned>(),
            "Bodies without a verdict.",
        ),
        (
            "findings",
            "scan_findings_total",
            "action",
            names::<Action>(),
            "Malicious bodies.",
        ),
        (
            "failures",
            "scan_upstream_failures_total",
            "cause",
            names::<Failure>(),
            "Requests that no site answered.",
        ),
    ] {
        page.counter(name, help).by(
            label,
            values.into_iter().map(|value| (value, count(what, value))),
        );
    }
    page.counter(
        "scan_uninspected_total",
        "Tunnels and requests for sites on the no-inspect list.",
    )
    .value(count("uninspected", ""));
    page.counter(
        "scan_handshake_failures_total",
        "TLS handshakes that a client broke off.",
    )
    .value(count("handshakes", ""));
    page.counter(
        "scan_revocation_unchecked_total",
        "Connections to sites that went ahead without their issuer's revocation list.",
    )
    .value(
        settings
            .upstream
            .revocations
            .unchecked
            .load(Ordering::Relaxed),
    );
    page.counter("scan_cache_hits_total", "Verdicts that were known already.")
        .value(settings.cache.hits.load(Ordering::Relaxed));
    // One seat is always kept for the next.
    page.gauge("scan_connections", "Open connections from browsers.")
        .value((MAX_CONNECTIONS - proxy.connections.available_permits()).saturating_sub(1));
    page.gauge(
        "scan_held_bytes",
        "Memory set aside for bodies that are being held.",
    )
    .value(proxy.room.taken());
    let lists = [
        ("allow", &settings.allowed),
        ("no_inspect", &settings.uninspected),
    ];
    page.gauge(
        "scan_list_ok",
        "Whether the list's file is in force as it stands.",
    )
    .by(
        "list",
        lists.map(|(name, list)| (name, u8::from(list.current(|it| it.problem.is_none())))),
    );
    let expires = settings
        .authority
        .expires
        .duration_since(SystemTime::UNIX_EPOCH);
    page.gauge(
        "scan_authority_expiry_timestamp_seconds",
        "When browsers will stop trusting the proxy.",
    )
    .value(expires.unwrap_or_default().as_secs());
    page.gauge("scan_info", "The release, the model and the mode.")
        .series(
            &[
                ("version", env!("CARGO_PKG_VERSION")),
                (
                    "model_version",
                    &settings.cache.judge.model.metadata().version,
                ),
                ("mode", settings.mode.into()),
            ],
            1,
        );
    page.0
}
