//! Labels a finished graph, tries it in the product's loader, and saves it.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use minerguard_common::whole_file;
use minerguard_models::{Metadata, Model};
use prost::Message;

use crate::onnx::Graph;

#[derive(clap::Args)]
pub struct Output {
    /// The ONNX file to write
    #[arg(long = "output", short = 'o', value_name = "FILE")]
    pub path: PathBuf,
    /// The name by which events and metrics know the model [default: a checksum of its weights]
    #[arg(long, value_name = "NAME")]
    pub model_version: Option<String>,
}

impl Output {
    /// A slip of the shell's wildcards must not put the model in an input's place.
    pub fn check(&self) -> Result<()> {
        let is_onnx = self
            .path
            .extension()
            .is_some_and(|ending| ending.eq_ignore_ascii_case("onnx"));
        ensure!(
            is_onnx,
            "--output must end in .onnx, and {:?} does not",
            self.path
        );
        Ok(())
    }

    /// The file's bytes, and the model that the loader makes of them.
    pub fn label(
        &self,
        graph: Graph,
        features: &[String],
        architectures: Vec<String>,
    ) -> Result<(Vec<u8>, Model)> {
        let (mut proto, version) = (graph.finish(), self.model_version.clone());
        let metadata = Metadata {
            version: version.unwrap_or_else(|| minerguard_models::checksum(&proto)),
            features: features.into(),
            architectures,
        };
        metadata.write(&mut proto);
        let bytes = proto.encode_to_vec();
        let model = Model::from_bytes("that was just trained", &bytes, features)?;
        Ok((bytes, model))
    }

    pub fn save(&self, bytes: &[u8], model: &Model) -> Result<()> {
        let (path, version) = (&self.path, &model.metadata().version);
        whole_file::replace(path, bytes).with_context(|| format!("cannot write {path:?}"))?;
        Ok(writeln!(
            io::stdout(),
            "Wrote model {version:?} to {path:?}."
        )?)
    }
}
