//! The classifier: the mean of several small networks with one hidden layer, which is itself one
//! wider network.

use anyhow::Result;
use candle_core::{Device, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::dataset::Family;

const MEMBERS: usize = 5;
const HIDDEN: usize = 32;
const STEPS: usize = 1500;
const BATCH: usize = 128;
const LEARNING_RATE: f64 = 0.005;
const WEIGHT_DECAY: f64 = 0.1;
/// Hiding and blurring inputs at random keeps the network from resting on one family's quirk.
const INPUT_DROPOUT: f32 = 0.3;
const INPUT_NOISE: f32 = 1.2;
/// Keeps a feature that hardly varied in training from being magnified.
const MIN_SPREAD: f32 = 0.05;
/// Inputs are held within this many spreads of their mean.
pub const CLIP: f32 = 4.0;

/// Brings features to a common scale: `clip((sqrt(x) - mean) * gain)`.
pub struct Scaling {
    pub mean: Vec<f32>,
    pub gain: Vec<f32>,
}

/// `sigmoid(relu(x * hidden + hidden_bias) * output + output_bias)`, with `hidden` by rows.
pub struct Network {
    pub scaling: Scaling,
    pub hidden: Vec<f32>,
    pub hidden_bias: Vec<f32>,
    pub output: Vec<f32>,
    pub output_bias: f32,
}

/// Draws windows so that both classes weigh the same, and so does each family within its class.
struct Draw<'a> {
    classes: [Vec<&'a Family>; 2],
    random: StdRng,
}

impl<'a> Draw<'a> {
    fn window(&mut self, class: usize) -> &'a [f32] {
        let family = self.classes[class].choose(&mut self.random);
        family
            .and_then(|family| family.windows.choose(&mut self.random))
            .map_or(&[], Vec::as_slice)
    }

    /// Inputs and labels, half of each class.
    fn batch(&mut self, scaling: &Scaling) -> Result<(Tensor, Tensor)> {
        let mut inputs = Vec::with_capacity(BATCH * scaling.mean.len());
        for row in 0..BATCH {
            for input in scaling.apply(self.window(row % 2)) {
                let input = input + self.random.random_range(-INPUT_NOISE..INPUT_NOISE);
                let hidden = self.random.random::<f32>() < INPUT_DROPOUT;
                inputs.push(if hidden {
                    0.0
                } else {
                    input / (1.0 - INPUT_DROPOUT)
                });
            }
        }
        let labels = (0..BATCH).map(|row| (row % 2) as f32).collect();
        Ok((
            Tensor::from_vec(inputs, (BATCH, ()), &Device::Cpu)?,
            Tensor::from_vec(labels, (BATCH, 1), &Device::Cpu)?,
        ))
    }

    fn weights(&mut self, rows: usize, columns: usize) -> Result<Var> {
        let bound = (rows as f32).sqrt().recip().min(0.2);
        let values: Vec<f32> = (0..rows * columns)
            .map(|_| self.random.random_range(-bound..bound))
            .collect();
        Ok(Var::from_vec(values, (rows, columns), &Device::Cpu)?)
    }
}

impl Scaling {
    fn fit(draw: &mut Draw<'_>) -> Self {
        let windows: Vec<_> = (0..10_000).map(|row| draw.window(row % 2)).collect();
        let average = |of: &dyn Fn(&[f32]) -> f32| {
            windows.iter().map(|window| of(window)).sum::<f32>() / windows.len() as f32
        };
        let (mean, gain) = (0..windows[0].len())
            .map(|feature| {
                let mean = average(&|window| window[feature].sqrt());
                let variance = average(&|window| (window[feature].sqrt() - mean).powi(2));
                (mean, variance.sqrt().max(MIN_SPREAD).recip())
            })
            .unzip();
        Self { mean, gain }
    }

    fn apply(&self, window: &[f32]) -> impl Iterator<Item = f32> {
        let scale = |(value, (mean, gain)): (&f32, (&f32, &f32))| {
            ((value.sqrt() - mean) * gain).clamp(-CLIP, CLIP)
        };
        window
            .iter()
            .zip(self.mean.iter().zip(&self.gain))
            .map(scale)
    }
}

impl Network {
    /// `families` must hold both classes.
    pub fn train(families: &[&Family], seed: u64) -> Result<Self> {
        let class = |is_mining| {
            families
                .iter()
                .copied()
                .filter(|family| family.is_mining == is_mining)
                .collect()
        };
        let mut draw = Draw {
            classes: [class(false), class(true)],
            random: StdRng::seed_from_u64(seed),
        };
        let scaling = Scaling::fit(&mut draw);
        let members: Vec<_> = (0..MEMBERS)
            .map(|_| train_member(&mut draw, &scaling))
            .collect::<Result<_>>()?;
        let joined = |part: usize, axis: usize| -> Result<Vec<f32>> {
            let parts: Vec<_> = members
                .iter()
                .map(|member| member[part].as_tensor())
                .collect();
            Ok(Tensor::cat(&parts, axis)?.flatten_all()?.to_vec1()?)
        };
        Ok(Self {
            scaling,
            hidden: joined(0, 1)?,
            hidden_bias: joined(1, 1)?,
            output: joined(2, 0)?
                .iter()
                .map(|weight| weight / MEMBERS as f32)
                .collect(),
            output_bias: joined(3, 0)?.iter().sum::<f32>() / MEMBERS as f32,
        })
    }
}

fn train_member(draw: &mut Draw<'_>, scaling: &Scaling) -> Result<[Var; 4]> {
    let inputs = scaling.mean.len();
    let weights = [
        draw.weights(inputs, HIDDEN)?,
        draw.weights(1, HIDDEN)?,
        draw.weights(HIDDEN, 1)?,
        draw.weights(1, 1)?,
    ];
    let [hidden, hidden_bias, output, output_bias] = &weights;
    let settings = ParamsAdamW {
        weight_decay: WEIGHT_DECAY,
        ..ParamsAdamW::default()
    };
    let mut optimiser = AdamW::new(weights.to_vec(), settings)?;
    for step in 0..STEPS {
        optimiser.set_learning_rate(LEARNING_RATE * (1.0 - step as f64 / STEPS as f64));
        let (inputs, labels) = draw.batch(scaling)?;
        let activations = inputs.matmul(hidden)?.broadcast_add(hidden_bias)?.relu()?;
        let logits = activations.matmul(output)?.broadcast_add(output_bias)?;
        // Binary cross-entropy, in the form that stays finite however sure the network is.
        let softplus = (logits.relu()? + (logits.abs()?.neg()?.exp()? + 1.0)?.log()?)?;
        optimiser.backward_step(&(softplus - (logits * labels)?)?.mean_all()?)?;
    }
    Ok(weights)
}
