import fc from "fast-check";
import { expect, test } from "vitest";
import { CountedRegex } from "./regex";
import { Allowance } from "./steps";

const within = (regex, text) => new Allowance().run(() => new CountedRegex(regex).test(text));

test.each([
  [/^([a-zA-Z0-9]+\s?)+$/u, "Please refund the customer for the parcel that came damaged."],
  [/^(a|aa)+$/u, `${"a".repeat(15_000)}!`],
  [/(a*)*b/u, "a".repeat(15_000)],
  [/\s+$/u, `${" ".repeat(60_000)}!`],
  [/^(\w+\.?)+@example\.com$/u, "a".repeat(15_000)],
])("%s, on which backtracking explodes, is answered", (regex, text) => {
  expect(within(regex, text)).toBe(false);
});

test.each([
  [/^(a+)+\1b$/u, "a".repeat(50)],
  [/(?=.*x)/u, "a".repeat(100_000)],
  [/((a{1000}b){1000}c){1000}/u, "a"],
  [/(a)\1/iu, "aA"],
])("%s is given up", (regex, text) => {
  expect(within(regex, text)).toBeUndefined();
});

test("a group may have flags of its own", () => {
  const regex = { source: "^a(?i:a(?-i:a))a$", flags: "u" };
  expect(["aaaa", "aAaa", "Aaaa", "aaAa", "aaaA"].map((text) => within(regex, text))).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
});

test("it agrees with JavaScript's own engine", () => {
  const atom = fc.constantFrom("a", "b", "[😀]", "\\u{1F600}", ".", "[^a]", "\\s", "\\w", "\\p{Lu}", "\\1", "\\2");
  const times = fc.constantFrom("", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,2}?", "{2,}");
  const { pattern } = fc.letrec((tie) => ({
    term: fc.oneof(
      { maxDepth: 2 },
      fc.tuple(atom, times).map((parts) => parts.join("")),
      fc.constantFrom("^", "$", "\\b"),
      fc
        .tuple(fc.constantFrom("(", "(", "(?:"), tie("pattern"), times)
        .map(([open, body, count]) => `${open}${body})${count}`),
      fc.tuple(fc.constantFrom("(?=", "(?!", "(?<=", "(?<!"), tie("pattern")).map(([open, body]) => `${open}${body})`),
    ),
    pattern: fc
      .array(fc.array(tie("term"), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 2 })
      .map((options) => options.map((terms) => terms.join("")).join("|")),
  }));
  const texts = fc.array(fc.string({ unit: fc.constantFrom("a", "a", "b", "A", " ", "\n", "😀"), maxLength: 6 }), {
    minLength: 10,
  });
  const property = fc.property(
    pattern,
    fc.boolean(),
    fc.constantFrom("u", "", "mu"),
    texts,
    (body, isWhole, flags, samples) => {
      // The two empty groups make every back-reference valid. V8 would also start a search inside a surrogate pair.
      const source = isWhole ? `^(?:${body})$()()` : `(?:${body})()()`;
      const counted = new CountedRegex(new RegExp(source, flags));
      const native = new RegExp(`[^]*?${source}`, `${flags}y`);
      for (const text of samples) {
        native.lastIndex = 0;
        expect(counted.test(text), `${counted} on ${JSON.stringify(text)}`).toBe(native.test(text));
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});
