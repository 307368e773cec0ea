import { describe, expect, test } from "vitest";
import type { Escalation } from "@/server/contract/escalations";
import { DRIVERS } from "../support/drivers";
import { QUICK_SWEEP } from "../support/server";
import { latch, REFUND_SCHEMA, useStage } from "../support/stage";

const stage = useStage(QUICK_SWEEP);

type Scene = {
  id: string;
  tool: string;
  item(): Promise<Escalation>;
  decide(decision: object): Promise<void>;
  answer(): void;
};

type Case = {
  /** The amounts that the agent proposes, one after another. Up to 1000, policy approves. */
  amounts: unknown[];
  tool?: object;
  rules?: object[];
  limit?: object;
  /** The tool's HTTP status at each request, and then 200. */
  answers?: number[];
  /** The tool answers only when the case says so. */
  slow?: true;
  /** A saga's step is one call, which cannot repeat itself and whose arguments are checked at launch. */
  agentsOnly?: true;
  act?(scene: Scene): Promise<void>;
  /** How each call ends, what reaches the tool, and each item that a person saw. */
  ends: string[];
  sent: number[];
  items?: string[];
};

const pay = (amount: unknown) => ({ order: "1042", amount });
const deciding =
  (decision: string, more: object = {}) =>
  ({ decide }: Scene) =>
    decide({ decision, ...more });

async function cancelInFlight({ id, tool, answer }: Scene) {
  await stage.until(() => stage.sent(tool)).toHaveLength(1);
  await stage.signal(id, { type: "cancel" });
  answer();
}

const CASES: Record<string, Case> = {
  "an approved call runs once": { amounts: [10], ends: ["succeeded"], sent: [10] },
  "a blocked call does not run": { amounts: [200_000], ends: ["blocked"], sent: [] },
  "nor does one that policy sends back": { amounts: [666], ends: ["revise"], sent: [] },
  "nor one that does not fit the schema": {
    amounts: [0.5],
    agentsOnly: true,
    tool: { inputSchema: { type: "object", properties: { amount: { type: "integer" } } } },
    ends: ["invalid"],
    sent: [],
  },
  "a tool's refusal is a failure": { amounts: [10], answers: [402], ends: ["failed"], sent: [10] },
  "a held call runs when it is approved": {
    amounts: [5000],
    act: deciding("approve"),
    ends: ["succeeded"],
    sent: [5000],
    items: ["approval approved"],
  },
  "and not when it is rejected": {
    amounts: [5000],
    act: deciding("reject"),
    ends: ["rejected"],
    sent: [],
    items: ["approval rejected"],
  },
  "nor when its deadline passes": {
    amounts: [5000],
    rules: [{ decision: "escalate", expiresInSeconds: 1 }],
    ends: ["expired"],
    sent: [],
    items: ["approval expired"],
  },
  "an edit is what runs": {
    amounts: [5000],
    act: deciding("approve", { args: pay(800) }),
    ends: ["succeeded"],
    sent: [800],
    items: ["approval approved"],
  },
  "a rule that comes while it waits still blocks it": {
    amounts: [5000],
    async act({ tool, item, decide }) {
      await item();
      await stage.policy([{ tool, decision: "block" }]);
      await decide({ decision: "approve" });
    },
    ends: ["blocked"],
    sent: [],
    items: ["approval approved"],
  },
  "so does a quarantine of its tool": {
    amounts: [5000],
    async act({ tool, item, decide }) {
      await item();
      await stage.server.api.post("/holds", { scope: "tool", name: tool });
      await decide({ decision: "approve" });
    },
    ends: ["disabled"],
    sent: [],
    items: ["approval approved"],
  },
  "a limit counts the calls before": {
    amounts: [600, 700],
    limit: { max: 1000, decision: "block" },
    ends: ["succeeded", "blocked"],
    sent: [600],
  },
  "a rule sees the calls before": {
    amounts: [1, 2],
    rules: [{ when: "run.calls.exists(c, c.args.amount == 1 && c.status == 'succeeded')", decision: "block" }],
    ends: ["succeeded", "blocked"],
    sent: [1],
  },
  "an edit that trips a limit is shown, with its deadline, before it can be approved": {
    amounts: [5000],
    limit: { max: 6000, decision: "escalate", expiresInSeconds: 3600 },
    async act({ tool, item, decide }) {
      const edit = { decision: "approve", args: pay(8000) };
      const held = await item();
      expect(await stage.decide(held, edit)).toMatchObject({
        status: 200,
        body: {
          status: "open",
          secondLook: true,
          approvals: [],
          revision: 1,
          reason: expect.stringContaining("above the limit of 6000"),
          expiresAt: expect.any(String),
        },
      });
      expect((await stage.decide(held, edit)).status).toBe(409);
      expect(stage.sent(tool)).toEqual([]);
      await decide({ decision: "approve", revision: 1 });
    },
    ends: ["succeeded"],
    sent: [8000],
    items: ["approval approved"],
  },
  "a write with no answer is not sent again, and a person may say that it happened": {
    amounts: [10],
    answers: [503],
    act: deciding("approve"),
    ends: ["succeeded"],
    sent: [10],
    items: ["unknown_outcome approved"],
  },
  "or that it did not": {
    amounts: [10],
    answers: [503],
    act: deciding("reject"),
    ends: ["rejected"],
    sent: [10],
    items: ["unknown_outcome rejected"],
  },
  "or have it sent again": {
    amounts: [10],
    answers: [503],
    act: deciding("retry"),
    ends: ["succeeded"],
    sent: [10, 10],
    items: ["unknown_outcome retried"],
  },
  "a cancel withdraws a held call": {
    amounts: [5000],
    async act({ id, item }) {
      await item();
      await stage.signal(id, { type: "cancel" });
    },
    ends: ["cancelled"],
    sent: [],
    items: ["approval void"],
  },
  "an answer that comes after a cancel is recorded": {
    amounts: [10],
    slow: true,
    act: cancelInFlight,
    ends: ["succeeded"],
    sent: [10],
  },
  "with none, a person is asked even so": {
    amounts: [10],
    slow: true,
    answers: [503],
    async act(scene) {
      await cancelInFlight(scene);
      await scene.decide({ decision: "approve" });
    },
    ends: ["succeeded"],
    sent: [10],
    items: ["unknown_outcome approved"],
  },
  "the same write again is not sent": {
    amounts: [10, 10],
    agentsOnly: true,
    ends: ["succeeded", "repeated"],
    sent: [10],
  },
  "if the agent insists, a person is shown the earlier call": {
    amounts: [10, 10, 10],
    agentsOnly: true,
    async act({ item, decide }) {
      expect((await item()).call).toMatchObject({
        grantable: false,
        judgement: { repeatOf: { status: "succeeded", result: '{"ok":true}' } },
      });
      await decide({ decision: "approve" });
    },
    ends: ["succeeded", "repeated", "succeeded"],
    sent: [10, 10],
    items: ["approval approved"],
  },
  "a repeatable tool is exempt": {
    amounts: [10, 10],
    tool: { repeatable: true },
    agentsOnly: true,
    ends: ["succeeded", "succeeded"],
    sent: [10, 10],
  },
  "a call that a person rejected is not asked about again": {
    amounts: [5000, 5000],
    agentsOnly: true,
    act: deciding("reject"),
    ends: ["rejected", "repeated"],
    sent: [],
    items: ["approval rejected"],
  },
  "nor is either version of one that a person edited": {
    amounts: [5000, 5000, 800],
    agentsOnly: true,
    act: deciding("approve", { args: pay(800) }),
    ends: ["succeeded", "repeated", "repeated"],
    sent: [800],
    items: ["approval approved"],
  },
};

describe.each(Object.entries(DRIVERS))("%s", (name, driver) => {
  const cases = Object.entries(CASES).filter(([, { agentsOnly }]) => !agentsOnly || name !== "tool step");

  test.each(cases)(
    "%s",
    async (_, { amounts, rules = [], limit, answers = [], slow, act, ends, sent, items = [], ...given }) => {
      const [statuses, answered] = [[...answers], latch()];
      const spec = {
        inputSchema: REFUND_SCHEMA,
        ...(driver.runsOwnTools && { connector: { type: "external" } }),
        ...given.tool,
      };
      const tool = await stage.tool("pay", spec, async () => {
        if (slow) await answered.opened;
        return { status: statuses.shift() };
      });
      const always = [
        { when: "args.amount <= 1000", decision: "approve" },
        { when: "args.amount > 1000", decision: "escalate" },
        { when: "args.amount == 666", decision: "revise" },
        { when: "args.amount > 100000", decision: "block" },
      ];
      const limits = limit ? [{ name: "cap", tool, sum: "args.amount", per: "run", ...limit }] : [];
      await stage.policy(
        [...always, ...rules].map((rule) => ({ tool, ...rule })),
        { limits },
      );

      const id = await driver.start(stage, tool, amounts.map(pay));
      const item = async () => (await stage.openItems(id))[0];
      const decide = async (decision: object) => expect((await stage.decide(await item(), decision)).status).toBe(200);
      await act?.({ id, tool, item, decide, answer: answered.open });

      const calls = () => stage.server.sql(`SELECT id, status FROM call WHERE "runId" = $1 ORDER BY seq`, [id]);
      await stage.until(async () => (await calls()).map(({ status }) => status)).toEqual(ends);
      await stage.until(async () => (await stage.run(id)).completedAt).not.toBeNull();
      expect(stage.sent(tool).map(({ amount }) => amount)).toEqual(sent);
      expect((await calls()).map((call) => call.id)).toEqual(
        expect.arrayContaining(stage.tools.calls(tool).map(({ key }) => key)),
      );
      // A cancel leaves an outside agent's claimed call in doubt until its report comes, which voids the item.
      const seen = (await stage.allItems(id)).map(({ kind, status }: Escalation) => `${kind} ${status}`);
      expect(seen.filter((each: string) => each !== "unknown_outcome void")).toEqual(items);
    },
  );
});
