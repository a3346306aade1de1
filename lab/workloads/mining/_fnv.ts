// The mixing step of the miners that walk a table.

export const fnv = (a: number, b: number): number => Math.imul(a ^ b, 0x01000193);
