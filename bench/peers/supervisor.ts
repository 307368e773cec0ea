import { createSupervisor } from "@langchain/langgraph-supervisor";
import type { RunOnce, Setting } from "../speed/workload";
import { checkpointsIn, clerk, modelAt, runnerOf } from "./clerk";

export async function prepare(setting: Setting): Promise<RunOnce> {
  const team = createSupervisor({
    agents: [clerk(setting)],
    llm: modelAt(setting),
    prompt: "Give refunds to the clerk.",
  });
  return runnerOf(team.compile({ checkpointer: await checkpointsIn(setting) }));
}
