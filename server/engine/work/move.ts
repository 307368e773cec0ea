import type { Work } from "./work";

export type Interrupts = {
  /** The reply being streamed is no longer wanted. */
  reply: AbortSignal;
  /** The whole delegation is no longer this worker's. */
  all: AbortSignal;
};

/**
 * Stores what a move brought back. It runs even when the lease has been lost meanwhile (`held` is false), because
 * tokens that were spent and effects that happened belong in the record regardless.
 */
export type Recorder = (work: Work, held: boolean) => Promise<void>;

/** Something slow that happens outside any transaction: a request to a model or to a tool. */
export type Move = (interrupts: Interrupts) => Promise<Recorder>;
