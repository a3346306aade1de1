//! Decides which runs there are.

use std::time::Duration;

use anyhow::Result;
use minerguard_lab::{Class, Engine, Workload};

use super::{
    ENGINES, Run, Variant, browsing,
    choice::{one_in, pick},
    pages::{Pages, is_light, is_streaming},
};

/// Percent of a core, and seconds.
type Pace = (u32, u64);

const FULL_SPEED: Pace = (100, 5);
/// A miner gets one of each in each browser.
const MINING_THROTTLES: [[Pace; 2]; 2] = [[(50, 6), (25, 8)], [(10, 16), (5, 30)]];
const HONEST_THROTTLES: [Pace; 2] = [(25, 8), (10, 16)];

/// They fill a large table before their first hash, which no miner would do every second.
const SLOW_TO_SET_UP: [&str; 5] = ["autolykos", "ethash", "progpow", "randomx", "verthash"];
/// They run on one thread and never wait, so they can keep a miner company at any share.
const COMPANIONS: [&str; 10] = [
    "brotli-compress",
    "chess-perft",
    "jpeg-decode",
    "lua-interpreter",
    "markdown-render",
    "mozjpeg-encode",
    "pako-deflate",
    "physics-2d",
    "physics-3d-script",
    "sqlite-queries",
];
/// They run for five minutes at full speed, in alternate browsers.
const HEAVIEST: [&str; 6] = [
    "download-sha256-wasm",
    "download-encrypt-js",
    "avif-encode",
    "stockfish-analysis",
    "sqlite-queries",
    "convnet-wasm",
];
const CAPTCHA: &str = "captcha-sha256";
const KEY_DERIVATION: &str = "password-argon2id";

pub fn runs(pages: &Pages) -> Result<Vec<Run>> {
    let mut plan = Plan {
        pages,
        runs: vec![browsing::run(pages)?],
    };
    for engine in ENGINES {
        plan.short(engine);
        plan.evasion(engine)?;
        plan.logins(engine)?;
    }
    for page in pages.representatives() {
        plan.family(page)?;
    }
    plan.long_honest()?;
    Ok(plan.runs)
}

fn pulsed(work: u64, rest: u64) -> Variant {
    Variant::Pulsed {
        work: Duration::from_secs(work),
        rest: Duration::from_secs(rest),
    }
}

fn placements(miner: &Workload, percent: u32) -> Vec<Variant> {
    let mut placements = vec![Variant::Plain, Variant::Frame, Variant::Jittered];
    if !miner.main_thread {
        placements.extend([
            Variant::MainThread,
            Variant::ServiceWorker,
            Variant::FourWorkers,
        ]);
        // At a lower share, starting the workers would cost more than the mining.
        if percent >= 25 && !SLOW_TO_SET_UP.contains(&miner.family.as_str()) {
            placements.extend([Variant::ShortLived, Variant::ShortLived]);
        }
    }
    placements
}

struct Plan<'a> {
    pages: &'a Pages,
    runs: Vec<Run>,
}

impl Plan<'_> {
    fn add(&mut self, page: &Workload, engine: Engine, (percent, seconds): Pace, variant: Variant) {
        let unseen = |page| self.pages.is_final_test(page);
        let is_final_test = unseen(page) || variant.companion().is_some_and(unseen);
        self.runs.push(Run {
            is_final_test,
            workload: page.clone(),
            engine,
            percent,
            variant,
            duration: Duration::from_secs(seconds),
        });
    }

    fn short(&mut self, engine: Engine) {
        for class in [Class::Mining, Class::Honest, Class::Hashing, Class::Proving] {
            for page in self.pages.of(class) {
                self.add(page, engine, FULL_SPEED, Variant::Plain);
                let key = |what: &str| format!("{} {engine} {what}", page.name);
                if class == Class::Mining {
                    for (throttles, kind) in MINING_THROTTLES.iter().zip(["mild", "deep"]) {
                        let pace = pick(&key(kind), throttles);
                        let placement = key(&format!("{kind} placement"));
                        let variant = pick(&placement, &placements(page, pace.0));
                        self.add(page, engine, pace, variant);
                    }
                } else if class == Class::Honest && !is_light(page) {
                    let moves = !page.main_thread && one_in(&key("placement"), 2);
                    let variant = if moves {
                        Variant::MainThread
                    } else {
                        Variant::Plain
                    };
                    self.add(page, engine, pick(&key("pace"), &HONEST_THROTTLES), variant);
                }
            }
        }
    }

    fn family(&mut self, page: &Workload) -> Result<()> {
        let (pages, family) = (self.pages, &page.family);
        let [first, second] = pick(family, &[ENGINES, [ENGINES[1], ENGINES[0]]]);
        let companion = |what| {
            let wanted = |other: &Workload| {
                COMPANIONS.contains(&other.name.as_str())
                    && pages.is_final_test(other) == pages.is_final_test(page)
            };
            pages.choose(&format!("{family} {what}"), wanted).cloned()
        };
        // All last long enough to be confirmed, and some long enough for the baselines.
        let seconds = pick(&format!("{family} seconds"), &[200, 135, 135]);
        self.add(page, first, (100, seconds), Variant::Long);
        self.add(page, first, (5, 200), Variant::Long);
        self.add(page, second, (5, 200), Variant::Long);
        self.add(page, second, (50, 35), Variant::Late(companion("late")?));
        self.add(page, first, (50, 8), Variant::Beside(companion("beside")?));
        self.add(page, second, (100, 8), Variant::Loaded);
        if one_in(&format!("{family} replaces"), 4) {
            let variant = Variant::Replacing(companion("replacing")?);
            self.add(page, first, (25, 35), variant);
        }
        Ok(())
    }

    fn evasion(&mut self, engine: Engine) -> Result<()> {
        let pages = self.pages;
        let miners = pages.representatives();
        for variant in [pulsed(100, 20), pulsed(100, 100), Variant::Moving] {
            for is_final_test in [false, true] {
                let key = format!("{engine} {}", variant.label().unwrap_or_default());
                let page = pages.choose(&key, |page| {
                    miners.contains(&page) && pages.is_final_test(page) == is_final_test
                })?;
                self.add(page, engine, (10, 330), variant.clone());
            }
        }
        Ok(())
    }

    fn logins(&mut self, engine: Engine) -> Result<()> {
        let captcha = self.pages.named(CAPTCHA)?;
        for page in [captcha, self.pages.named(KEY_DERIVATION)?] {
            self.add(page, engine, (100, 300), pulsed(5, 25));
        }
        if engine == Engine::Chromium {
            self.add(captcha, engine, (100, 300), pulsed(12, 18));
        }
        Ok(())
    }

    fn long_honest(&mut self) -> Result<()> {
        let pages = self.pages;
        for (name, engine) in HEAVIEST.into_iter().zip(ENGINES.into_iter().cycle()) {
            self.add(pages.named(name)?, engine, (100, 300), Variant::Long);
        }
        let others = [Class::Honest, Class::Hashing, Class::Proving]
            .into_iter()
            .flat_map(|class| pages.of(class))
            .filter(|page| !HEAVIEST.contains(&page.name.as_str()));
        for page in others {
            let key = |what| format!("{} long {what}", page.name);
            let pace = if is_streaming(page) || page.class == Class::Proving {
                (10, 300)
            } else if is_light(page) {
                (100, 200)
            } else if page.class == Class::Honest && one_in(&key("run"), 8) {
                (pick(&key("pace"), &[5, 10, 10, 25]), 200)
            } else {
                continue;
            };
            self.add(page, pick(&key("browser"), &ENGINES), pace, Variant::Long);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_unique() -> Result<()> {
        for pair in Run::all()?.windows(2) {
            assert_ne!(pair[0].name(), pair[1].name());
        }
        Ok(())
    }

    #[test]
    fn a_run_is_final_test_when_its_page_is() -> Result<()> {
        let pages = Pages::read()?;
        for run in runs(&pages)? {
            if let Variant::Mixed(visits) = &run.variant {
                let unseen = |page| pages.is_final_test(page) || page.class == Class::Hashing;
                assert!(visits.iter().map(|visit| &visit.workload).all(unseen));
                assert!((0.15..0.25).contains(&run.cost()), "{}", run.cost());
            } else {
                assert_eq!(run.is_final_test, pages.is_final_test(&run.workload));
            }
        }
        Ok(())
    }

    #[test]
    fn a_moving_miner_fills_its_run() -> Result<()> {
        let runs = Run::all()?;
        let run = runs.iter().find(|run| run.variant == Variant::Moving);
        let visits = run.unwrap().visits();
        let spans = visits
            .iter()
            .map(|visit| (visit.at.as_secs(), visit.end().as_secs()));
        assert!(spans.eq([(0, 100), (100, 200), (200, 300), (300, 330)]));
        Ok(())
    }
}
