import { expect, test } from "vitest";
import { secretNames } from "./secret-values";

test("finds each secret once, and takes no data for a reference", () => {
  const connector = {
    type: "openai",
    apiKey: { secret: "key" },
    headers: { "x-key": { secret: "key" }, secret: { secret: "team" } },
    options: { metadata: { secret: "data" } },
  };
  expect(secretNames(connector)).toEqual(["key", "team"]);
  expect(secretNames({ type: "http", headers: { secret: "plain" } })).toEqual([]);
  expect(secretNames(null)).toEqual([]);
});
