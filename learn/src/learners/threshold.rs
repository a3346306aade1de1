//! Calls a window mining if the mean of its features is above the line that errs least.

use anyhow::Result;
use candle_core::{Device, Tensor};

use crate::{
    dataset::Family,
    network::{Layer, Network},
};

/// Makes the sigmoid a step.
const STEEPNESS: f32 = 10_000.0;

/// Both classes weigh the same, as does each family in a class and each recording in a family.
pub fn train(families: &[&Family]) -> Result<Network> {
    // Each window's mean, and what calling it honest would gain.
    let (mut windows, mut inputs) = (Vec::new(), 0);
    for family in families {
        let class = families
            .iter()
            .filter(|it| it.is_mining == family.is_mining);
        let recordings = class.count() * family.recordings.len();
        for recording in &family.recordings {
            let weight = ((recordings * recording.len()) as f64).recip();
            let gain = if family.is_mining { -weight } else { weight };
            for window in recording {
                inputs = window.len();
                windows.push((window.iter().sum::<f32>() / inputs as f32, gain));
            }
        }
    }
    windows.sort_by(|first, second| first.0.total_cmp(&second.0));
    let (mut line, mut best, mut gain) = (0.0, 0.0, 0.0);
    for pair in windows.windows(2) {
        gain += pair[0].1;
        if gain > best && pair[0].0 < pair[1].0 {
            (line, best) = (pair[0].0.midpoint(pair[1].0), gain);
        }
    }
    let weights = Tensor::full(STEEPNESS / inputs as f32, (inputs, 1), &Device::Cpu)?;
    let bias = Tensor::full(-STEEPNESS * line, (1, 1), &Device::Cpu)?;
    Ok(Network {
        scaling: None,
        layers: vec![Layer::new(&weights, &bias)?],
    })
}
