import { sendMessage } from "@/server/connectors/notifiers/send-message";
import type { Receipt } from "@/server/connectors/notifiers/types";
import type { Attempt } from "@/server/contract/deliveries";
import { log } from "@/server/log";
import { retryDelayMs } from "@/server/rules/notifications/back-off";
import { type Message, messageAbout } from "@/server/rules/notifications/message";
import { announce } from "@/server/store/notices";
import { type Claim, type Settlement, settleDelivery } from "@/server/store/outbox";
import { readEscalation } from "@/server/store/read-escalations";
import { notifySettings, type Receiver, receiverNamed } from "./receivers";

export async function attemptTo(
  { connector, secrets }: Receiver,
  id: string,
  message: Message,
  stop?: AbortSignal,
): Promise<{ attempt: Attempt; receipt: Receipt }> {
  const at = new Date().toISOString();
  const began = performance.now();
  const receipt = await sendMessage(connector, { id, message, secrets }, stop);
  return {
    receipt,
    attempt: { at, ms: Math.round(performance.now() - began), ok: receipt.ok, message: receipt.message },
  };
}

async function tryOnce(claim: Claim, stop: AbortSignal): Promise<Settlement> {
  const [item, receiver] = await Promise.all([readEscalation(claim.escalationId), receiverNamed(claim.notifier)]);
  if (item.status !== "open")
    return { status: "skipped", note: `The item was closed (${item.status}) before this could be delivered.` };
  if (!receiver) return { status: "skipped", note: "The notifier was removed before this could be delivered." };
  if (!receiver.enabled)
    return { status: "skipped", note: "The notifier was turned off before this could be delivered." };

  const message = messageAbout(item, claim.type, claim.createdAt.toISOString(), notifySettings().publicUrl);
  const { attempt, receipt } = await attemptTo(receiver, claim.id, message, stop);
  if (receipt.ok) return { status: "delivered", attempt };
  // A shutdown is not the receiver's fault, so the next start tries at once.
  if (stop.aborted) return { status: "retrying", attempt, retryInMs: 0 };
  const retryInMs = receipt.final ? null : retryDelayMs(claim.failures + 1, receipt.retryAfterMs);
  const about = { deliveryId: claim.id, notifier: claim.notifier, cause: receipt.message };
  log.warn(about, retryInMs === null ? "gave up on a notification" : "a notification failed, and will be retried");
  return retryInMs === null ? { status: "failed", attempt } : { status: "retrying", attempt, retryInMs };
}

export async function deliver(claim: Claim, stop: AbortSignal): Promise<void> {
  await settleDelivery(claim, await tryOnce(claim, stop));
  announce(["deliveries"]);
}
