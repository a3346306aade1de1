// Types for the parts of ffjavascript and snarkjs that the lab uses.

declare module "ffjavascript" {
  interface Group {
    g: Uint8Array;
    timesFr(point: Uint8Array, scalar: Uint8Array): Uint8Array;
    add(a: Uint8Array, b: Uint8Array): Uint8Array;
    toAffine(point: Uint8Array): Uint8Array;
    multiExpAffine(points: Uint8Array, scalars: Uint8Array): Promise<Uint8Array>;
  }
  interface Field {
    random(): Uint8Array;
    fft(values: Uint8Array): Promise<Uint8Array>;
    ifft(values: Uint8Array): Promise<Uint8Array>;
  }
  export function buildBls12381(singleThread: boolean): Promise<{ G1: Group; Fr: Field }>;
}

declare module "snarkjs" {
  /** A file in memory, whose data is filled in when it is written. */
  export type File = { type: "mem"; data?: Uint8Array };
  type Curve = { r: bigint };
  export const curves: {
    getCurveFromName(name: string, options: { singleThread: boolean }): Promise<Curve>;
  };
  export const powersOfTau: {
    newAccumulator(curve: Curve, power: number, to: File): Promise<unknown>;
    contribute(from: File, to: File, name: string, entropy: string): Promise<unknown>;
    preparePhase2(from: File, to: File): Promise<unknown>;
  };
  export const zKey: {
    newZKey(circuit: File, powers: File, to: File): Promise<unknown>;
    exportVerificationKey(key: File): Promise<object>;
  };
  export const groth16: {
    prove(key: File, witness: File): Promise<{ proof: object; publicSignals: string[] }>;
    verify(key: object, publicSignals: string[], proof: object): Promise<boolean>;
  };
}
