//! Writes a network as ONNX, with its scaling inside, so that the file takes plain features.

use anyhow::Result;
use candle_core::Tensor;
use minerguard_models::Metadata;
use prost::Message;
use tract_onnx::pb::{
    GraphProto, ModelProto, NodeProto, OperatorSetIdProto, TensorProto, TensorShapeProto,
    TypeProto, ValueInfoProto,
    tensor_proto::DataType,
    tensor_shape_proto::{Dimension, dimension},
    type_proto,
};

use crate::network::{Network, Scaling};

const IR_VERSION: i64 = 7;
const OPERATOR_SET: i64 = 13;

pub fn graph(network: &Network, inputs: usize) -> Result<ModelProto> {
    let mut graph = GraphProto {
        name: "minerguard".into(),
        input: vec![row("features", inputs)],
        output: vec![row("score", 1)],
        ..GraphProto::default()
    };
    // Each step takes the result of the one before, and then its constants.
    let mut latest = String::from("features");
    let mut step = |name: &str, operator: &str, constants: Vec<TensorProto>| {
        let mut input = vec![std::mem::replace(&mut latest, name.into())];
        for (position, mut constant) in constants.into_iter().enumerate() {
            constant.name = format!("{name}_constant{position}");
            input.push(constant.name.clone());
            graph.initializer.push(constant);
        }
        graph.node.push(NodeProto {
            name: name.into(),
            op_type: operator.into(),
            input,
            output: vec![name.into()],
            ..NodeProto::default()
        });
    };
    if let Some(Scaling { mean, gain }) = &network.scaling {
        let bounds = [-Scaling::CLIP, Scaling::CLIP].map(|bound| constant(&[], &[bound]));
        step("raised", "Add", vec![constant(&[], &[Scaling::FLOOR])]);
        step("logarithms", "Log", vec![]);
        step("centred", "Sub", vec![constant(&[inputs], mean)]);
        step("scaled", "Mul", vec![constant(&[inputs], gain)]);
        step("clipped", "Clip", bounds.into());
    }
    for (depth, layer) in network.layers.iter().enumerate() {
        if depth > 0 {
            step(&format!("activations{depth}"), "Relu", vec![]);
        }
        let constants = vec![stored(&layer.weights)?, stored(&layer.bias.squeeze(0)?)?];
        step(&format!("sums{depth}"), "Gemm", constants);
    }
    step("score", "Sigmoid", vec![]);
    Ok(ModelProto {
        ir_version: IR_VERSION,
        opset_import: vec![OperatorSetIdProto {
            domain: String::new(),
            version: OPERATOR_SET,
        }],
        producer_name: env!("CARGO_PKG_NAME").into(),
        graph: Some(graph),
        ..ModelProto::default()
    })
}

pub fn encode(mut model: ModelProto, metadata: &Metadata) -> Vec<u8> {
    metadata.write(&mut model);
    model.encode_to_vec()
}

fn stored(tensor: &Tensor) -> Result<TensorProto> {
    Ok(constant(tensor.dims(), &tensor.flatten_all()?.to_vec1()?))
}

fn constant(shape: &[usize], values: &[f32]) -> TensorProto {
    TensorProto {
        dims: shape.iter().map(|&length| length as i64).collect(),
        data_type: DataType::Float.into(),
        raw_data: values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect(),
        ..TensorProto::default()
    }
}

/// A single row of `length` numbers.
fn row(name: &str, length: usize) -> ValueInfoProto {
    let axis = |length: usize| Dimension {
        value: Some(dimension::Value::DimValue(length as i64)),
        ..Dimension::default()
    };
    let tensor = type_proto::Tensor {
        elem_type: DataType::Float.into(),
        shape: Some(TensorShapeProto {
            dim: vec![axis(1), axis(length)],
        }),
    };
    ValueInfoProto {
        name: name.into(),
        r#type: Some(TypeProto {
            value: Some(type_proto::Value::TensorType(tensor)),
            ..TypeProto::default()
        }),
        ..ValueInfoProto::default()
    }
}
