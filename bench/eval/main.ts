import { resolve } from "node:path";
import { measureAirline } from "./airline";
import { measureCards } from "./cards";
import { readData } from "./data";
import { type Figure, isMet, table } from "./figures";
import { measurePairs } from "./pairs";
import { measureRouting } from "./routing";
import { builtInScorer, embeddingsScorer } from "./scorers";

function report(title: string, figures: Figure[]): void {
  console.log(table(title, figures));
  if (!figures.every(isMet)) process.exitCode = 1;
}

async function evaluate(folder: string | undefined): Promise<void> {
  if (!folder) throw new Error("Usage: npm run eval -- DIR. docs/evaluation.md describes what DIR holds.");
  const { pairs, conversations, matrix, cards } = readData(resolve(process.env.INIT_CWD ?? ".", folder));
  const embeddings = embeddingsScorer(process.env);

  report("Drift, built-in score", await measurePairs(pairs, builtInScorer, 85));
  report("Airline runs, built-in score", await measureAirline(conversations, pairs, builtInScorer));
  report("Routing", measureRouting(matrix));
  report("A2A cards", measureCards(cards));
  if (!embeddings) {
    console.log("Drift with embeddings was not measured: set EVAL_EMBEDDINGS_URL and EVAL_EMBEDDINGS_MODEL.");
    return;
  }
  const english = pairs.filter(({ lang }) => lang === "en");
  report(`Drift in English, ${embeddings.model}`, await measurePairs(english, embeddings.score, 97));
  report(`Airline runs, ${embeddings.model}`, await measureAirline(conversations, pairs, embeddings.score));
}

await evaluate(process.argv[2]).catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 2;
});
