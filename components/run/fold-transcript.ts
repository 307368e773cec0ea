import type { CallStatus } from "@/server/contract/calls";
import type { Channel, EventData, RunEvent, TextPiece } from "@/server/contract/events";
import type { Judgement } from "@/server/contract/policy";
import type { JsonObject } from "@/server/contract/values";

export type TurnEntry = { kind: "turn"; seq: number; turn: number; open: boolean; interrupted: boolean } & Record<
  Channel,
  string
>;

/** What happened to a call after it was proposed, in order. */
export type CallStep = { seq: number; at: string } & (
  | { kind: "verdict"; judgement: Judgement; args: JsonObject }
  | { kind: "decision"; decision: EventData["escalation.decided"] }
  | { kind: "sent"; args: JsonObject; attempt: number }
  | { kind: "result"; text: string }
  | { kind: "trouble"; label: string; text: string }
);

export type CallEntry = {
  kind: "call";
  seq: number;
  tool: string;
  proposed: JsonObject | null;
  rawArgs?: string;
  /** The proposal, or a person's edit of it. */
  args: JsonObject;
  status: CallStatus;
  steps: CallStep[];
  openItemId: string | null;
};

export type NoteEntry = { kind: "note"; seq: number; text: string };
export type Entry = TurnEntry | CallEntry | NoteEntry;

/** Adds what a piece holds past the end of the text. A piece that lies beyond a gap adds nothing yet. */
export function extend(text: string, piece: TextPiece): string {
  return piece.offset > text.length ? text : text + piece.text.slice(text.length - piece.offset);
}

function applyToCall(call: CallEntry, event: RunEvent): void {
  const place = { seq: event.seq, at: event.at };
  function trouble(status: CallStatus, label: string, text: string): void {
    call.status = status;
    call.steps.push({ ...place, kind: "trouble", label, text });
  }
  switch (event.type) {
    case "call.judged": {
      const { verdict, match } = event.data;
      const before = call.steps.findLast((step) => step.kind === "verdict")?.judgement;
      // A call is judged again just before it runs, which is news only if another rule answers.
      if (before?.verdict !== verdict || before.match?.rule !== match?.rule) {
        call.steps.push({ ...place, kind: "verdict", judgement: event.data, args: call.args });
      }
      if (verdict === "approve") call.status = "approved";
      break;
    }
    case "call.deferred":
      call.status = "deferred";
      break;
    case "escalation.opened":
      call.openItemId = event.data.escalationId;
      if (event.data.kind === "approval") call.status = "held";
      break;
    case "escalation.decided":
      call.openItemId = null;
      call.args = event.data.args ?? call.args;
      call.status = event.data.decision === "reject" ? "rejected" : "approved";
      call.steps.push({ ...place, kind: "decision", decision: event.data });
      break;
    case "call.started":
      call.status = "running";
      call.steps.push({ ...place, kind: "sent", args: event.data.args, attempt: event.data.attempt });
      break;
    case "call.succeeded":
      call.status = "succeeded";
      call.steps.push({ ...place, kind: "result", text: event.data.result });
      break;
    case "call.retried":
      trouble("running", "No answer", event.data.cause);
      break;
    case "call.lost":
      trouble("unknown", "No answer", event.data.cause);
      break;
    case "call.failed":
      trouble("failed", "Error", event.data.error);
      break;
    case "call.refused":
      trouble(event.data.refusal, "Refused", event.data.message);
  }
}

function noteFor(event: RunEvent): string | null {
  if (event.type === "turn.retried") return `Asking the model again: ${event.data.cause}`;
  if (event.type === "turn.interrupted") return `The reply was cut short: ${event.data.cause}`;
  if (event.type === "delegation.recovered") return `Picked up again: ${event.data.cause}`;
  return null;
}

/** One delegation's events, as a reader follows them. An event of an unknown type is passed over. */
export function foldTranscript(events: RunEvent[]): Entry[] {
  const entries: Entry[] = [];
  const turns = new Map<number, TurnEntry>();
  const calls = new Map<string, CallEntry>();

  for (const event of events) {
    const { seq } = event;
    if (event.type === "turn.started") {
      const turn: TurnEntry = {
        kind: "turn",
        seq,
        turn: event.data.turn,
        open: true,
        interrupted: false,
        text: "",
        reasoning: "",
      };
      turns.set(turn.turn, turn);
      entries.push(turn);
    } else if (event.type === "turn.streamed") {
      const turn = turns.get(event.data.turn);
      if (turn) turn[event.data.channel] = extend(turn[event.data.channel], event.data);
    } else if (event.type === "turn.completed" || event.type === "turn.interrupted") {
      Object.assign(turns.get(event.data.turn) ?? {}, { open: false, interrupted: event.type === "turn.interrupted" });
    } else if (event.type === "call.proposed") {
      const { callId, tool, args, rawArgs } = event.data;
      const call: CallEntry = {
        kind: "call",
        seq,
        tool,
        proposed: args,
        rawArgs,
        args: args ?? {},
        status: "proposed",
        steps: [],
        openItemId: null,
      };
      calls.set(callId, call);
      entries.push(call);
    } else if (event.type === "escalation.expired" || event.type === "escalation.voided") {
      for (const call of calls.values()) if (call.openItemId === event.data.escalationId) call.openItemId = null;
    } else if (event.type === "delegation.ended") {
      for (const turn of turns.values()) turn.open = false;
    } else if ("callId" in event.data && event.data.callId) {
      const call = calls.get(event.data.callId);
      if (call) applyToCall(call, event);
    }
    const text = noteFor(event);
    if (text) entries.push({ kind: "note", seq, text });
  }
  return entries;
}

/** A turn with the text that has been previewed but not yet stored. A closed turn shows only the record. */
export function withPreviews(turn: TurnEntry, previews: TextPiece[]): TurnEntry {
  if (!turn.open) return turn;
  const merged = { ...turn };
  for (const piece of previews.filter((preview) => preview.turn === turn.turn).sort((a, b) => a.offset - b.offset)) {
    merged[piece.channel] = extend(merged[piece.channel], piece);
  }
  return merged;
}
