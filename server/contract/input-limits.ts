import { LIMITS } from "./limits";

/** Bounds on the shape of a request or a file, which keep the time spent checking it short. */
export const INPUT_LIMITS = {
  sourceChars: 1_000_000,
  aliases: 500,
  values: 1_000_000,
  /** Leaves room for the request around a value that is itself nested as deeply as allowed. */
  depth: LIMITS.nestingDepth + 16,
  problems: 100,
  watchesPerSocket: 100,
} as const;
