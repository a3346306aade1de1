//! Several sensors as the hosts of a fleet, under a real Prometheus and Alertmanager.

use std::{fs, process::Command, sync::mpsc, time::Duration};

use anyhow::Result;
use minerguard_lab::{Browser, Engine, PRIVATE, Page};
use serde_json::{Value, json};
use xtask::{
    paths::{built, workspace},
    rig::{self, PanelQuery, Prometheus, Sensor, Server, start_page, wait_until, web},
};

use crate::{
    access::Secrets,
    actions::{MINER, settings},
    finish,
};

const EVERY: Duration = Duration::from_secs(1);

fn fleet_sites(prometheus: &Prometheus, arguments: &[&str]) -> Result<(bool, String)> {
    let mut command = Command::new(built("minerguard"));
    command.args([
        "fleet-sites",
        "--prometheus",
        &format!("http://{}/", prometheus.0.address),
    ]);
    finish(command.args(arguments))
}

#[test]
fn a_mining_tab_reaches_the_webhook_the_dashboard_and_the_next_host() -> Result<()> {
    let (browser, secrets) = (Browser::launch(Engine::Chromium)?, Secrets::new()?);
    let (miner, honest) = (
        browser.open(&Page::new(MINER))?,
        start_page(&browser, &Page::new("sqlite-queries").share(0.25))?,
    );
    let (tabs, list) = ([miner.pid(), honest.pid()], secrets.file("fleet-sites.txt"));
    let host = |settings: &str| Sensor::acting_on(&tabs, &(secrets.settings() + settings));
    let (first, second) = (host(&settings("none"))?, host(&settings("none"))?);
    let next = host(&format!(
        "confirm-after = '24h'\naction = 'throttle'\nfleet-list = {list:?}"
    ))?;

    let (sender, notices) = mpsc::channel();
    let alertmanager = Server::alertmanager(web::serve(move |_, body| {
        sender
            .send(serde_json::from_slice::<Value>(body).unwrap())
            .unwrap();
        String::new()
    })?)?;
    let job = |name: &str, targets: Value| {
        json!({
            "job_name": name,
            "scheme": "https",
            "tls_config": { "ca_file": secrets.file("ca.crt") },
            "static_configs": [{ "targets": targets, "labels": { "job": "minerguard" } }],
        })
    };
    // Nothing listens at the last of these, as on a host that is down.
    let mut by_token = job(
        "token",
        json!([first.address, next.address, rig::free_address()?]),
    );
    by_token["authorization"] = json!({ "credentials_file": secrets.file("token") });
    let mut by_certificate = job("certificate", json!([second.address]));
    by_certificate["tls_config"]["cert_file"] = json!(secrets.file("client.crt"));
    by_certificate["tls_config"]["key_file"] = json!(secrets.file("client.key"));
    let prometheus = Prometheus::with_rules(
        EVERY,
        json!({
            "scrape_configs": [by_token, by_certificate],
            "alerting": { "alertmanagers": [{ "static_configs": [{ "targets": [alertmanager.address] }] }] },
        }),
    )?;
    let wait_for_value = |expression: &str, value| {
        wait_until(expression, || {
            Ok(prometheus.query(expression)? == Some(value))
        })
    };
    wait_for_value("sum(up)", 3.0)?;
    assert_eq!(prometheus.query("ALERTS{alertstate='firing'}")?, None);

    miner.start()?;
    let notice = notices.recv_timeout(rig::PATIENCE)?;
    let (alert, site) = (&notice["alerts"][0], miner.origin());
    assert_eq!(alert["labels"]["alertname"], "MinerguardMiner");
    let summary = alert["annotations"]["summary"].as_str().unwrap();
    assert!(summary.ends_with(&site.replace('.', "[.]")), "{summary}");
    assert!(!notice.to_string().contains(PRIVATE));

    wait_for_value("count(minerguard_site_miners)", 2.0)?;
    assert_eq!(next.actions(miner.pid())?, "suspect");
    let output = list.to_string_lossy();
    assert!(fleet_sites(&prometheus, &["--min-hosts", "2", "--output", &output])?.0);
    let written = fs::read_to_string(&list)?;
    assert!(
        written.ends_with(&format!("\n{site} # hosts: 2\n")),
        "{written}"
    );
    let with_honest = written + &honest.origin().to_uppercase();
    fs::write(&list, with_honest)?;
    let event = next.wait_for_event(miner.pid(), "confirmed")?;
    assert_eq!(event["minerguard"]["basis"], "fleet_list");
    next.wait_for_event(miner.pid(), "throttled")?;
    assert_eq!(next.actions(honest.pid())?, "");

    wait_for_value("count(ALERTS{alertname='MinerguardSiteOnManyHosts'})", 1.0)?;
    let (worked, unchanged) = fleet_sites(&prometheus, &["--min-hosts", "3"])?;
    assert!(worked && !unchanged.contains(&site), "{unchanged}");
    let (_, policy) = fleet_sites(&prometheus, &["--min-hosts", "2", "--format", "chromium"])?;
    assert_eq!(policy.parse::<Value>()?, json!({ "URLBlocklist": [site] }));

    for panel in PanelQuery::all()? {
        wait_until(&panel.title, || {
            Ok(prometheus.draw(&panel, Duration::from_secs(600))? > 0)
        })?;
    }
    let runbooks = fs::read_to_string(workspace().join("docs/runbooks.md"))?;
    let rules = prometheus.api("rules", &[("type", "alert")])?;
    for rule in rules["groups"][0]["rules"].as_array().unwrap() {
        let (name, url) = (
            rule["name"].as_str().unwrap(),
            rule["annotations"]["runbook_url"].as_str().unwrap(),
        );
        assert!(
            runbooks.contains(&format!("\n## {name}\n")) && url.ends_with(&name.to_lowercase())
        );
        assert_eq!(rule["health"], "ok");
    }
    Ok(())
}

#[test]
fn a_server_that_is_given_no_site_names_does_not_empty_the_list() -> Result<()> {
    let (sensor, list) = (Sensor::start(&[])?, tempfile::NamedTempFile::new()?);
    let prometheus = Prometheus::scraping(&[sensor.address], EVERY)?;
    wait_until("a scrape", || {
        Ok(prometheus.query("minerguard_ready")?.is_some())
    })?;
    fs::write(&list, "a.test\n")?;
    let (worked, output) = fleet_sites(&prometheus, &["--output", &list.path().to_string_lossy()])?;
    assert!(
        !worked && output.contains("token or a client certificate"),
        "{output}"
    );
    assert_eq!(fs::read_to_string(&list)?, "a.test\n");
    Ok(())
}

#[test]
fn a_partial_answer_is_refused_and_a_false_label_is_left_out() -> Result<()> {
    let server = web::serve(|path, _| {
        let series = ["https://a.test", "*", "https://b.test\nhttps://c.test"]
            .map(|site| json!({ "metric": { "site": site }, "value": [0, "3"] }));
        let warnings = Vec::from_iter(path.starts_with("/partial").then_some("a store is down"));
        json!({ "data": { "result": series }, "warnings": warnings }).to_string()
    })?;
    let ask = |prefix| {
        finish(Command::new(built("minerguard")).args([
            "fleet-sites",
            "--prometheus",
            &format!("http://{server}{prefix}"),
        ]))
    };
    let (worked, output) = ask("")?;
    assert!(worked && output.matches("# hosts").count() == 1, "{output}");
    let (worked, output) = ask("/partial")?;
    assert!(!worked && output.contains("a store is down"), "{output}");
    Ok(())
}

#[test]
fn tables_from_several_hosts_train_one_model() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [table, model] = ["fleet.csv", "fleet.onnx"].map(|name| folder.path().join(name));
    let (miner, honest) = (
        rig::stand_in::renderer("hash")?,
        rig::stand_in::renderer("spin")?,
    );
    let host = Sensor::acting_on(&[miner.pid()], &settings("none"))?;
    let recording = folder.path().join("honest.rec");
    rig::record(
        &recording,
        honest.pid(),
        &["--continuous", "--duration", "5s"],
    )?
    .wait()?;
    host.wait_for_event(miner.pid(), "confirmed")?;
    let joined = host.tell("export --incidents --label mining")?
        + &host.tell(&format!("export {} --label honest", recording.display()))?;
    fs::write(&table, joined)?;
    let mut train = Command::new(built("minerguard-train"));
    let (worked, output) = finish(
        train
            .arg("sensor")
            .arg(table)
            .args(["--model-version", "fleet-1", "--output"])
            .arg(&model),
    )?;
    assert!(worked, "{output}");

    let sensor = Sensor::acting_on(&[miner.pid(), honest.pid()], &format!("model = {model:?}"))?;
    let event = sensor.wait_for_event(miner.pid(), "suspect")?;
    assert_eq!(event["minerguard"]["model_version"], "fleet-1");
    assert_eq!(sensor.wait_for_windows(honest.pid(), 3)?["state"], "busy");
    Ok(())
}
