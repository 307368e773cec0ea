import { agentImportSchema } from "@/server/contract/agent-import";
import { draftFromCard } from "@/server/rules/a2a/draft-agent";
import { parseResources } from "@/server/rules/parse-resources";
import type { CardFile } from "./data";
import { type Figure, mean } from "./figures";

/** Its draft can be applied as it is, with a capability for each skill. No address in a card is called. */
function imports({ file, card }: CardFile): boolean {
  try {
    const { resource } = draftFromCard(agentImportSchema.parse({ card }).card);
    const problems = parseResources({ resources: [resource] }).problemsAgainst([]);
    return problems.length === 0 && resource.capabilities.length === [card.skills ?? []].flat().length;
  } catch (error) {
    console.error(`${file}: ${error instanceof Error ? error.message : error}`);
    return false;
  }
}

export function measureCards(cards: CardFile[]): Figure[] {
  const value = 100 * mean(cards.map((card) => Number(imports(card))));
  return [{ name: "cards that import with all their skills", value, cases: cards.length, target: { atLeast: 100 } }];
}
