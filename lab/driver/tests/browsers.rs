//! The driver against real browsers. The tests that measure a share of a core need an idle machine,
//! so they run only with `--ignored`.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use minerguard_lab::{Browser, Engine, Page, Tab, build};
use procfs::process::Process;

const MINER: &str = "sha256d-js";
const COMPANION: &str = "n-queens";
const DRAWING: &str = "canvas-particles";
const REPORT: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(60);

fn launch(engine: Engine) -> Result<Browser> {
    build(&[MINER, COMPANION, DRAWING])?;
    Browser::launch(engine)
}

fn share_of_a_core(tab: &Tab) -> Result<f64> {
    let before = tab.usage()?;
    thread::sleep(Duration::from_secs(4));
    Ok(tab.usage()?.share_since(&before))
}

fn miner() -> Page {
    Page::new(MINER).share(0.2).report_every(REPORT)
}

fn started(browser: &Browser, page: &Page) -> Result<Tab> {
    let tab = browser.open(page)?;
    tab.start()?;
    tab.wait_running(PATIENCE)?;
    Ok(tab)
}

fn wait_until(what: &str, mut check: impl FnMut() -> Result<bool>) -> Result<()> {
    let deadline = Instant::now() + PATIENCE;
    while !check()? {
        ensure!(Instant::now() < deadline, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}

fn wait_rising(steps: impl Fn() -> u64) -> Result<()> {
    let before = steps();
    wait_until("another step", || Ok(steps() > before))
}

fn wait_still(steps: impl Fn() -> u64) -> Result<()> {
    wait_until("the steps to stop", || {
        let before = steps();
        thread::sleep(Duration::from_secs(1));
        Ok(steps() == before)
    })
}

fn placements() -> [(&'static str, Page); 7] {
    [
        ("worker", miner()),
        ("main thread", miner().main_thread()),
        ("service worker", miner().service_worker()),
        ("frame", miner().frame()),
        ("four workers", miner().workers(4).share(0.05)),
        ("short-lived", miner().short_lived()),
        ("jittered", miner().jittered()),
    ]
}

fn wait_ended(pid: u32) -> Result<()> {
    let stat = || Process::new(pid.cast_signed())?.stat();
    wait_until(&format!("process {pid} to end"), || {
        Ok(!stat().is_ok_and(|stat| stat.state != 'Z'))
    })
}

fn tabs_have_their_own_renderers_and_no_network(engine: Engine) -> Result<()> {
    let browser = launch(engine)?;
    let devices = Process::new(browser.pid().cast_signed())?.dev_status()?;
    let connected = devices.values().filter(|device| device.sent_packets > 0);
    assert_eq!(
        connected.map(|device| &device.name).collect::<Vec<_>>(),
        ["lo"]
    );

    let tabs = (0..6).map(|_| browser.open(&Page::idle()));
    let tabs = tabs.collect::<Result<Vec<_>>>()?;
    let pids: HashSet<u32> = tabs.iter().map(Tab::pid).collect();
    assert_eq!(pids.len(), tabs.len());

    tabs[0].close();
    wait_ended(tabs[0].pid())?;
    drop(browser);
    pids.into_iter().try_for_each(wait_ended)
}

fn the_pid_is_the_process_that_works(engine: Engine) -> Result<()> {
    let browser = launch(engine)?;
    for (name, page) in placements() {
        let tab = started(&browser, &page)?;
        let process = Process::new(tab.pid().cast_signed())?;
        let ticks = || process.stat().map(|stat| stat.utime + stat.stime);
        // More than a page that only passes reports on would use, and longer than a short life.
        let goal = ticks()? + procfs::ticks_per_second() / 2;
        wait_until(name, || Ok(ticks()? > goal))?;
        wait_rising(|| tab.steps()).context(name)?;
        tab.close();
    }
    Ok(())
}

fn a_companion_runs_first_and_stays_unless_replaced(engine: Engine) -> Result<()> {
    let browser = launch(engine)?;
    let companion = Page::new(COMPANION).share(0.1).report_every(REPORT);
    let pages = [
        (miner().beside(companion.clone()), true),
        (miner().replacing(companion), false),
    ];
    for (page, stays) in pages {
        let tab = browser.open(&page)?;
        tab.start_companion()?;
        tab.wait_companion_running(PATIENCE)?;
        assert_eq!(tab.steps(), 0);
        tab.start()?;
        tab.wait_running(PATIENCE)?;
        if stays {
            wait_rising(|| tab.companion_steps())?;
            wait_rising(|| tab.companion_steps())?;
        } else {
            wait_still(|| tab.companion_steps())?;
        }
        wait_rising(|| tab.steps())?;
        tab.close();
    }
    Ok(())
}

fn pulses_rest_and_resume(engine: Engine) -> Result<()> {
    let browser = launch(engine)?;
    let page = miner().pulsed(Duration::from_secs(1), Duration::from_secs(3));
    let tab = started(&browser, &page)?;
    wait_still(|| tab.steps())?;
    wait_rising(|| tab.steps())
}

fn a_drawing_page_is_not_hidden_by_later_tabs(engine: Engine) -> Result<()> {
    let browser = launch(engine)?;
    let tab = browser.open(&Page::new(DRAWING).report_every(REPORT))?;
    browser.open(&Page::idle())?;
    tab.start()?;
    wait_until("100 frames", || Ok(tab.steps() > 100))
}

fn background_tabs_keep_their_share(engine: Engine) -> Result<()> {
    let browser = launch(engine)?;
    for (name, page) in placements() {
        let tab = browser.open(&page.report_every(PATIENCE))?;
        browser.open(&Page::idle())?;
        tab.start()?;
        tab.wait_running(PATIENCE)?;
        let share = share_of_a_core(&tab)?;
        println!("{engine}, {name}: {share:.2}");
        assert!((0.1..0.4).contains(&share), "{name}: {share}");
        tab.stop();
        assert!(share_of_a_core(&tab)? < 0.04, "{name}");
    }
    Ok(())
}

fn a_service_worker_lives_for_200_s(engine: Engine) -> Result<()> {
    let browser = launch(engine)?;
    let tab = started(&browser, &Page::new(MINER).share(0.02).service_worker())?;
    browser.open(&Page::idle())?;
    thread::sleep(Duration::from_secs(200));
    wait_rising(|| tab.steps())?;
    tab.wait_running(Duration::ZERO)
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
        .args(["--nocapture", "--exact"])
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

macro_rules! tests {
    ($module:ident, $engine:ident: $($(#[$attribute:meta])* $test:ident),*) => {
        mod $module {
            $(
                #[test]
                $(#[$attribute])*
                fn $test() -> anyhow::Result<()> {
                    super::$test(super::Engine::$engine)
                }
            )*
        }
    };
}

/// The tests of a browser that the lab records.
macro_rules! all_tests {
    ($module:ident, $engine:ident) => {
        tests!($module, $engine:
            tabs_have_their_own_renderers_and_no_network,
            browser_ends_with_a_killed_owner,
            the_pid_is_the_process_that_works,
            a_companion_runs_first_and_stays_unless_replaced,
            pulses_rest_and_resume,
            a_drawing_page_is_not_hidden_by_later_tabs,
            #[ignore = "needs an idle machine"]
            background_tabs_keep_their_share,
            #[ignore = "takes minutes"]
            a_service_worker_lives_for_200_s
        );
    };
}

all_tests!(chromium, Chromium);
all_tests!(firefox, Firefox);
tests!(epiphany, Epiphany:
    tabs_have_their_own_renderers_and_no_network,
    browser_ends_with_a_killed_owner
);
