import type { Channel } from "@/server/contract/events";
import { LIMITS } from "@/server/contract/limits";
import { excerpt, isJsonObject, type Json, type JsonObject } from "@/server/contract/values";
import { ranOutOfRoom } from "@/server/rules/finish-reasons";
import type { TokenCount } from "@/server/rules/prices";
import type { Redactor } from "../../redactor";
import { CallAssembler } from "../call-assembler";
import { cleanOpaque, mergeOpaque } from "../opaque";
import { ReplyText } from "../reply-text";
import { AgentError, type ReplyPart } from "../types";
import { readUsage } from "./usage";

/**
 * The fields of a message in which providers keep the state of a model's reasoning. Sending back every unknown field
 * would not do: some servers refuse a field that they wrote themselves.
 */
const OPAQUE_FIELD = /^reasoning_|thinking|thought|signature|encrypted|^extra_content$|^provider_specific_fields$/;

/** Folds the chunks of one reply into parts. */
export class OpenAiReply {
  private readonly calls = new CallAssembler();
  private readonly text: ReplyText;
  private readonly opaque: JsonObject = {};
  private usage: TokenCount = { inputTokens: 0, outputTokens: 0 };
  private finishReason: string | null = null;
  private opaqueChars = 0;

  constructor(private readonly redactor: Redactor) {
    this.text = new ReplyText(redactor);
  }

  get begun(): boolean {
    return this.text.begun;
  }

  get finished(): boolean {
    return this.finishReason !== null;
  }

  add(chunk: JsonObject): ReplyPart[] {
    const parts: ReplyPart[] = [];
    const choice = Array.isArray(chunk.choices) ? chunk.choices[0] : undefined;
    if (isJsonObject(choice)) {
      if (isJsonObject(choice.delta)) this.addDelta(choice.delta, parts);
      if (choice.finish_reason === "error") throw new AgentError("dropped", "The model stopped with an error.");
      if (choice.finish_reason && typeof choice.finish_reason === "string") this.finishReason = choice.finish_reason;
    }
    const usage = chunk.usage ?? (isJsonObject(choice) ? choice.usage : undefined);
    if (isJsonObject(usage)) this.addUsage(usage, parts);
    return parts;
  }

  *end(): Generator<ReplyPart> {
    yield* this.text.rest();
    const calls = this.calls.finish(ranOutOfRoom(this.finishReason), this.redactor);
    // Providers want their reasoning back only to carry on after a tool call, and some refuse it at other times.
    if (calls.length === 0) delete this.opaque.reasoning_content;
    const finishReason = this.finishReason && excerpt(this.redactor.text(this.finishReason), 100);
    yield { type: "end", finishReason, calls, opaque: cleanOpaque(this.opaque, this.redactor) };
  }

  private addDelta(delta: JsonObject, parts: ReplyPart[]): void {
    // Some servers send the same text under both names.
    this.addText("reasoning", delta.reasoning_content || delta.reasoning, parts);
    this.addText("text", delta.content || delta.refusal, parts);

    if (Array.isArray(delta.tool_calls)) {
      const chars = delta.tool_calls.filter(isJsonObject).reduce((sum, call) => sum + this.calls.add(call), 0);
      parts.push(...this.text.progress(chars));
    }

    for (const [field, value] of Object.entries(delta)) {
      if (!value || !OPAQUE_FIELD.test(field)) continue;
      this.opaqueChars += mergeOpaque(this.opaque, field, value);
    }
    if (this.opaqueChars + this.calls.opaqueChars > LIMITS.bodyBytes) {
      throw new AgentError("garbled", `The reply's provider fields are longer than ${LIMITS.bodyBytes} characters.`);
    }
  }

  private addText(channel: Channel, content: Json | undefined, parts: ReplyPart[]): void {
    if (Array.isArray(content)) {
      for (const block of content.filter(isJsonObject)) {
        this.addText(channel, block.text, parts);
        this.addText("reasoning", block.thinking, parts);
      }
    }
    if (typeof content === "string" && content !== "") parts.push(...this.text.add(channel, content));
  }

  private addUsage(usage: JsonObject, parts: ReplyPart[]): void {
    this.usage = readUsage(usage, this.usage);
    // All zeros come from a server that does not count, and must not pass for a measurement.
    if (this.usage.inputTokens + this.usage.outputTokens > 0) parts.push({ type: "usage", ...this.usage });
  }
}
