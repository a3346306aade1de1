//! Follows a miner from one renderer to the next. A site's name would not do: Firefox gives none,
//! and a miner can change it. A successor is known by its user, its timing and its instructions.

use std::{collections::VecDeque, time::Duration};

use super::{Policy, Tab, clock::decayed};
use crate::{
    instruction::OPS,
    snapshot::{Pid, Renderer},
};

/// A successor becomes a suspect within this time of the last hashing before it. It allows for
/// being noticed at a few percent of a core.
const LONGEST_GAP: Duration = Duration::from_secs(45);
/// How long a legacy is kept, which lets the earlier renderer be cleared after its successor began.
const KEPT: Duration = Duration::from_secs(90);
const MAX_LEGACIES: usize = 64;
/// The share of instructions in which two runs of the same code can differ.
const LIKENESS: f32 = 0.15;

/// The share of each class of instruction in a suspect's hashing windows.
#[derive(Clone, Debug, Default)]
pub struct Signature([f32; OPS]);

impl Signature {
    /// Older windows fade.
    pub fn add(&mut self, ops: &[u32; OPS]) {
        for (mean, &count) in self.0.iter_mut().zip(ops) {
            *mean = *mean * 0.8 + count as f32;
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        let shares = |counts: [f32; OPS]| {
            let all: f32 = counts.iter().sum();
            counts.map(|count| count / all)
        };
        let pairs = shares(self.0).into_iter().zip(shares(other.0));
        pairs.map(|(one, other)| (one - other).abs()).sum::<f32>() / 2.0 <= LIKENESS
    }
}

/// What a suspect had run up when it stopped hashing.
struct Legacy {
    renderer: Renderer,
    signature: Signature,
    time: Duration,
    last_hashed: Duration,
}

#[derive(Default)]
pub struct Succession(VecDeque<Legacy>);

impl Succession {
    /// `tab` has ended, or is a suspect no longer.
    pub fn bequeath(&mut self, tab: &Tab, now: Duration) {
        self.withdraw(tab.renderer.pid);
        if self.0.len() == MAX_LEGACIES {
            self.0.pop_front();
        }
        self.0.push_back(Legacy {
            renderer: tab.renderer.clone(),
            signature: tab.signature.clone(),
            time: tab.clock.time(),
            last_hashed: now.saturating_sub(tab.clock.since_last_window()),
        });
    }

    fn withdraw(&mut self, pid: Pid) {
        self.0.retain(|legacy| legacy.renderer.pid != pid);
    }

    /// Lets `tab`, which has been a suspect for `suspect_for`, go on from one predecessor.
    pub fn inherit(
        &mut self,
        tab: &mut Tab,
        suspect_for: Duration,
        now: Duration,
        policy: &Policy,
    ) {
        // One that hashes again has its own clock.
        self.withdraw(tab.renderer.pid);
        self.0.retain(|legacy| now - legacy.last_hashed <= KEPT);
        let began = now.saturating_sub(suspect_for);
        let precedes = |legacy: &Legacy| {
            (legacy.last_hashed..=legacy.last_hashed + LONGEST_GAP).contains(&began)
                && legacy.renderer.uid == tab.renderer.uid
                && legacy.renderer.browser == tab.renderer.browser
                && legacy.signature.is_like(&tab.signature)
        };
        let latest = self.0.iter().rposition(precedes);
        if let Some(legacy) = latest.and_then(|index| self.0.remove(index)) {
            let time = decayed(legacy.time, began - legacy.last_hashed);
            tab.clock.inherit(time, policy.confirm_after);
        }
    }
}
