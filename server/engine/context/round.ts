import type { Conversation } from "../conversation/conversation";
import type { Work } from "./work";

/** The work as its worker has it. */
export type Working = Work & { conversation: Conversation };

export type Interrupts = {
  /** The reply being streamed is no longer wanted. */
  reply: AbortSignal;
  /** The whole delegation is no longer this worker's. */
  all: AbortSignal;
  /** Makes sure that `all` is up to date, if the process may have been frozen since the move was decided. */
  confirmLease: () => Promise<void>;
};

/**
 * Stores what a move brought back. It runs even when the lease has been lost meanwhile, because tokens that were spent and
 * effects that happened belong in the record regardless.
 */
export type Recorder = (work: Working, hasLease: boolean) => Promise<void>;

/** Something slow that happens outside any transaction: a request to a model or to a tool. */
export type Move = (interrupts: Interrupts) => Promise<Recorder>;

/** What one round of a worker decides. */
export type Round = { type: "go"; move: Move } | { type: "wait" | "ended" };
