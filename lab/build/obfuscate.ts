// Disguises a bundle the way that hostile pages do. Workloads named `*-obfuscated` get this.

export async function obfuscate(code: string): Promise<string> {
  const { default: obfuscator } = await import("javascript-obfuscator");
  return obfuscator
    .obfuscate(code, {
      seed: 1,
      controlFlowFlattening: true,
      deadCodeInjection: true,
      numbersToExpressions: true,
      stringArrayEncoding: ["base64"],
    })
    .getObfuscatedCode();
}
