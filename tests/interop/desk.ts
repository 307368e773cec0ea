import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "vitest";
import { parseAllDocuments } from "yaml";
import { useStage } from "../support/stage";
import { EXAMPLES } from "./environments";
import { startPython } from "./python";
import { playStaff } from "./staff";

export async function readExample(file: string) {
  return parseAllDocuments(await readFile(join(EXAMPLES, file), "utf8")).map((document) => document.toJS());
}

/** A stage on which the examples run as they are shipped. */
export function useDesk() {
  const stage = useStage();

  /** An example's file is named for its framework first. */
  async function launch(example: string, agent: string, args: string[]) {
    const model = stage.unique("staff");
    stage.model.script(model, playStaff);
    const { token } = await stage.server.api.post("/tokens", { name: model, agent });
    const python = await startPython(example.replace(/_.*/, ""), [join(EXAMPLES, `${example}.py`), ...args], {
      MODEL_BASE_URL: stage.model.baseUrl,
      MODEL_NAME: model,
      WATCHBILL_URL: stage.server.url,
      WATCHBILL_TOKEN: token,
    });
    return { ...python, model };
  }

  /** Waits for the one open item that asks about this order. */
  async function askedAbout(order: string) {
    const list = async () =>
      (await stage.server.api.get("/escalations?status=open")).items.filter(
        (item: { call?: { args: { order?: string } } }) => item.call?.args.order === order,
      );
    await expect.poll(list).toHaveLength(1);
    return (await list())[0];
  }

  return Object.assign(stage, { launch, askedAbout });
}
