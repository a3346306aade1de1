// Generates a stand-in for a photograph: gradients, texture, hard edges and sensor grain.

import { seeded } from "./random";
import { times } from "./sequence";

export function photo(width: number, height: number, seed: number): ImageData {
  const random = seeded(seed);
  const discs = times(12, () => ({
    x: random.below(width),
    y: random.below(height),
    radius: 8 + random.below(width / 5),
    tint: random.below(120) - 60,
  }));
  const image = new ImageData(width, height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      let light = 25 * Math.sin(x / 9 + 3 * Math.cos(y / 23)) + random.below(12);
      for (const disc of discs) {
        if ((x - disc.x) ** 2 + (y - disc.y) ** 2 < disc.radius ** 2) light += disc.tint;
      }
      const offset = 4 * (y * width + x);
      image.data[offset] = 60 + (140 * x) / width + light;
      image.data[offset + 1] = 60 + (140 * y) / height + light;
      image.data[offset + 2] = 130 - light;
      image.data[offset + 3] = 255;
    }
  }
  return image;
}
