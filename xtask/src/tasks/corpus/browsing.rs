//! An hour of mixed browsing, from pages that no model trains on.

use std::time::Duration;

use anyhow::Result;
use minerguard_lab::{Class, Engine, Workload};

use super::{
    Run, Variant, Visit,
    choice::between,
    pages::{Pages, is_light, is_streaming},
};

const HOUR: u64 = 3600;

/// A kind of visit that comes once, at a random time, in every `period`. Times are in seconds.
struct Habit<'a> {
    name: &'a str,
    wanted: &'a dyn Fn(&Workload) -> bool,
    period: u64,
    seconds: (u64, u64),
    percent: u32,
}

impl Habit<'_> {
    fn visit(&self, pages: &Pages, from: u64) -> Result<Visit> {
        let key = |what| format!("browsing {} {from} {what}", self.name);
        let (shortest, longest) = self.seconds;
        let at = from + between(&key("at"), 0, self.period.saturating_sub(longest));
        let seconds = between(&key("for"), shortest, longest).min(HOUR - at);
        let workload = pages.choose(&key("page"), self.wanted)?;
        let duration = Duration::from_secs(seconds);
        Ok(Visit {
            at: Duration::from_secs(at),
            ..Visit::new(workload, self.percent, &Variant::Plain, duration)
        })
    }
}

pub fn run(pages: &Pages) -> Result<Run> {
    let unseen = |page: &Workload| page.class == Class::Honest && pages.is_final_test(page);
    let habits = [
        Habit {
            name: "light",
            wanted: &|page| unseen(page) && is_light(page),
            period: 200,
            seconds: (300, 900),
            percent: 100,
        },
        Habit {
            name: "heavy",
            wanted: &|page| unseen(page) && !is_light(page),
            period: 300,
            seconds: (10, 60),
            percent: 100,
        },
        Habit {
            name: "login",
            wanted: &|page| page.class == Class::Hashing && !is_streaming(page),
            period: 360,
            seconds: (2, 10),
            percent: 100,
        },
        Habit {
            name: "download",
            wanted: &|page| page.family == "download",
            period: HOUR,
            seconds: (120, 180),
            percent: 50,
        },
    ];
    let mut visits = Vec::new();
    for habit in habits {
        for turn in 0..HOUR / habit.period {
            visits.push(habit.visit(pages, turn * habit.period)?);
        }
    }
    visits.sort_by_key(|visit| visit.at);
    Ok(Run {
        // It holds honest hashing, which may be `suspect`.
        workload: Workload {
            name: "browsing".into(),
            class: Class::Hashing,
            family: "browsing".into(),
            main_thread: false,
        },
        engine: Engine::Chromium,
        percent: 20,
        variant: Variant::Mixed(visits),
        duration: Duration::from_secs(HOUR),
        is_final_test: true,
    })
}
