import fc from "fast-check";
import { expect, test } from "vitest";
import { Ledger } from "./ledger";

test("what is used is the sum of the scope's uses inside the window", () => {
  const use = fc.record({ gap: fc.nat(700), cents: fc.nat(100_000), scope: fc.constantFrom("a", "b") });
  const property = fc.property(fc.array(use, { maxLength: 60, size: "max" }), (uses) => {
    const [ledger, limit, taken] = [new Ledger(), { per: "agent", windowSeconds: 2 }, []];
    let at = 0;
    for (const { gap, cents, scope } of uses) {
      at += gap;
      const inside = taken.filter((each) => each.scope === scope && each.at > at - 2000);
      const claim = { limit, scope, amount: cents / 100 };
      expect(ledger.used(claim, at)).toBe(inside.reduce((sum, each) => sum + each.cents, 0) / 100);
      ledger.take(claim, at);
      taken.push({ at, cents, scope });
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
