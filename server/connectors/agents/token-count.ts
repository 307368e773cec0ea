import type { Json } from "@/server/contract/values";

/** Far above any model's context, and low enough that the turns of a delegation add up within a 32-bit column. */
const MOST_TOKENS = 10_000_000;

export function tokenCount(value: Json | undefined): number {
  return typeof value === "number" && value > 0 && value <= MOST_TOKENS ? Math.round(value) : 0;
}
