import type { Usage } from "@/server/contract/outcomes";

const CHARS_PER_TOKEN = 4;

export const NO_USAGE: Usage = {
  inputTokens: 0,
  cachedInputTokens: 0,
  outputTokens: 0,
  usd: 0,
  estimated: false,
  unpriced: false,
};

export function estimateTokens(chars: number): number {
  return Math.ceil(chars / CHARS_PER_TOKEN);
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    cachedInputTokens: a.cachedInputTokens + b.cachedInputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    usd: a.usd + b.usd,
    estimated: a.estimated || b.estimated,
    unpriced: a.unpriced || b.unpriced,
  };
}

/** Picks the usage out of a row that holds more. */
export function usageOf(row: Usage): Usage {
  return addUsage(NO_USAGE, row);
}
