// Imports that the build turns into the URL of a file, or into the bytes of a wasm module.

declare module "*.wasm" {
  const url: string;
  export default url;
}
declare module "*.bin" {
  const url: string;
  export default url;
}
declare module "*.data" {
  const url: string;
  export default url;
}
declare module "*.ttf" {
  const url: string;
  export default url;
}
declare module "*.onnx" {
  const url: string;
  export default url;
}
declare module "*?url" {
  const url: string;
  export default url;
}
declare module "*?wasm" {
  const code: Uint8Array<ArrayBuffer>;
  export default code;
}
declare module "*?wasm-small" {
  const code: Uint8Array<ArrayBuffer>;
  export default code;
}
declare module "*?wasm-unoptimised" {
  const code: Uint8Array<ArrayBuffer>;
  export default code;
}
declare module "*?rust-3" {
  const code: Uint8Array<ArrayBuffer>;
  export default code;
}
declare module "*?rust-3-simd" {
  const code: Uint8Array<ArrayBuffer>;
  export default code;
}
declare module "*?rust-z" {
  const code: Uint8Array<ArrayBuffer>;
  export default code;
}
declare module "*?rust-1" {
  const code: Uint8Array<ArrayBuffer>;
  export default code;
}
