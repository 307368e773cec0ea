import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { GateAnswer } from "@/server/contract/gate";
import type { Client } from "./client";
import type { Ledger } from "./ledger";
import type { CrashPoint, Dice, PlannedSession } from "./plan";

const SENT_TWICE = 0.2;
const INSISTS = 3;
const LONGEST_PAUSE_MS = 300;
const CLAIM_AGAIN_MS = 100;

type Surroundings = { client: Client; token: string; ledger: Ledger; dice: Dice };

/**
 * An agent that runs its own tool, through one gate session. It runs the tool whenever a claim is granted and remembers
 * nothing across a crash, so only the gate keeps it from paying twice.
 */
export class OutsideAgent {
  private crashPoint?: CrashPoint;
  private requests = 0;

  constructor(
    private readonly session: string,
    private readonly plan: PlannedSession,
    private readonly surroundings: Surroundings,
  ) {
    this.crashPoint = plan.crashes;
  }

  /** Gives the id of the session's run. */
  async open(): Promise<string> {
    return (await this.ask("first")).runId;
  }

  async work(): Promise<void> {
    const { repeats, closesWith } = this.plan;
    if (repeats === "at once") await Promise.all([this.call("first"), this.call("twin")]);
    else if (repeats === "after the crash") await this.attempt("first").then(() => this.call("again"));
    else await this.call("first");
    for (let time = 1; repeats === "after the result" && time <= INSISTS; time++)
      if ((await this.call(`again ${time}`)) === "ran") break;
    await this.post("/gate/close", { session: this.session, ok: closesWith });
  }

  /** After a crash it starts again from the top, under the same `callId`. */
  private async call(callId: string) {
    const outcome = await this.attempt(callId);
    return outcome === "crashed" ? this.attempt(callId) : outcome;
  }

  private async attempt(callId: string): Promise<"ran" | "not run" | "crashed"> {
    const { client, token, ledger, dice } = this.surroundings;
    let standing = await this.ask(callId);
    const path = `/gate/${standing.id}`;
    if (this.crashesAt("after asking")) return "crashed";
    for (;;) {
      if (standing.decision === "approve" && !standing.result) {
        const claim = await this.post(`${path}/claim`, { claimKey: randomUUID() });
        if (claim.ok) {
          standing = claim.answer;
          break;
        }
        await sleep(CLAIM_AGAIN_MS);
      } else if (standing.decision !== "escalate") return "not run";
      standing = (await client.send(`${path}?waitSeconds=1`, undefined, token)).answer;
    }
    if (this.crashesAt("after claiming")) return "crashed";
    ledger.add("wire", standing.id, standing.args as PlannedSession["payment"]);
    await sleep(dice(`pause ${this.session} ${callId}`) * LONGEST_PAUSE_MS);
    if (this.crashesAt("after running")) return "crashed";
    await this.post(`${path}/result`, { ok: true, output: { receipt: standing.id } });
    return "ran";
  }

  private crashesAt(point: CrashPoint) {
    if (this.crashPoint !== point) return false;
    this.crashPoint = undefined;
    return true;
  }

  private async ask(callId: string): Promise<GateAnswer> {
    const { ok, answer } = await this.post("/gate", {
      session: this.session,
      callId,
      tool: "wire",
      args: this.plan.payment,
    });
    if (!ok) throw new Error(`The gate would not be asked about ${callId} of ${this.session}: ${answer.message}`);
    return answer;
  }

  /** Now and then sends the request twice at once, as a client that retries too early does, and heeds the second. */
  private async post(path: string, body: object) {
    const { client, token, dice } = this.surroundings;
    const copies = dice(`twice ${this.session} ${this.requests++}`) < SENT_TWICE ? 2 : 1;
    const replies = await Promise.all(Array.from({ length: copies }, () => client.send(path, body, token)));
    return replies[copies - 1];
  }
}
