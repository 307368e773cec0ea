import { expect, test } from "vitest";
import { runRequestSchema } from "@/server/contract/run-request";
import { withKeywordCase } from "./input-faults";
import { parseResources } from "./parse-resources";

function read(source: string) {
  const { resources, problemsAgainst } = parseResources({ source });
  return { resources, problems: problemsAgainst([]) };
}

test("keywords are read in any letter case, and the user's own words are kept", () => {
  const { resources, problems } = read(`
Kind: tool
NAME: Refund
Effect: READ
Connector: { Type: HTTP, URL: "http://127.0.0.1:9/A", headers: { Secret: Read, X-Key: { SECRET: Key } } }
inputschema: { type: object, properties: { Kind: { enum: [AGENT] }, Name: {} } }
---
Resources:
  - { kind: POLICY, name: Block, Rules: [{ name: Approve, Tool: Refund, decision: BLOCK }] }
  - { kind: thresholds, name: t, Trust: { Weights: { Success: 1 } }, Judge: null }
`);
  expect(problems).toEqual([]);
  expect(resources).toMatchObject([
    {
      kind: "Tool",
      name: "Refund",
      effect: "read",
      connector: { type: "http", url: "http://127.0.0.1:9/A", headers: { Secret: "Read", "X-Key": { secret: "Key" } } },
      inputSchema: { properties: { Kind: { enum: ["AGENT"] }, Name: {} } },
    },
    { kind: "Policy", name: "Block", rules: [{ name: "Approve", tool: "Refund", decision: "block" }] },
    { kind: "Thresholds", trust: { weights: { success: 1 } } },
  ]);
});

test.each([
  ["a misspelt key", "Kind: policy\nname: p\nRuels: []", "Ruels", 3, 'did you mean "rules"'],
  ["a misspelt kind", "name: p\nKind: Polcy", "kind", 2, 'did you mean "Policy"'],
  ["a bad value under a respelt key", "kind: Policy\nname: p\nMODE: loud", "mode", 3, "enforce, shadow"],
  ["one key in two spellings", "kind: Policy\nname: p\nMode: shadow\nmode: enforce", "Mode", 3, "not a known"],
  ["one key in two wrong spellings", "kind: Policy\nname: p\nMode: shadow\nMODE: enforce", "MODE", 4, "not a known"],
  ["a key that every object has", "kind: Policy\nname: p\nconstructor: 1", "constructor", 3, "not a known"],
])("%s is refused by line", (_name, source, path, line, cause) => {
  expect(read(source).problems).toEqual([{ path, line, message: expect.stringContaining(cause) }]);
});

test("a run's labels, items, blackboard and arguments are not respelt", () => {
  const own = { Task: "ALWAYS", Pattern: "Saga" };
  const respelt = (value: object) => withKeywordCase(runRequestSchema, value);
  expect(respelt({ Pattern: "Map_Reduce", Items: [own], Labels: own, Map: { Task: "Task" } })).toEqual({
    pattern: "map_reduce",
    items: [own],
    labels: own,
    map: { task: "Task" },
  });
  expect(respelt({ pattern: "SAGA", Steps: [{ Action: { Args: own } }] })).toEqual({
    pattern: "saga",
    steps: [{ action: { args: own } }],
  });
  expect(respelt({ Review: "Always", Blackboard: own })).toEqual({ review: "always", blackboard: own });
});
