//! Gives a body its verdict, with the reasons for it.

use std::{
    panic::{self, AssertUnwindSafe},
    path::Path,
};

use minerguard_models::Model;
use serde::{Deserialize, Serialize};

use crate::{
    body::{Format, Unscanned},
    read::{Content, Place, Reading, features},
};

/// A body is malicious from this score on.
pub const THRESHOLD: f32 = 0.5;
/// Features that are given as the reasons for a finding.
const REASONS: usize = 4;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(tag = "verdict", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verdict {
    Clean { score: f32 },
    Malicious(Finding),
    Unscanned { reason: Unscanned },
}

impl From<Unscanned> for Verdict {
    fn from(reason: Unscanned) -> Self {
        Self::Unscanned { reason }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub score: f32,
    pub place: Place,
    /// The kinds of sign at that place.
    pub signs: Vec<String>,
    /// The weightiest first.
    pub features: Vec<Reason>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    pub name: String,
    pub value: f32,
}

pub struct Judge {
    pub model: Model,
}

impl Judge {
    /// Without a path, it uses the built-in model.
    pub fn new(model: Option<&Path>) -> Result<Self, minerguard_models::Error> {
        let model = Model::for_scanner(model, &features::NAMES)?;
        Ok(Self { model })
    }

    pub fn verdict(&self, bytes: &[u8], format: Format) -> Verdict {
        // One body must not end a proxy, or the scan of a folder.
        panic::catch_unwind(AssertUnwindSafe(|| self.judge(bytes, format)))
            .unwrap_or(Err(Unscanned::Failed))
            .unwrap_or_else(Verdict::from)
    }

    fn judge(&self, bytes: &[u8], format: Format) -> Result<Verdict, Unscanned> {
        let content = Content::of(bytes, format)?;
        let reading = content.read()?;
        let row: Vec<_> = reading.features().into_iter().map(Some).collect();
        let score = self.score(&row)?;
        if score < THRESHOLD {
            return Ok(Verdict::Clean { score });
        }
        let reasons = self.reasons(&reading, &row, score)?;
        let spot = reasons.iter().find_map(|&feature| reading.spot(feature));
        let (offset, signs) = spot.unwrap_or_default();
        let reason = |&feature: &usize| Reason {
            name: features::NAMES[feature].clone(),
            value: rounded(row[feature].unwrap_or_default()),
        };
        Ok(Verdict::Malicious(Finding {
            score,
            place: content.place(offset),
            signs,
            features: reasons.iter().map(reason).collect(),
        }))
    }

    fn score(&self, row: &[Option<f32>]) -> Result<f32, Unscanned> {
        self.model.score(row).map(rounded).ok_or(Unscanned::Failed)
    }

    /// The features without which the score falls most, patterns before totals. Of a pattern's
    /// spans, the narrowest with the highest value stands for all.
    fn reasons(
        &self,
        reading: &Reading,
        row: &[Option<f32>],
        score: f32,
    ) -> Result<Vec<usize>, Unscanned> {
        let mut falls = Vec::new();
        for group in features::groups() {
            let value = |feature: &usize| row[*feature].unwrap_or_default();
            let highest = group
                .clone()
                .rev()
                .max_by(|a, b| value(a).total_cmp(&value(b)));
            let Some(feature) = highest.filter(|feature| value(feature) > 0.0) else {
                continue;
            };
            let mut without = row.to_vec();
            without[group].fill(Some(0.0));
            falls.push((
                reading.spot(feature).is_some(),
                score - self.score(&without)?,
                feature,
            ));
        }
        // Where several patterns each suffice, none of them makes the score fall.
        falls.retain(|&(is_pattern, fall, _)| fall > 0.0 || is_pattern && fall == 0.0);
        falls.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        Ok(falls
            .into_iter()
            .take(REASONS)
            .map(|(.., feature)| feature)
            .collect())
    }
}

fn rounded(value: f32) -> f32 {
    (value * 1000.0).round() / 1000.0
}
