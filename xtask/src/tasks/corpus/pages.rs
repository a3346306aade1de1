//! The lab's workloads, and what the plan needs to know about them.

use std::{collections::BTreeSet, fs};

use anyhow::{Context, Result};
use minerguard_lab::{Class, Workload, catalogue, root};

use super::choice::hash;

pub struct Pages {
    all: Vec<Workload>,
    final_test: BTreeSet<String>,
}

/// An ordinary page, which sets its own pace and is never throttled.
pub fn is_light(page: &Workload) -> bool {
    page.family.ends_with("-page")
}

/// It hashes or encrypts a large file.
pub fn is_streaming(page: &Workload) -> bool {
    ["download", "file"].contains(&page.family.as_str())
}

impl Pages {
    pub fn read() -> Result<Self> {
        let path = root().join("final-test.txt");
        let list =
            fs::read_to_string(&path).with_context(|| format!("reading {}", path.display()))?;
        Ok(Self {
            all: catalogue()?,
            final_test: list.lines().map(str::to_owned).collect(),
        })
    }

    /// Ordered by family and name.
    pub fn of(&self, class: Class) -> impl Iterator<Item = &Workload> {
        self.all.iter().filter(move |page| page.class == class)
    }

    pub fn named(&self, name: &str) -> Result<&Workload> {
        let page = self.all.iter().find(|page| page.name == name);
        page.with_context(|| format!("the run plan needs a workload named {name}"))
    }

    pub fn is_final_test(&self, page: &Workload) -> bool {
        let family = format!("{}/{}", page.class, page.family);
        self.final_test.contains(&family)
    }

    /// One of the pages that are `wanted`. A new page changes the choice only by becoming it.
    pub fn choose(&self, key: &str, wanted: impl Fn(&Workload) -> bool) -> Result<&Workload> {
        let pages = self.all.iter().filter(|page| wanted(page));
        let chosen = pages.min_by_key(|page| hash(&format!("{key} {}", page.name)));
        chosen.with_context(|| format!("the run plan has no page for {key}"))
    }

    /// One page for each mining family. hash-wasm's tight loops are the easiest to detect, so they
    /// stand for a family only if it has nothing else.
    pub fn representatives(&self) -> Vec<&Workload> {
        let miners: Vec<_> = self.of(Class::Mining).collect();
        let rank = |page: &&Workload| (page.name.ends_with("-hash-wasm"), hash(&page.name));
        miners
            .chunk_by(|first, second| first.family == second.family)
            .filter_map(|family| family.iter().copied().min_by_key(rank))
            .collect()
    }
}
