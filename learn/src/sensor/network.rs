//! What every learner makes: layers of weights with ReLU between them and a sigmoid after the last.

use anyhow::Result;
use candle_core::{Device, Tensor, Var};
use rand::{RngExt, rngs::StdRng};

use crate::onnx::{Graph, constant};

/// Brings features to a common scale: `clip((ln(x + FLOOR) - mean) * gain)`. On a logarithmic scale
/// a sum of evidence is a product, so that one sign of hashing cannot stand in for another.
pub struct Scaling {
    pub mean: Vec<f32>,
    pub gain: Vec<f32>,
}

impl Scaling {
    /// One sample of a window's 200.
    pub const FLOOR: f32 = 0.005;
    /// Inputs are held within this many spreads of their mean.
    pub const CLIP: f32 = 4.0;
    /// Keeps a feature that hardly varied in training from being magnified.
    const MIN_SPREAD: f32 = 0.3;

    pub fn fit(windows: &[&[f32]]) -> Self {
        let (mean, gain) = (0..windows[0].len())
            .map(|feature| {
                let values = windows.iter().map(|window| Self::log(window[feature]));
                let mean = values.clone().sum::<f32>() / windows.len() as f32;
                let squares = values.map(|value| (value - mean).powi(2));
                let spread = (squares.sum::<f32>() / windows.len() as f32).sqrt();
                (mean, spread.max(Self::MIN_SPREAD).recip())
            })
            .unzip();
        Self { mean, gain }
    }

    fn log(value: f32) -> f32 {
        (value + Self::FLOOR).ln()
    }

    pub fn apply(&self, window: &[f32]) -> impl Iterator<Item = f32> {
        let scales = self.mean.iter().zip(&self.gain);
        let scale = |(&value, (mean, gain)): (&f32, (&f32, &f32))| {
            ((Self::log(value) - mean) * gain).clamp(-Self::CLIP, Self::CLIP)
        };
        window.iter().zip(scales).map(scale)
    }
}

/// `inputs * weights + bias`, where the bias is one row.
pub struct Layer {
    pub weights: Var,
    pub bias: Var,
}

pub struct Network {
    pub scaling: Option<Scaling>,
    pub layers: Vec<Layer>,
}

impl Layer {
    pub fn new(weights: &Tensor, bias: &Tensor) -> Result<Self> {
        Ok(Self {
            weights: Var::from_tensor(weights)?,
            bias: Var::from_tensor(bias)?,
        })
    }
}

impl Network {
    /// `widths` runs from the inputs to the last hidden layer.
    pub fn random(widths: &[usize], random: &mut StdRng) -> Result<Self> {
        let outputs = widths[1..].iter().chain([&1]);
        let layers = widths.iter().zip(outputs).map(|(&rows, &columns)| {
            let bound = (rows as f32).sqrt().recip();
            let mut tensor = |rows| {
                let values = (0..rows * columns).map(|_| random.random_range(-bound..bound));
                Tensor::from_vec(values.collect(), (rows, columns), &Device::Cpu)
            };
            Layer::new(&tensor(rows)?, &tensor(1)?)
        });
        Ok(Self {
            scaling: None,
            layers: layers.collect::<Result<_>>()?,
        })
    }

    pub fn variables(&self) -> Vec<Var> {
        let of_layer = |layer: &Layer| [layer.weights.clone(), layer.bias.clone()];
        self.layers.iter().flat_map(of_layer).collect()
    }

    /// With its scaling inside, so that the file takes plain features.
    pub fn graph(&self, inputs: usize) -> Result<Graph> {
        let mut graph = Graph::new(inputs);
        if let Some(Scaling { mean, gain }) = &self.scaling {
            let bounds = [-Scaling::CLIP, Scaling::CLIP].map(|bound| constant(&[], &[bound]));
            graph.step("raised", "Add", [constant(&[], &[Scaling::FLOOR])]);
            graph.step("logarithms", "Log", []);
            graph.step("centred", "Sub", [constant(&[inputs], mean)]);
            graph.step("scaled", "Mul", [constant(&[inputs], gain)]);
            graph.step("clipped", "Clip", bounds);
        }
        let stored = |it: &Tensor| anyhow::Ok(constant(it.dims(), &it.flatten_all()?.to_vec1()?));
        for (depth, layer) in self.layers.iter().enumerate() {
            if depth > 0 {
                graph.step(&format!("activations{depth}"), "Relu", []);
            }
            let constants = [stored(&layer.weights)?, stored(&layer.bias.squeeze(0)?)?];
            graph.step(&format!("sums{depth}"), "Gemm", constants);
        }
        graph.step("score", "Sigmoid", []);
        Ok(graph)
    }

    /// `inputs` holds `rows` scaled windows, one after another.
    pub fn logits(&self, inputs: Vec<f32>, rows: usize) -> Result<Tensor> {
        let mut values = Tensor::from_vec(inputs, (rows, ()), &Device::Cpu)?;
        for (depth, layer) in self.layers.iter().enumerate() {
            let inputs = if depth == 0 { values } else { values.relu()? };
            values = inputs.matmul(&layer.weights)?.broadcast_add(&layer.bias)?;
        }
        Ok(values)
    }

    /// Binary cross-entropy, in the form that stays finite however sure the network is.
    pub fn loss(&self, inputs: Vec<f32>, is_mining: &[bool]) -> Result<Tensor> {
        let logits = self.logits(inputs, is_mining.len())?;
        let labels = is_mining.iter().map(|&label| f32::from(label)).collect();
        let labels = Tensor::from_vec(labels, logits.shape(), &Device::Cpu)?;
        let softplus = (logits.relu()? + (logits.abs()?.neg()?.exp()? + 1.0)?.log()?)?;
        Ok((softplus - (logits * labels)?)?.mean_all()?)
    }
}
