import { type ModelReply, type ModelRequest, type ModelServer, startModel } from "@/tests/support/model";
import { startTools, type ToolServer } from "@/tests/support/tool";
import { ANSWER_CHUNKS, REFUND } from "./workload";

export type FarSide = {
  baseUrl: string;
  toolUrl: string;
  model: ModelServer;
  tools: ToolServer;
  close(): Promise<unknown>;
};

/** Calls the first tool that it is offered unless it has been answered already, and otherwise gives the answer. */
function reply({ body, messages }: ModelRequest): ModelReply {
  const tool = body.tools?.[0]?.function.name ?? "";
  const isDone = messages.some(({ content }) => (tool === "refund" ? /"ok"/ : /Transferring back/).test(content ?? ""));
  return isDone ? { text: ANSWER_CHUNKS } : { calls: [{ tool, args: tool === "refund" ? REFUND : {} }] };
}

/** A model and a tool that answer at once, the same for every contender. */
export async function startFarSide(): Promise<FarSide> {
  const [model, tools] = await Promise.all([startModel(), startTools()]);
  model.script("instant", reply);
  return {
    baseUrl: model.baseUrl,
    toolUrl: tools.url("refund"),
    model,
    tools,
    close: () => Promise.all([model.close(), tools.close()]),
  };
}
