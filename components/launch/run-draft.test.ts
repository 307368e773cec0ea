import { expect, test } from "vitest";
import { runRequestSchema } from "@/server/contract/run-request";
import type { JsonObject } from "@/server/contract/values";
import { readSource } from "./item-source";
import { changed, draftFrom, requestOf } from "./run-draft";

test("each pattern keeps its own fields, and the task is shared", () => {
  const pipeline = changed(draftFrom({ pattern: "pipeline" }), ["steps", 0, "task"], "Outline it");
  const saga = changed(changed({ ...pipeline, pattern: "saga" }, ["steps", 0, "name"], "pay"), "task", "Ship it");
  expect(requestOf(saga, [])).toEqual({ pattern: "saga", task: "Ship it", steps: [{ name: "pay", action: {} }] });
  expect(requestOf({ ...saga, pattern: "pipeline" }, [])).toMatchObject({
    task: "Ship it",
    steps: [{ task: "Outline it" }, {}],
  });
});

test("a stored request comes back from the form as it was, without its idempotency key", () => {
  const stored = runRequestSchema.parse({
    pattern: "map_reduce",
    task: "Sort them",
    items: ["a,b", " ", "two\nlines", 7, { id: "007" }, [1], null],
    map: { agent: "sorter", capability: "sorting" },
    reduce: {},
    labels: { ticket: "12" },
    budget: { usd: 2 },
    blackboard: { limit: 3 },
  });
  const draft = draftFrom({ ...(stored as JsonObject), idempotencyKey: "used" });
  expect(runRequestSchema.parse(requestOf(draft, readSource(draft.items).items))).toEqual(stored);
});

test("thresholds are sent only when chosen, and a schema only with a pattern that takes one", () => {
  expect(requestOf(draftFrom({ task: "Label it" }), [])).not.toHaveProperty("thresholds");
  const chosen = { thresholds: "default", outputSchema: { type: "object" } };
  expect(requestOf(draftFrom(chosen), [])).toMatchObject(chosen);
  expect(requestOf({ ...draftFrom(chosen), pattern: "voting" }, [])).not.toHaveProperty("outputSchema");
});
