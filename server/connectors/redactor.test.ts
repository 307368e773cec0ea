import fc from "fast-check";
import { expect, test } from "vitest";
import { isStorable } from "@/server/contract/values";
import { Redactor } from "./redactor";

const SECRET = "sk-sk-a/b+c";
const redactor = new Redactor(new Map([["key", SECRET]]));

test("text cut anywhere comes out as it would in one piece", () => {
  const pieces = fc.array(fc.constantFrom(SECRET, "sk-", "s", "😀", "\0", "\ud83d", " word"), { maxLength: 12 });
  const property = fc.property(pieces, fc.infiniteStream(fc.integer({ min: 1, max: 9 })), (parts, sizes) => {
    let rest = parts.join("");
    let shown = "";
    let held = "";
    while (rest) {
      const size = sizes.next().value;
      const split = redactor.split(held + rest.slice(0, size));
      expect(isStorable(split.ready)).toBe(true);
      shown += split.ready;
      held = split.held;
      rest = rest.slice(size);
    }
    shown += redactor.text(held);
    expect(shown).toBe(redactor.text(parts.join("")));
    expect(shown).not.toContain(SECRET);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("masks a secret that is escaped or has lost its scheme", () => {
  expect(redactor.text("sk-sk-a\\/b+c sk-sk-a%2Fb%2Bc")).toBe("[redacted] [redacted]");
  expect(new Redactor(new Map([["auth", "Bearer abc12345\n"]])).text("bad abc12345")).toBe("bad [redacted]");
});

test.each(["base64", "base64url", "hex"] as const)("masks a secret in %s, whatever stands around it", (encoding) => {
  const secret = "sk-???>>>~~~key";
  const masking = new Redactor(new Map([["key", secret]]));
  for (const [before, after] of [
    ["", ""],
    ["a", "b"],
    ["ab", "cd"],
    ["user:", "\n"],
  ]) {
    const masked = masking.text(Buffer.from(before + secret + after).toString(encoding));
    expect(masked).toMatch(/^[\w+/=-]{0,10}\[redacted\][\w+/=-]{0,6}$/);
  }
});

test("leaves a placeholder key alone", () => {
  expect(new Redactor(new Map([["key", "none"]])).text("none left")).toBe("none left");
});
