import type { Problem } from "@/server/contract/errors";
import type { Signal } from "@/server/contract/runs";

export function signalProblems({ type, message, delegationId, agent }: Signal): Problem[] {
  const problems: Problem[] = [];
  if (type === "steer" && !message?.trim()) problems.push({ path: "message", message: "is required to steer" });
  if (agent && type !== "redirect") problems.push({ path: "agent", message: "goes only with redirect" });
  if (delegationId && type !== "steer" && type !== "redirect") {
    problems.push({ path: "delegationId", message: "goes only with steer and redirect" });
  }
  return problems;
}
