import type { Message } from "@/server/rules/notifications/message";
import type { SecretValues } from "../secret-values";

/** `id` is the same on every attempt, so that a receiver can drop a repeat. */
export type Sending = { id: string; message: Message; secrets: SecretValues; signal: AbortSignal };

/** `message` is free of secrets. With `final`, the receiver has said that trying again is pointless. */
export type Receipt = { ok: boolean; message: string; final?: boolean; retryAfterMs?: number };
