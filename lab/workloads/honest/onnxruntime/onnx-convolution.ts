// Runs a small convolutional network over a picture with the SIMD build of ONNX Runtime.

import { onnx } from "onnx-proto";
import { env, InferenceSession, Tensor } from "onnxruntime-web";
import wasm from "onnxruntime-web/dist/ort-wasm-simd.wasm";
import type { Step } from "../../../harness/workload";
import { photo } from "../image";
import { seeded } from "../random";
import { times } from "../sequence";

const SIDE = 96;
const CHANNELS = [4, 16, 32, 32, 8];

function network(): Uint8Array {
  const random = seeded(50);
  const { FLOAT } = onnx.TensorProto.DataType;
  const picture = (name: string) => ({ name, type: { tensorType: { elemType: FLOAT } } });
  const initializer = CHANNELS.slice(1).map((outputs, layer) => ({
    name: `weights${layer}`,
    dataType: FLOAT,
    dims: [outputs, CHANNELS[layer], 3, 3],
    floatData: times(outputs * CHANNELS[layer] * 9, () => (random.unit() - 0.5) / 4),
  }));
  const node = initializer.flatMap(({ name }, layer) => [
    { opType: "Conv", input: [`layer${layer}`, name], output: [`sum${layer}`] },
    { opType: "Relu", input: [`sum${layer}`], output: [`layer${layer + 1}`] },
  ]);
  const ends = { input: [picture("layer0")], output: [picture(`layer${initializer.length}`)] };
  const graph = { name: "filter", node, initializer, ...ends };
  return onnx.ModelProto.encode({ irVersion: 7, opsetImport: [{ version: 13 }], graph }).finish();
}

export default async function setup(): Promise<Step> {
  env.wasm.numThreads = 1;
  env.wasm.wasmPaths = { "ort-wasm-simd.wasm": wasm };
  const model = await InferenceSession.create(network());
  const pixels = Float32Array.from(photo(SIDE, SIDE, 50).data, (value) => value / 255);
  const layer0 = new Tensor("float32", pixels, [1, CHANNELS[0], SIDE, SIDE]);
  return () => model.run({ layer0 });
}
