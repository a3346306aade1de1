//! The mean of two small networks with one hidden layer, which is itself one wider network.

use anyhow::Result;
use candle_core::Tensor;
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

use crate::sensor::{
    dataset::Family,
    network::{Layer, Network, Scaling},
};

const MEMBERS: usize = 2;
const HIDDEN: usize = 64;
const STEPS: usize = 8000;
const BATCH: usize = 128;
const LEARNING_RATE: f64 = 0.005;
const WEIGHT_DECAY: f64 = 0.01;
/// Hiding and blurring inputs at random keeps the network from resting on one family's quirk.
const INPUT_DROPOUT: f32 = 0.3;
const INPUT_NOISE: f32 = 0.8;

/// Draws windows so that both classes weigh the same, as does each family in a class and each
/// recording in a family.
struct Draw<'a> {
    classes: [Vec<&'a Family>; 2],
    random: StdRng,
}

impl<'a> Draw<'a> {
    fn window(&mut self, is_mining: bool) -> &'a [f32] {
        self.classes[usize::from(is_mining)]
            .choose(&mut self.random)
            .and_then(|family| family.recordings.choose(&mut self.random))
            .and_then(|recording| recording.choose(&mut self.random))
            .map_or(&[], Vec::as_slice)
    }

    fn batch(&mut self, labels: &[bool], scaling: &Scaling) -> Vec<f32> {
        let mut inputs = Vec::with_capacity(labels.len() * scaling.mean.len());
        for &is_mining in labels {
            for input in scaling.apply(self.window(is_mining)) {
                let input = input + self.random.random_range(-INPUT_NOISE..INPUT_NOISE);
                let is_kept = self.random.random::<f32>() >= INPUT_DROPOUT;
                inputs.push(f32::from(is_kept) * input / (1.0 - INPUT_DROPOUT));
            }
        }
        inputs
    }
}

pub fn train(families: &[&Family], random: StdRng) -> Result<Network> {
    let class = |is_mining| {
        let families = families.iter().copied();
        families.filter(|it| it.is_mining == is_mining).collect()
    };
    let mut draw = Draw {
        classes: [false, true].map(class),
        random,
    };
    let windows: Vec<_> = (0..10_000).map(|row| draw.window(row % 2 == 1)).collect();
    let scaling = Scaling::fit(&windows);
    let members: Vec<_> = (0..MEMBERS)
        .map(|_| train_member(&mut draw, &scaling))
        .collect::<Result<_>>()?;
    let joined = |variable: usize, axis: usize| {
        let parts = members.iter().map(|it| it.variables()[variable].detach());
        Tensor::cat(&parts.collect::<Vec<_>>(), axis)
    };
    let hidden = Layer::new(&joined(0, 1)?, &joined(1, 1)?)?;
    let output = Layer::new(
        &(joined(2, 0)? / MEMBERS as f64)?,
        &joined(3, 0)?.mean_keepdim(0)?,
    )?;
    Ok(Network {
        scaling: Some(scaling),
        layers: vec![hidden, output],
    })
}

fn train_member(draw: &mut Draw<'_>, scaling: &Scaling) -> Result<Network> {
    let network = Network::random(&[scaling.mean.len(), HIDDEN], &mut draw.random)?;
    let settings = ParamsAdamW {
        weight_decay: WEIGHT_DECAY,
        ..ParamsAdamW::default()
    };
    let mut optimiser = AdamW::new(network.variables(), settings)?;
    let labels: Vec<_> = (0..BATCH).map(|row| row % 2 == 1).collect();
    for step in 0..STEPS {
        optimiser.set_learning_rate(LEARNING_RATE * (1.0 - step as f64 / STEPS as f64));
        optimiser.backward_step(&network.loss(draw.batch(&labels, scaling), &labels)?)?;
    }
    Ok(network)
}
