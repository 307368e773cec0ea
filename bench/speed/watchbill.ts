import type { Run } from "@/server/contract/runs";
import { jsonClient } from "../support/json-client";
import { connectViewer } from "../support/viewer";
import { deskResources } from "./desk";
import { type RunOnce, type Setting, TASK } from "./workload";

/** A client of the real server: it starts a run by REST, and follows its events on a socket to the end. */
export async function prepare({ baseUrl, toolUrl, serverUrl, token }: Setting): Promise<RunOnce> {
  const send = jsonClient(serverUrl, token);
  await send("POST", "/apply", deskResources({ baseUrl, toolUrl }));
  const viewer = connectViewer(serverUrl, token);
  return async () => {
    const { id } = await send<Run>("POST", "/runs", { task: TASK, capability: "refunds" });
    const end = await viewer.until(id, "run.succeeded", "run.failed", "run.parked");
    return end.type === "run.succeeded" ? end.data.output : JSON.stringify(end);
  };
}
