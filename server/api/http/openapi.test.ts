import { expect, test } from "vitest";
import { z } from "zod";
import type { Context } from "../trpc";
import { publicProcedure, router } from "../trpc";
import { openApiDocument } from "./openapi";

const input = z.discriminatedUnion("pattern", [
  z.strictObject({ pattern: z.literal("one").default("one"), task: z.string() }),
  z.strictObject({ pattern: z.literal("many"), agents: z.array(z.string()) }),
]);
const unionRouter = router({
  start: publicProcedure({ route: "POST /runs", summary: "Start", input, output: z.string() }).mutation(
    ({ input }) => input.pattern,
  ),
});

test("a union whose discriminator has a default is parsed, and its faults are named", async () => {
  const { start } = unionRouter.createCaller({ caller: null } as Context);
  expect(await start({ task: "a" })).toBe("one");
  await expect(start({ pattern: "many" } as never)).rejects.toThrow("agents: is required");
  await expect(start({ pattern: "mny" } as never)).rejects.toThrow(
    'pattern: must be one of one, many (did you mean "many"?)',
  );
  await expect(start({} as never)).rejects.toThrow("task: is required");
});

test("such a union is documented form by form", () => {
  const schema = { oneOf: [{ required: ["task"] }, { required: ["pattern", "agents"] }] };
  expect(openApiDocument(unionRouter)).toMatchObject({
    paths: { "/runs": { post: { requestBody: { content: { "application/json": { schema } } } } } },
  });
});
