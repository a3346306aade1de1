// Types for the part of @dashevo/x11-hash-js that the lab uses. Format 1 is an array of bytes.

declare module "@dashevo/x11-hash-js" {
  type Hash = (input: number[], inputFormat: 1, outputFormat: 1) => number[];
  type Name =
    | "blake"
    | "bmw"
    | "skein"
    | "jh"
    | "keccak"
    | "luffa"
    | "cubehash"
    | "shavite"
    | "simd"
    | "echo";
  const x11: Record<Name, Hash>;
  export default x11;
}
