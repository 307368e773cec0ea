import { classifierPrompt, classifyByText, readClassification } from "@/server/rules/classify";
import { agentsForOpenTasks } from "@/server/rules/registry";
import { onNotice } from "@/server/store/notices";
import { changeRun } from "@/server/store/run-change";
import { loadStep, updateStep } from "@/server/store/steps";
import { consult } from "../consult";
import { chargeRun } from "../work/work";
import { assign } from "./dispatch";

export const CLASSIFY_SECONDS = 20;

/** Asks the classifier what a step needs, and then assigns it. If that fails, the manifests' text is matched. */
export async function classifyStep(runId: string, stepId: string): Promise<void> {
  const asked = await changeRun(runId, async (change) => {
    const step = await loadStep(change.tx, stepId);
    if (!step.classifyingAt) return null;
    await updateStep(change.tx, step, { classifyingAt: new Date() });
    const registry = await change.pinnedRegistry();
    const classifier = registry.agents.get((await change.thresholds()).classifier ?? "");
    if (classifier) return { task: step.task, agents: agentsForOpenTasks(registry), classifier };
    await updateStep(change.tx, step, { classifyingAt: null });
    await assign(change, step);
    return null;
  });
  if (!asked) return;

  const { task, agents, classifier } = asked;
  const halted = new AbortController();
  const unsubscribe = onNotice((notice) => notice.type === "halted" && notice.runId === runId && halted.abort());
  const answer = await consult(classifier, classifierPrompt(task, agents), CLASSIFY_SECONDS, halted.signal).finally(
    unsubscribe,
  );
  const found = answer.fault ? null : readClassification(answer.text, agents);
  const need = found ?? classifyByText(task, agents);
  const fault = found ? null : (answer.fault ?? "Its answer could not be read.");

  await changeRun(runId, async (change) => {
    chargeRun(change, answer.usage);
    const step = await loadStep(change.tx, stepId);
    if (!step.classifyingAt) return;
    await updateStep(change.tx, step, { need, classifyingAt: null });
    change.emit("routing.classified", { stepId, need, classifier: classifier.name, fault, usage: answer.usage });
    await assign(change, step);
  });
}
