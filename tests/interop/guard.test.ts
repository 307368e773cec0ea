import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { readExample, useDesk } from "./desk";

const desk = useDesk();
beforeAll(async () => void (await desk.apply(...(await readExample("gate.yaml")))));

describe.each(["langgraph_agent", "langgraph_team", "crewai_crew", "crewai_hierarchy", "autogen_chat"])(
  "%s",
  (name) => {
    /** Asks for 5000, and sees the example through to its end once a person has decided. */
    async function settle(decide: (order: string) => object) {
      const order = desk.unique("10");
      const example = await desk.launch(name, "support-desk", [`Refund 5000 on order ${order}.`]);
      onTestFinished(example.stop);

      const item = await example.before(desk.askedAbout(order));
      expect(item).toMatchObject({ kind: "approval", call: { tool: "refund", args: { order, amount: 5000 } } });
      expect(await example.ledger()).toEqual([]);
      expect((await desk.decide(item, decide(order))).status).toBe(200);

      expect(await example.exited, example.output.stderr).toBe(0);
      await desk.reaches(item.runId, "succeeded");
      expect(await desk.logged(item.runId, "call.proposed")).toHaveLength(1);
      expect(await example.strays()).toEqual([]);
      return { order, ledger: await example.ledger(), answer: example.output.stdout.split("Dear customer:").at(-1) };
    }

    test("a refund of 5000 edited to 800 runs once, with 800", async () => {
      const { order, ledger, answer } = await settle((order) => ({
        decision: "approve",
        args: { order, amount: 800 },
      }));
      expect(ledger).toEqual([{ order, amount: 800 }]);
      expect(answer).toContain(`Refunded 800 on order ${order}.`);
    });

    test("a rejected refund does not run, and the agent is told why", async () => {
      const { ledger, answer } = await settle(() => ({ decision: "reject", comment: "Outside the returns window" }));
      expect(ledger).toEqual([]);
      expect(answer).toContain("Outside the returns window");
    });
  },
);
