import { expect, test } from "vitest";
import { agentSchema } from "@/server/contract/agent";
import { classifierPrompt, classifyByText, readClassification } from "./classify";

const connector = { type: "openai", baseUrl: "http://127.0.0.1/v1", model: "unused" };
const agents = [
  { name: "refunds", description: "Return the money for an order", domains: ["billing"] },
  { name: "codeReview", description: "Find bugs in a pull request" },
  { name: "writing", description: "Draft articles" },
].map((held) => agentSchema.parse({ kind: "Agent", name: held.name, connector, capabilities: [held] }));

test.each([
  ["I was never refunded", "refunds"],
  ["Review this code", "codeReview"],
  ["Is there a bug here?", "codeReview"],
  ["Write about owls", "writing"],
  ["What is the weather in Oslo?", null],
  [`${"lorem ipsum ".repeat(10_000)} Refund this.`, "refunds"],
])("matches the manifests' text %#", (task, capability) => {
  expect(classifyByText(task, agents).capability).toBe(capability);
});

test("a named capability stands, and the rest is found", () => {
  const need = { capability: "refunds", domain: "billing", complexity: "low", source: "named" };
  expect(classifyByText("Review the billing code", agents, "refunds")).toEqual(need);
});

test("the prompt keeps the task out of the instructions", () => {
  const { instructions, text } = classifierPrompt("Count the owls", agents);
  expect(instructions).toContain('"name":"refunds"');
  expect(instructions).not.toContain("owls");
  expect(text).toContain("Count the owls");
});

test("reads a classification out of prose, and invents nothing", () => {
  const reply = 'Sure {maybe}:\n```json\n{"capability":"Refunds","domain":"space","complexity":"HIGH"}\n```';
  const need = { capability: "refunds", domain: null, complexity: "high", source: "model" };
  expect(readClassification(reply, agents)).toEqual(need);
  expect(readClassification('{"capability":"flying"}', agents)).toBeNull();
  expect(readClassification("No idea.", agents)).toBeNull();
});
