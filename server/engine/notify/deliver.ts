import { sendMessage } from "@/server/connectors/notifiers/send-message";
import type { Receipt } from "@/server/connectors/notifiers/types";
import type { Attempt } from "@/server/contract/deliveries";
import { log } from "@/server/log";
import { retryDelayMs } from "@/server/rules/notifications/back-off";
import { type Message, messageAbout } from "@/server/rules/notifications/message";
import { announce } from "@/server/store/notices";
import { beginAttempt, type Delivery, type Settlement, settleDelivery } from "@/server/store/outbox";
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

async function tryOnce(delivery: Delivery, stop: AbortSignal): Promise<Settlement> {
  const [item, receiver] = await Promise.all([readEscalation(delivery.escalationId), receiverNamed(delivery.notifier)]);
  if (item.status !== "open")
    return { status: "skipped", note: `The item was closed (${item.status}) before this could be delivered.` };
  if (!receiver) return { status: "skipped", note: "The notifier was removed before this could be delivered." };
  if (!receiver.enabled)
    return { status: "skipped", note: "The notifier was turned off before this could be delivered." };

  const message = messageAbout(item, delivery.type, delivery.createdAt.toISOString(), notifySettings().publicUrl);
  const { attempt, receipt } = await attemptTo(receiver, delivery.id, message, stop);
  if (receipt.ok) return { status: "delivered", attempt };
  // A shutdown is not the receiver's fault, so the next start tries at once.
  if (stop.aborted) return { status: "retrying", attempt, retryInMs: 0 };
  const retryInMs = receipt.final ? null : retryDelayMs(delivery.failures + 1, receipt.retryAfterMs);
  const about = { deliveryId: delivery.id, notifier: delivery.notifier, cause: receipt.message };
  log.warn(about, retryInMs === null ? "gave up on a notification" : "a notification failed, and will be retried");
  return retryInMs === null ? { status: "failed", attempt } : { status: "retrying", attempt, retryInMs };
}

export async function deliver(id: string, epoch: number, stop: AbortSignal): Promise<void> {
  const delivery = await beginAttempt(id, epoch);
  announce(["deliveries"]);
  if (!delivery) return;
  await settleDelivery(delivery, await tryOnce(delivery, stop));
  announce(["deliveries"]);
}
