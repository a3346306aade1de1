//! Real processes to test and measure with. Each one ends with its guard.

mod certificates;
mod desktop;
mod git_install;
pub mod held;
mod island;
mod podman;
mod process;
mod prometheus;
mod sensor;
pub mod stand_in;
pub mod web;

use std::{
    net::{SocketAddr, TcpListener},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use minerguard_lab::{Browser, Page, Tab};

pub use self::{
    desktop::Desktop,
    git_install::install_from_git,
    island::{Interceptor, Island},
    podman::Podman,
    process::{Running, ask_for_sudo, privileged},
    prometheus::{PanelQuery, Prometheus, Server},
    sensor::{Sensor, record, record_with},
};

/// Bounds every wait. It is no deadline: it only keeps a failure from hanging.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Polls until `check` gives a value.
pub fn wait_for<T>(what: &str, mut check: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let started = Instant::now();
    loop {
        if let Some(value) = check()? {
            return Ok(value);
        }
        ensure!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        sleep(Duration::from_millis(100));
    }
}

pub fn wait_until(what: &str, mut check: impl FnMut() -> Result<bool>) -> Result<()> {
    wait_for(what, || Ok(check()?.then_some(())))
}

/// Opens a page, and returns once it is at work.
pub fn start_page(browser: &Browser, page: &Page) -> Result<Tab> {
    let tab = browser.open(page)?;
    tab.start()?;
    tab.wait_running(PATIENCE)?;
    Ok(tab)
}

pub fn free_address() -> Result<SocketAddr> {
    Ok(TcpListener::bind("127.0.0.1:0")?.local_addr()?)
}

/// The status and body of a page on loopback.
pub fn get(address: SocketAddr, path: &str, query: &[(&str, &str)]) -> Result<(u16, String)> {
    let request = ureq::get(format!("http://{address}{path}")).query_pairs(query.iter().copied());
    let request = request
        .config()
        .proxy(None)
        .http_status_as_error(false)
        .timeout_global(Some(PATIENCE));
    let mut response = request.build().call()?;
    Ok((
        response.status().as_u16(),
        response.body_mut().read_to_string()?,
    ))
}
