import type { Run } from "@/server/contract/runs";
import { jsonClient } from "../support/json-client";
import { connectViewer } from "../support/viewer";
import { deskResources } from "./desk";
import { type RunOnce, type Setting, TASK } from "./workload";

/** 0.1.0, as a baseline, would cut work of this length short. The monitors stay on. */
const LONG_THRESHOLDS = { kind: "Thresholds", name: "default", maxTokens: 100_000, maxSeconds: 600 };

/** A client of the real server: it starts a run by REST, and follows its events on a socket to the end. */
export async function prepare(setting: Omit<Setting, "databaseUrl">): Promise<RunOnce> {
  const { serverUrl, token, long, lookUpUrl } = setting;
  const send = jsonClient(serverUrl, token);
  await send("POST", "/apply", deskResources(setting, long && { lookUpUrl }));
  if (long) await send("POST", "/apply", { resources: [LONG_THRESHOLDS] });
  const viewer = connectViewer(serverUrl, token);
  return async () => {
    const { id } = await send<Run>("POST", "/runs", { task: TASK, capability: "refunds" });
    const end = await viewer.until(id, "run.succeeded", "run.failed", "run.parked");
    return end.type === "run.succeeded" ? end.data.output : JSON.stringify(end);
  };
}
