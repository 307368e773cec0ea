import type { Prompt, ReplyPart, TokenCount } from "@/server/connectors/agents/types";
import type { Price } from "@/server/contract/agent";
import type { Usage } from "@/server/contract/outcomes";
import { estimateTokens, NO_USAGE, priced } from "@/server/rules/usage";

export function estimatePromptTokens(prompt: Prompt): number {
  return estimateTokens(JSON.stringify(prompt).length);
}

/** Counts the tokens of one reply: the provider's figures where it gives them, and an estimate where not. */
export class Meter {
  private reported: TokenCount | undefined;
  private charsSinceReport = 0;

  constructor(
    private readonly prompt: Prompt,
    private readonly price: Price | undefined,
  ) {}

  count(part: ReplyPart): void {
    if (part.type === "text") this.charsSinceReport += part.text.length;
    if (part.type === "progress") this.charsSinceReport += part.chars;
    if (part.type === "usage") {
      this.reported = part;
      if (part.outputTokens > 0) this.charsSinceReport = 0;
    }
  }

  get outputTokens(): number {
    return (this.reported?.outputTokens ?? 0) + estimateTokens(this.charsSinceReport);
  }

  usage(ending: "complete" | "stopped" | "failed"): Usage {
    const { reported, outputTokens } = this;
    if (reported && ending === "complete") return priced({ ...reported, estimated: false }, this.price);
    if (!reported && outputTokens === 0 && ending === "failed") return NO_USAGE;
    const inputTokens = reported?.inputTokens || estimatePromptTokens(this.prompt);
    return priced({ inputTokens, outputTokens, estimated: true }, this.price);
  }
}
