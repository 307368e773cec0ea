import { expect, test } from "vitest";
import { errorEvent, KEY, message, serveAnthropic, text, thinking, toolUse } from "../support/anthropic";
import { useStage } from "../support/stage";

const stage = useStage();

test("a refund is held, edited and run once, and the model's signed thinking outlasts the wait", async () => {
  const tool = await stage.refundTool(() => ({ body: "refunded" }));
  const proposal = toolUse("toolu_1", tool, '{"order":"1042",', '"amount":5000}');
  const { connector, requests } = await serveAnthropic(
    [...message([text("I wi")]).slice(0, -2), errorEvent("overloaded_error", "Overloaded")],
    message([thinking("c2ln", "It was damaged."), text("I will refund it."), proposal], "tool_use"),
    message([text("Refunded 800.")]),
  );
  await stage.server.api.put("/secrets/key", { value: KEY });
  await stage.apply({ kind: "Agent", name: "clerk", connector, tools: [tool] });
  const id = await stage.start({ agent: "clerk", task: "Refund order 1042" });

  const [item] = await stage.openItems(id);
  expect(stage.sent(tool)).toEqual([]);
  await stage.decide(item, { decision: "approve", args: { order: "1042", amount: 800 } });

  const run = await stage.reaches(id, "succeeded");
  expect(run).toMatchObject({ output: "Refunded 800.", usage: { inputTokens: 30 } });
  expect(stage.sent(tool)).toEqual([{ order: "1042", amount: 800 }]);
  expect(requests.map(({ body }) => body.messages.length)).toEqual([1, 1, 3]);
  expect(requests[2]?.body.messages.slice(1).map(({ content }) => content)).toEqual([
    [
      { type: "thinking", thinking: "It was damaged.", signature: "c2ln" },
      { type: "text", text: "I will refund it." },
      { type: "tool_use", id: "toolu_1", name: tool, input: { order: "1042", amount: 5000 } },
    ],
    [{ type: "tool_result", tool_use_id: "toolu_1", content: expect.stringContaining("800") }],
  ]);
});
