import type { RunOnce, Setting } from "../speed/workload";
import { checkpointsIn, clerk, runnerOf } from "./clerk";

export async function prepare(setting: Setting): Promise<RunOnce> {
  return runnerOf(clerk(setting, await checkpointsIn(setting)));
}
