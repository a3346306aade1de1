// The contract between a workload and the harness that runs it.

/** One unit of work, ideally 1-50 ms. It may return a promise. */
export type Step = () => unknown;

/** The default export of every workload. */
export type Setup = () => Promise<Step>;
