//! Whether each source of data works, in the form that metrics, `status` and `doctor` share.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    /// Whether detection needs it.
    pub required: bool,
    pub up: bool,
    /// What is wrong, and the remedy.
    pub problem: Option<String>,
}

impl Source {
    pub fn required(name: &str, fault: Option<impl Display>) -> Self {
        Self {
            name: name.into(),
            required: true,
            up: fault.is_none(),
            problem: fault.map(|fault| format!("{fault:#}")),
        }
    }

    pub fn optional(name: &str, fault: Option<impl Display>) -> Self {
        Self {
            required: false,
            ..Self::required(name, fault)
        }
    }

    pub fn blinds(&self) -> bool {
        self.required && !self.up
    }
}

pub struct Health {
    pub sources: Vec<Source>,
    pub lost_samples: u64,
    pub lost_candidates: u64,
    /// Each kernel table's name, entries and capacity.
    pub maps: [(&'static str, usize, u32); 2],
}

impl Health {
    /// Why detection cannot work, if it cannot.
    pub fn blindness(&self) -> Option<&str> {
        self.sources
            .iter()
            .filter(|source| source.blinds())
            .find_map(|source| source.problem.as_deref())
    }
}
