use std::time::Instant;

use super::*;
use crate::{
    collect::Source,
    detect::{Policy, Tab, features::Features},
    respond::UNVERIFIED,
    snapshot::{Burst, Counters, Renderer},
};

fn site(number: u32, basis: &'static str) -> sites::Key {
    (format!("site-{number}.test").parse().unwrap(), basis)
}

#[test]
fn a_host_stays_within_a_hundred_series_whatever_it_runs() {
    let (mut metrics, policy) = (Metrics::default(), Policy::default());
    let (mut detector, mut snapshot) = (Detector::new(policy), Snapshot::default());
    let mut burst = Burst::default();
    (burst.profile.samples, burst.span) = (200, Duration::from_secs(1));
    burst.counters = Counters {
        cycles: Some(1),
        instructions: Some(1),
        branch_misses: Some(1),
        cache_misses: Some(1),
        page_faults: Some(1),
    };
    let features = Features::without_history(&burst).unwrap();
    for pid in 0..50 {
        let mut tab = Tab::new(Renderer {
            pid,
            browser: format!("browser-{pid}"),
            ..Renderer::default()
        });
        for _ in 0..5 {
            tab.recall(&policy);
            tab.observe(&burst, &features, 1.0, &policy);
        }
        snapshot.found.push(tab.renderer.clone());
        detector.tabs.insert(pid, tab);
    }
    snapshot.bursts.push(burst);
    metrics.count(&snapshot, &Decision::default());
    for role in ["sensor", "listener", "guardian"] {
        metrics.processes.set(role, Some(std::process::id()));
    }
    let health = Health {
        sources: Vec::from_iter((0..10).map(|it| Source::optional(&it.to_string(), None::<&str>))),
        lost_samples: 0,
        lost_candidates: 0,
        maps: [("renderers", 0, 1), ("bursts", 0, 1)],
    };
    let now = Instant::now();
    metrics
        .sites
        .update((0..50).map(|it| site(it, "behaviour")), now);
    let page = metrics.render(&detector, &health, "v") + &metrics.sites.render(now);
    assert!(
        page.contains(r#"{browser="other",state="mining"} 46"#),
        "{page}"
    );
    // Prometheus adds five of its own.
    assert_eq!(page.lines().filter(|it| !it.starts_with('#')).count(), 95);
}

#[test]
fn a_site_lingers_for_a_while_and_made_up_ones_do_not_displace_it() {
    let (mut sites, start) = (Sites::default(), Instant::now());
    let after = |minutes: u64| start + Duration::from_secs(minutes * 60);
    let line = |count| format!(r#"{{basis="behaviour",site="https://site-99.test"}} {count}"#);
    sites.update(
        [site(99, "behaviour"), site(99, "behaviour")].into_iter(),
        start,
    );
    assert!(sites.render(start).contains(&line(2)));
    sites.update((0..20).map(|it| site(it, UNVERIFIED)), after(1));
    assert!(sites.render(after(14)).contains(&line(0)));
    assert!(!sites.render(after(15)).contains("site-99"));
}
