// Two small neural networks with generated weights, for whichever backend is active.

import * as tf from "@tensorflow/tfjs-core";
import { times } from "../sequence";

function weights<Rank extends tf.Rank>(shape: tf.ShapeMap[Rank], seed: number): tf.Tensor<Rank> {
  return tf.randomNormal<Rank>(shape, 0, 0.08, "float32", seed);
}

export function convolutional(side: number): () => unknown {
  const image = weights<tf.Rank.R3>([side, side, 16], 1);
  const filters = times(3, (layer) => weights<tf.Rank.R4>([3, 3, 16, 16], 2 + layer));
  const layer = (input: tf.Tensor3D, filter: tf.Tensor4D) =>
    tf.maxPool(tf.relu(tf.conv2d(input, filter, 1, "same")), 2, 2, "same");
  return () => tf.tidy(() => filters.reduce(layer, image).dataSync());
}

export function attention(tokens: number, width: number): () => unknown {
  const input = weights<tf.Rank.R2>([tokens, width], 1);
  const projections = times(3, (id) => weights<tf.Rank.R2>([width, width], 2 + id));
  return () =>
    tf.tidy(() => {
      const [query, key, value] = projections.map((matrix) => tf.matMul(input, matrix));
      const scores = tf.softmax(tf.matMul(query, tf.transpose(key)));
      return tf.tanh(tf.matMul(scores, value)).dataSync();
    });
}
