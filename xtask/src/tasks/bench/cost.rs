//! The sensor's cost beside process-exporter's. Both watch the same 20 tabs at the same time, and
//! one Prometheus scrapes both.

use std::{
    env, fs,
    net::SocketAddr,
    path::Path,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use minerguard_lab::{Browser, Engine, Page};

use super::{spread, usage};
use crate::{
    install,
    rig::{self, Prometheus, Running, Sensor, privileged},
};

const TABS: usize = 20;
const BUSY_PAGE: &str = "sqlite-queries";
const SCRAPE_EVERY: Duration = Duration::from_secs(15);
/// For the tabs to finish loading, and the sampling of the busy one to settle.
const WARM_UP: Duration = Duration::from_secs(60);

/// In percent of a core.
struct Round {
    processes: f64,
    programs: f64,
    sampling: f64,
    exporter: f64,
}

impl Round {
    fn sensor(&self) -> f64 {
        self.processes + self.programs + self.sampling
    }
}

pub fn report(rounds: u32, length: Duration) -> Result<()> {
    let mut timing = Running::start(privileged(env::current_exe()?).arg("time-bpf"))?;
    timing.wait_for_log("timing")?;
    let interrupt_cost = usage::interrupt_cost()?;

    let browser = Browser::launch(Engine::Chromium)?;
    let busy = browser.open(&Page::new(BUSY_PAGE))?;
    for _ in 1..TABS {
        browser.open(&Page::idle())?;
    }
    let (sensor, folder, address) = (
        Sensor::start(&[])?,
        tempfile::tempdir()?,
        rig::free_address()?,
    );
    let exporter = start_exporter(folder.path(), address)?;
    let prometheus = Prometheus::scraping(&[sensor.address, address], SCRAPE_EVERY)?;
    busy.start()?;
    thread::sleep(WARM_UP);

    let pids = sensor.pids()?;
    let totals = || -> Result<[f64; 4]> {
        let samples = prometheus
            .query("minerguard_samples_total")?
            .unwrap_or_default();
        Ok([
            usage::cpu(&pids)?,
            usage::programs(pids[0])?,
            samples * interrupt_cost,
            usage::cpu(&[exporter.pid()])?,
        ])
    };
    let mut measured = Vec::new();
    for _ in 0..rounds {
        let (started, before) = (Instant::now(), totals()?);
        thread::sleep(length);
        let after = totals()?;
        let [processes, programs, sampling, exporter] = std::array::from_fn(|part| {
            (after[part] - before[part]) / started.elapsed().as_secs_f64() * 100.0
        });
        measured.push(Round {
            processes,
            programs,
            sampling,
            exporter,
        });
    }
    busy.wait_running(Duration::ZERO)?;
    ensure!(
        prometheus.query("sum(min_over_time(up[1h]))")? == Some(2.0),
        "a scrape failed"
    );
    ensure!(
        sensor.renderer(busy.pid())?["state"] == "busy",
        "the busy tab was not seen as busy"
    );

    let count = |expression| anyhow::Ok(prometheus.query(expression)?.unwrap_or_default());
    println!(
        "\n{TABS} tabs, one of them busy. The sensor saw {} renderers and the exporter {}. A sample's interrupt takes {:.1} µs.",
        count("sum(minerguard_renderers)")?,
        count("sum(namedprocess_namegroup_num_procs)")?,
        interrupt_cost * 1e6
    );
    let column = |of: fn(&Round) -> f64, decimals| spread(measured.iter().map(of), decimals);
    println!("\n| | minerguard | process-exporter |\n|---|---|---|");
    println!(
        "| CPU, % of a core | {} | {} |",
        column(Round::sensor, 3),
        column(|round| round.exporter, 3)
    );
    println!(
        "| of which its processes | {} | |",
        column(|round| round.processes, 3)
    );
    println!(
        "| of which BPF programs | {} | |",
        column(|round| round.programs, 3)
    );
    println!(
        "| of which sampling interrupts | {} | |",
        column(|round| round.sampling, 3)
    );
    println!(
        "| CPU as a share of the exporter's | {} | |",
        column(|round| round.sensor() / round.exporter, 2)
    );
    println!(
        "| Memory (PSS), MiB | {:.1} | {:.1} |",
        usage::memory(&pids)?,
        usage::memory(&[exporter.pid()])?
    );
    Ok(())
}

/// At its leanest: one group of all renderers, without threads, children or smaps.
fn start_exporter(folder: &Path, address: SocketAddr) -> Result<Running> {
    let config = folder.join("exporter.yml");
    fs::write(
        &config,
        "process_names:\n- name: renderer\n  cmdline: ['--type=renderer']\n",
    )?;
    let mut command = Command::new(install::unpacked(
        "prometheus-process-exporter",
        &["prometheus-process-exporter"],
    )?);
    command
        .args([
            "-threads=false",
            "-children=false",
            "-gather-smaps=false",
            "-config.path",
        ])
        .arg(config);
    let exporter = Running::start(command.arg(format!("-web.listen-address={address}")))?;
    rig::wait_until("process-exporter", || {
        Ok(rig::get(address, "/metrics", &[]).is_ok())
    })?;
    Ok(exporter)
}
