//! The shipped ONNX models, and the one loader that checks and runs any model.

mod metadata;

use std::{
    fs::File,
    io::{self, Read},
    panic::{self, AssertUnwindSafe},
    path::Path,
    sync::Arc,
};

use prost::Message;
use tract_onnx::{pb::ModelProto, prelude::*};

pub use crate::metadata::{ANY_ARCHITECTURE, Metadata, checksum};

const SENSOR: &[u8] = include_bytes!("../sensor.onnx");
const SCANNER: &[u8] = include_bytes!("../scanner.onnx");
const MAX_BYTES: u64 = 64 << 20;

/// Why a model was refused, and which one.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the model {name}: {problem}")]
pub struct Error {
    name: String,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("{0}")]
    Unreadable(io::Error),
    #[error("it is larger than {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it is corrupt or not ONNX ({0}); copy or train it again")]
    Corrupt(String),
    #[error("its metadata lacks `{0}`, so it is corrupt or was not written by minerguard-train")]
    Unlabelled(&'static str),
    #[error("it has format {0:?}, which this release does not know; upgrade minerguard")]
    Format(String),
    #[error("its version {0:?} is not 1 to 64 letters, digits, `-`, `_`, `.` or `+`")]
    Version(String),
    #[error(
        "it expects features that this program does not compute: {0:?}; train it on tables \
         exported by this release"
    )]
    Features(Vec<String>),
    #[error("it was trained on {0:?} and this machine is {arch}", arch = std::env::consts::ARCH)]
    Architecture(Vec<String>),
    #[error("it does not turn its features into one probability ({0})")]
    Output(String),
}

/// A classifier that is bound to the columns of a feature table.
pub struct Model {
    metadata: Metadata,
    /// Of the whole file, which tells apart two models that were given one version.
    pub crc32: u32,
    /// The table's column for each of the model's inputs.
    columns: Vec<usize>,
    plan: Arc<TypedRunnableModel>,
}

impl Model {
    /// The file at `path` or else the sensor's built-in model, for rows that have these `features`.
    pub fn for_sensor(path: Option<&Path>, features: &[String]) -> Result<Self, Error> {
        Self::open(path, SENSOR, features)
    }

    /// The same for the scanner.
    pub fn for_scanner(path: Option<&Path>, features: &[String]) -> Result<Self, Error> {
        Self::open(path, SCANNER, features)
    }

    fn open(path: Option<&Path>, built_in: &[u8], features: &[String]) -> Result<Self, Error> {
        let Some(path) = path else {
            return Self::from_bytes("built into this program", built_in, features);
        };
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(size) if size as u64 > MAX_BYTES => Err(Error {
                name,
                problem: Problem::TooLarge,
            }),
            Ok(_) => Self::from_bytes(&name, &bytes, features),
            Err(error) => Err(Error {
                name,
                problem: Problem::Unreadable(error),
            }),
        }
    }

    /// `name` stands for the model in errors.
    pub fn from_bytes(name: &str, bytes: &[u8], features: &[String]) -> Result<Self, Error> {
        // tract asserts on some malformed graphs.
        panic::catch_unwind(AssertUnwindSafe(|| Self::load(bytes, features)))
            .unwrap_or_else(|_| Err(Problem::Corrupt("its graph is malformed".into())))
            .map_err(|problem| Error {
                name: name.into(),
                problem,
            })
    }

    fn load(bytes: &[u8], features: &[String]) -> Result<Self, Problem> {
        let proto =
            ModelProto::decode(bytes).map_err(|error| Problem::Corrupt(error.to_string()))?;
        let metadata = Metadata::read(&proto)?;
        let column = |name: &String| features.iter().position(|feature| feature == name);
        let Some(columns) = metadata
            .features
            .iter()
            .map(column)
            .collect::<Option<Vec<_>>>()
        else {
            let unknown = metadata
                .features
                .iter()
                .filter(|name| column(name).is_none());
            return Err(Problem::Features(unknown.cloned().collect()));
        };
        if !metadata
            .architectures
            .iter()
            .any(|name| name == std::env::consts::ARCH || name == ANY_ARCHITECTURE)
        {
            return Err(Problem::Architecture(metadata.architectures));
        }
        let plan = tract_onnx::onnx()
            .model_for_proto_model(&proto)
            .and_then(|model| model.with_input_fact(0, f32::fact([1, columns.len()]).into()))
            .and_then(|model| model.into_optimized()?.into_runnable())
            .map_err(|error| Problem::Corrupt(format!("{error:#}")))?;
        let model = Self {
            metadata,
            crc32: crc32fast::hash(bytes),
            columns,
            plan,
        };
        model
            .run(&vec![0.0; model.columns.len()])
            .map_err(|error| Problem::Output(format!("{error:#}")))?;
        Ok(model)
    }

    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The probability of the positive class, or `None` if `row` lacks a feature that the model
    /// needs or the model gives no probability for it.
    pub fn score(&self, row: &[Option<f32>]) -> Option<f32> {
        let input = self.columns.iter().map(|&column| *row.get(column)?);
        self.run(&input.collect::<Option<Vec<f32>>>()?).ok()
    }

    fn run(&self, input: &[f32]) -> TractResult<f32> {
        let outputs = self
            .plan
            .run(tvec![Tensor::from_shape(&[1, input.len()], input)?.into()])?;
        match &outputs[..] {
            [output] if output.len() == 1 => match output.cast_to_scalar::<f32>()? {
                // A vectorised sigmoid can overshoot by a rounding error.
                score if (-1e-3..=1.001).contains(&score) => Ok(score.clamp(0.0, 1.0)),
                score => Err(TractError::msg(format!("it gave {score}"))),
            },
            _ => Err(TractError::msg("it gave several values")),
        }
    }
}
