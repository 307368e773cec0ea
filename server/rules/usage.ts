import type { Price } from "@/server/contract/agent";
import type { Usage } from "@/server/contract/outcomes";

const CHARS_PER_TOKEN = 4;

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, usd: 0, estimated: false };

export function estimateTokens(chars: number): number {
  return Math.ceil(chars / CHARS_PER_TOKEN);
}

export function priced(tokens: Omit<Usage, "usd">, price: Price | undefined): Usage {
  const { inputTokens, outputTokens, estimated } = tokens;
  const usd = price ? (inputTokens * price.inputPerMillion + outputTokens * price.outputPerMillion) / 1e6 : 0;
  return { inputTokens, outputTokens, usd, estimated };
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    usd: a.usd + b.usd,
    estimated: a.estimated || b.estimated,
  };
}
