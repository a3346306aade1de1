// Imports that the build turns into the URL of a file.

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
