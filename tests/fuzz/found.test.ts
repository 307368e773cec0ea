import { expect, test } from "vitest";
import { z } from "zod";
import { httpUrlSchema } from "@/server/contract/connector-parts";
import { checkInput } from "@/server/rules/input-faults";

// Inputs that only a long run finds.

test("an address with half a character is refused", () => {
  expect(checkInput(httpUrlSchema, "http://example.com/#\ud83d")).toMatchObject({ ok: false });
  expect(checkInput(httpUrlSchema, "http://example.com/#😀")).toMatchObject({ ok: true });
});

test("an object whose length cannot be compared is refused at its place", () => {
  const checked = checkInput(z.object({ list: z.array(z.string()).max(1) }), { list: { length: { toString: 0 } } });
  expect(checked).toEqual({ ok: false, faults: [{ path: ["list"], message: "must not be an object" }] });
});
