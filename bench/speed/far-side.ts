import { type ModelReply, type ModelRequest, type ModelServer, startModel } from "@/tests/support/model";
import { startTools, type ToolServer } from "@/tests/support/tool";
import { longReply, longResult } from "./long-work";
import { ANSWER_CHUNKS, type LongWork, REFUND } from "./workload";

export type FarSide = {
  baseUrl: string;
  toolUrl: string;
  lookUpUrl: string;
  model: ModelServer;
  tools: ToolServer;
  /** Fails unless `work` makes just this many calls to the model and to the tools. */
  expectCalls<Result>(
    who: string,
    expected: { model: number; tools: number },
    work: () => Promise<Result>,
  ): Promise<Result>;
  close(): Promise<unknown>;
};

/** Calls the first tool that it is offered unless it has been answered already, and otherwise gives the answer. */
function reply({ body, messages }: ModelRequest): ModelReply {
  const tool = body.tools?.[0]?.function.name ?? "";
  const isDone = messages.some(({ content }) => (tool === "refund" ? /"ok"/ : /Transferring back/).test(content ?? ""));
  return isDone ? { text: ANSWER_CHUNKS } : { calls: [{ tool, args: tool === "refund" ? REFUND : {} }] };
}

/** A model and tools that answer at once, the same for every contender. */
export async function startFarSide(long?: LongWork): Promise<FarSide> {
  const [model, tools] = await Promise.all([startModel({ keepRequests: false }), startTools()]);
  let modelCalls = 0;
  model.script("instant", (request) => {
    modelCalls++;
    return long ? longReply(request, long) : reply(request);
  });
  if (long) {
    for (const tool of ["refund", "look_up"])
      tools.script(tool, ({ order }) => ({ body: longResult(`${order}`, long) }));
  }
  return {
    baseUrl: model.baseUrl,
    toolUrl: tools.url("refund"),
    lookUpUrl: tools.url("look_up"),
    model,
    tools,
    async expectCalls(who, expected, work) {
      const [modelBefore, toolsBefore] = [modelCalls, tools.calls().length];
      const result = await work();
      const [asked, called] = [modelCalls - modelBefore, tools.calls().length - toolsBefore];
      if (asked === expected.model && called === expected.tools) return result;
      throw new Error(
        `${who} made ${asked} model calls and ${called} tool calls, not ${expected.model} and ${expected.tools}.`,
      );
    },
    close: () => Promise.all([model.close(), tools.close()]),
  };
}
