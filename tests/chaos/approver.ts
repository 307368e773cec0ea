import { setTimeout as sleep } from "node:timers/promises";
import type { Decision, Escalation } from "@/server/contract/escalations";
import type { Client } from "./client";
import type { Entry } from "./far-side";
import { type Dice, EDITED_TO, type Payment, type PlannedRun } from "./plan";

const LOOK_EVERY_MS = 250;
/** A look that went to a frozen replica must not keep the approver from the other. */
const LOOK_PATIENCE_MS = 3000;
const NEEDLESS_RETRIES = 0.2;

/** Leave to send a payment once. It is written down before the decision is sent. */
export type Consent = Payment & { type: "approval" | "retry"; at: number };

/** The person at the inbox, who decides each item once and keeps a record of their own. */
export class Approver {
  readonly consents: Consent[] = [];
  readonly decided = new Map<string, string>();

  constructor(
    private readonly client: Client,
    private readonly runs: PlannedRun[],
    private readonly ledger: Entry[],
    private readonly dice: Dice,
  ) {}

  async work(stop: AbortSignal, fail: (error: unknown) => void) {
    while (!stop.aborted) {
      await Promise.race([this.look(fail).catch(fail), sleep(LOOK_PATIENCE_MS)]);
      await sleep(LOOK_EVERY_MS);
    }
  }

  private async look(fail: (error: unknown) => void) {
    const { items } = await this.client("/escalations?status=open&limit=30");
    for (const item of items as Escalation[]) {
      if (this.decided.has(item.id)) continue;
      this.answer(item).catch(fail);
    }
  }

  private async answer(item: Escalation) {
    const before = this.consents.length;
    const decision = this.decide(item);
    const consent = this.consents[before];
    this.decided.set(item.id, `${item.kind}: ${decision.args ? "edit" : decision.decision}`);
    const reply = await this.client(`/escalations/${item.id}/decision`, decision);
    if (reply.code !== "CONFLICT" || (await this.client(`/escalations/${item.id}`)).status !== "void") return;
    // A late answer closed the item first, so this decision allows nothing.
    this.decided.set(item.id, `${item.kind}: closed by itself`);
    if (consent) this.consents.splice(this.consents.indexOf(consent), 1);
  }

  private decide({ kind, call }: Escalation): Decision {
    if (!call) return { decision: kind === "stuck" ? "retry" : "approve" };
    const payment = call.args as Payment;
    if (kind === "unknown_outcome") return this.settle(payment);
    const verdict = this.runs.find(({ name }) => name === payment.ref.split(".")[0])?.verdict;
    if (verdict !== "approve" && verdict !== "edit") return { decision: "reject" };
    const args = verdict === "edit" ? { ...payment, amount: EDITED_TO } : undefined;
    this.consents.push({ ...(args ?? payment), type: "approval", at: performance.now() });
    return { decision: "approve", args };
  }

  /** Asks the tool whether it happened, as a person would, and now and then has it sent again all the same. */
  private settle(payment: Payment): Decision {
    const { ref } = payment;
    const arrivals = this.ledger.filter((entry) => entry.ref === ref).length;
    const happened = arrivals > 0 && !ref.endsWith("full");
    if (happened && this.dice(`retry ${ref} ${arrivals}`) >= NEEDLESS_RETRIES) return { decision: "approve" };
    this.consents.push({ ...payment, type: "retry", at: performance.now() });
    return { decision: "retry" };
  }
}
