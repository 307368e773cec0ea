import fc from "fast-check";
import { expect, test } from "vitest";
import { Leak } from "./leak";

test.each([
  ["Python", String.raw`p\u00e9/<\"word`],
  ["PHP", String.raw`p\u00e9\/<\"word`],
  ["Go", String.raw`pé/\u003c\"word`],
  [".NET", String.raw`p\u00E9/\u003C\u0022word`],
  ["JSON in JSON", String.raw`pé/<\\\"word`],
  ["a URL", "p%C3%A9%2F%3C%22word"],
  ["hexadecimal", "70c3a92f3c22776f7264"],
])("finds the text as %s spells it", (_who, spelling) => {
  expect(new Leak('pé/<"word').redact(`a ${spelling} b`)).toBe("a [redacted] b");
});

test("finds the text inside Base64", () => {
  expect(new Leak("hunter22").redact(`Basic ${btoa("admin:hunter22")}`)).toBe("Basic YWRtaW46[redacted]I=");
});

test("finds the start of the text where an excerpt cut it, and nowhere else", () => {
  const leak = new Leak("sk-live-0123456789");
  expect(leak.redact("key sk-live-012… sk-live-012 sk-l…")).toBe("key [redacted]… sk-live-012 sk-l…");
});

test("gives the same text however it is cut into pieces", () => {
  const parts = fc.array(fc.constantFrom("secret", "sec", "ret", "s", "ecret", " ", ""));
  const redactsAsWhole = (pieces: string[]) => {
    expect(new Leak("secret").redactPieces(pieces).join("")).toBe(pieces.join("").replaceAll("secret", "[redacted]"));
  };
  fc.assert(fc.property(parts, redactsAsWhole), { seed: 1, numRuns: 500 });
});
