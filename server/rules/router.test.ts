import { expect, test } from "vitest";
import { seededRandom } from "@/bench/eval/random";
import { agentSchema } from "@/server/contract/agent";
import type { Need } from "@/server/contract/routing";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { type Contender, route } from "./router";
import { type TrustRecord, withOutcome } from "./trust";

const { trust } = DEFAULT_THRESHOLDS;
const options = { trust, now: 1000, random: seededRandom("router") };
const need: Need = { capability: "refunds", domain: "billing", complexity: "medium", source: "named" };
const connector = { type: "openai", baseUrl: "http://127.0.0.1/v1", model: "unused" };

function contender(name: string, manifest = {}, load = 0): Contender {
  const agent = agentSchema.parse({ kind: "Agent", name, connector, capabilities: [{ name: "refunds" }], ...manifest });
  return { agent, load, records: new Map() };
}

function having(base: Contender, outcomes: string, capability = "refunds", at = 0): Contender {
  let record: TrustRecord | undefined;
  for (const outcome of outcomes)
    record = withOutcome(record, { succeeded: outcome === "+", quality: null }, trust, at);
  return { ...base, records: new Map(record && [[capability, record]]) };
}

function winsOfB(contenders: Contender[], settings = trust) {
  const winners = Array.from({ length: 200 }, () => route(need, contenders, { ...options, trust: settings })?.agent);
  return winners.filter((name) => name === "b").length;
}

const neighbour = contender("neighbour", { capabilities: [{ name: "invoices", domains: ["billing"] }] });
const generalist = contender("any", { capabilities: [], generalist: true });

test("a bare holder comes before the best non-holder", () => {
  const holder = contender("holder", { capabilities: [{ name: "refunds", complexity: "low" }] });
  const routing = route({ ...need, source: "text" }, [neighbour, holder], options)?.routing;
  expect(routing?.candidates.map(({ fit }) => fit)).toEqual([1, 0.8]);
  expect(routing?.runnerUp?.reason).toBe('neighbour does not hold "refunds" (fit 0.8 against 1.0).');
});

test("a named capability with no holder goes to a generalist with a warning, or to nobody", () => {
  const warning = 'No available agent holds "refunds", so it went to the generalist any.';
  expect(route(need, [neighbour, generalist], options)).toMatchObject({ agent: "any", routing: { warning } });
  expect(route(need, [neighbour], options)).toBeNull();
});

test("an inferred capability with no holder goes to the same domain, and below 0.5 to a generalist", () => {
  expect(route({ ...need, source: "text" }, [neighbour, generalist], options)?.agent).toBe("neighbour");
  expect(route({ ...need, source: "text", domain: null }, [neighbour, generalist], options)?.agent).toBe("any");
});

test("load relative to capacity decides between equal records, and between all when trust is off", () => {
  const a = contender("a", { maxConcurrent: 2 }, 1);
  const b = contender("b", { maxConcurrent: 8 }, 2);
  expect(winsOfB([having(a, "++-"), having(b, "++-", "refunds", 900)])).toBe(200);
  expect(winsOfB([having(a, "+++++"), having(b, "-----")], { ...trust, enabled: false })).toBe(200);
});

test.each(["refunds", "invoices"])("a much better record in %s wins nearly always", (capability) => {
  const [a, b] = [having(contender("a"), "------", capability), having(contender("b"), "++++++", capability)];
  expect(winsOfB([a, b])).toBeGreaterThan(194);
});

test("a newcomer gets some turns beside a fair record", () => {
  const wins = winsOfB([having(contender("a"), "++-".repeat(10)), contender("b")]);
  expect(wins).toBeGreaterThan(10);
  expect(wins).toBeLessThan(90);
});

test("keeps five candidates", () => {
  const many = [..."abcdefg"].map((name) => contender(name));
  expect(route(need, many, options)?.routing.candidates).toHaveLength(5);
});
