import { badInput } from "@/server/contract/errors";
import { scoreDrift } from "@/server/engine/monitor/score-drift";
import { unknownThresholds } from "@/server/rules/check-request";
import { sourcesIn } from "@/server/rules/drift";
import { thresholdsNamed } from "@/server/rules/registry";
import { currentRegistry } from "@/server/store/registry";

type Request = { instructions: string; task: string; output: string; thresholds: string };

/** The score that the drift monitor would give this output as a final answer. */
export async function measureDrift({
  instructions,
  task,
  output,
  thresholds,
}: Request): Promise<{ drift: number | null; warning: string | null }> {
  const registry = await currentRegistry();
  const problems = unknownThresholds(thresholds, registry);
  if (problems.length > 0) throw badInput(...problems);
  const { embeddings } = thresholdsNamed(registry, thresholds);
  const sources = sourcesIn({ instructions, task, steering: [], calls: [], outputSchema: null });
  const { drift, fault } = await scoreDrift(sources, output, embeddings, new AbortController().signal);
  return { drift, warning: fault && `This is the built-in score, because the embeddings failed: ${fault}` };
}
