//! Writes a network as ONNX, with its scaling inside, so that the file takes plain features.

use minerguard_models::Metadata;
use prost::Message;
use tract_onnx::pb::{
    GraphProto, ModelProto, NodeProto, OperatorSetIdProto, TensorProto, TensorShapeProto,
    TypeProto, ValueInfoProto,
    tensor_proto::DataType,
    tensor_shape_proto::{Dimension, dimension},
    type_proto,
};

use crate::network::{CLIP, Network};

const IR_VERSION: i64 = 7;
const OPERATOR_SET: i64 = 13;

pub fn graph(network: &Network) -> ModelProto {
    let (inputs, width) = (network.scaling.mean.len(), network.output.len());
    let graph = GraphProto {
        name: "minerguard".into(),
        input: vec![row("features", inputs)],
        output: vec![row("score", 1)],
        initializer: vec![
            constant("mean", &[inputs], &network.scaling.mean),
            constant("gain", &[inputs], &network.scaling.gain),
            constant("low", &[], &[-CLIP]),
            constant("high", &[], &[CLIP]),
            constant("hidden", &[inputs, width], &network.hidden),
            constant("hidden_bias", &[width], &network.hidden_bias),
            constant("output", &[width, 1], &network.output),
            constant("output_bias", &[1], &[network.output_bias]),
        ],
        node: vec![
            node("roots", "Sqrt", &["features"]),
            node("centred", "Sub", &["roots", "mean"]),
            node("scaled", "Mul", &["centred", "gain"]),
            node("clipped", "Clip", &["scaled", "low", "high"]),
            node("sums", "Gemm", &["clipped", "hidden", "hidden_bias"]),
            node("activations", "Relu", &["sums"]),
            node("logit", "Gemm", &["activations", "output", "output_bias"]),
            node("score", "Sigmoid", &["logit"]),
        ],
        ..GraphProto::default()
    };
    ModelProto {
        ir_version: IR_VERSION,
        opset_import: vec![OperatorSetIdProto {
            domain: String::new(),
            version: OPERATOR_SET,
        }],
        producer_name: env!("CARGO_PKG_NAME").into(),
        graph: Some(graph),
        ..ModelProto::default()
    }
}

pub fn encode(mut model: ModelProto, metadata: &Metadata) -> Vec<u8> {
    metadata.write(&mut model);
    model.encode_to_vec()
}

fn node(output: &str, operator: &str, inputs: &[&str]) -> NodeProto {
    NodeProto {
        name: output.into(),
        op_type: operator.into(),
        input: inputs.iter().map(|&input| input.into()).collect(),
        output: vec![output.into()],
        ..NodeProto::default()
    }
}

fn constant(name: &str, shape: &[usize], values: &[f32]) -> TensorProto {
    TensorProto {
        name: name.into(),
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
