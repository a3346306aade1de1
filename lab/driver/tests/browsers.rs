//! The driver against real browsers. These need the browsers, npm and a network namespace, so
//! they run only with `--ignored`.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use minerguard_lab::{Browser, Engine, Page, Tab, build};
use procfs::process::Process;

const MINER: &str = "sha256d-js";
const PATIENCE: Duration = Duration::from_secs(60);

fn launch(engine: Engine) -> Result<Browser> {
    build(&[MINER])?;
    Browser::launch(engine)
}

fn share_of_a_core(tab: &Tab) -> Result<f64> {
    let process = Process::new(tab.pid().cast_signed())?;
    let ticks = || process.stat().map(|stat| stat.utime + stat.stime);
    let before = ticks()?;
    thread::sleep(Duration::from_secs(4));
    Ok((ticks()? - before) as f64 / procfs::ticks_per_second() as f64 / 4.0)
}

fn wait_ended(pid: u32) -> Result<()> {
    let deadline = Instant::now() + PATIENCE;
    let stat = || Process::new(pid.cast_signed())?.stat();
    while stat().is_ok_and(|stat| stat.state != 'Z') {
        ensure!(Instant::now() < deadline, "process {pid} lives on");
        thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

fn tabs_have_their_own_renderers_and_no_network(engine: Engine) -> Result<()> {
    let browser = launch(engine)?;
    let devices = Process::new(browser.pid().cast_signed())?.dev_status()?;
    let connected = devices.values().filter(|device| device.sent_packets > 0);
    assert_eq!(
        connected.map(|device| &device.name).collect::<Vec<_>>(),
        ["lo"]
    );

    let tabs = (0..25).map(|_| browser.open(&Page::idle()));
    let tabs = tabs.collect::<Result<Vec<_>>>()?;
    let pids: HashSet<u32> = tabs.iter().map(Tab::pid).collect();
    assert_eq!(pids.len(), tabs.len());
    assert!(share_of_a_core(&tabs[0])? < 0.02);

    tabs[0].close();
    wait_ended(tabs[0].pid())?;
    drop(browser);
    pids.into_iter().try_for_each(wait_ended)
}

fn background_tabs_keep_their_share(engine: Engine) -> Result<()> {
    let browser = launch(engine)?;
    let page = Page::new(MINER).share(0.2);
    let tabs = [browser.open(&page)?, browser.open(&page.main_thread())?];
    browser.open(&Page::idle())?;
    for tab in tabs {
        assert_eq!(tab.steps(), 0);
        tab.start()?;
        tab.wait_running(PATIENCE)?;
        // The duty cycle is in wall time, so a busy machine lowers the share.
        let share = share_of_a_core(&tab)?;
        assert!((0.05..0.35).contains(&share), "share {share}");
        tab.stop();
        assert!(share_of_a_core(&tab)? < 0.04);
    }
    Ok(())
}

/// Runs the calling test again in a child, which opens a tab and is then killed.
fn browser_ends_with_a_killed_owner(engine: Engine) -> Result<()> {
    const OWNER: &str = "MINERGUARD_LAB_TEST_OWNER";
    if env::var_os(OWNER).is_some() {
        // The launching thread ends first, which the browser has to survive.
        let browser = thread::spawn(move || launch(engine)).join();
        let browser = browser.ok().context("the launch panicked")??;
        eprintln!("{}\n{}", browser.pid(), browser.open(&Page::idle())?.pid());
        thread::sleep(PATIENCE);
        return Ok(());
    }
    let mut owner = Command::new(env::current_exe()?)
        .args(["--ignored", "--nocapture", "--exact"])
        .arg(thread::current().name().context("the test has no name")?)
        .env(OWNER, "1")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let lines = BufReader::new(owner.stderr.take().context("no pipe")?).lines();
    let pids: Vec<String> = lines.take(2).collect::<Result<_, _>>()?;
    owner.kill()?;
    owner.wait()?;
    assert_eq!(pids.len(), 2, "{pids:?}");
    pids.into_iter()
        .try_for_each(|line| wait_ended(line.parse().context(line)?))
}

macro_rules! in_every_engine {
    ($($test:ident),*) => {
        in_every_engine!(chromium, Chromium: $($test),*);
        in_every_engine!(firefox, Firefox: $($test),*);
        in_every_engine!(epiphany, Epiphany: $($test),*);
    };
    ($module:ident, $engine:ident: $($test:ident),*) => {
        mod $module {
            $(
                #[test]
                #[ignore = "starts a browser"]
                fn $test() -> anyhow::Result<()> {
                    super::$test(super::Engine::$engine)
                }
            )*
        }
    };
}

in_every_engine!(
    tabs_have_their_own_renderers_and_no_network,
    background_tabs_keep_their_share,
    browser_ends_with_a_killed_owner
);
