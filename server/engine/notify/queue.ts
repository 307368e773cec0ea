import type { EscalationKind } from "@/server/contract/escalations";
import { insertDelivery } from "@/server/store/outbox";
import type { RunChange } from "@/server/store/run-change";
import { notifiersFor } from "./receivers";

/** The deliveries commit with the item. The registry is cached, so with no notifier this makes no query. */
export async function queueDeliveries(
  change: RunChange,
  type: "opened" | "reminder",
  item: { id: string; kind: EscalationKind },
): Promise<void> {
  const notifiers = notifiersFor(item.kind, await change.currentRegistry());
  if (notifiers.length === 0) return;
  await Promise.all(notifiers.map((notifier) => insertDelivery(change.tx, { notifier, type, escalationId: item.id })));
  change.notify({ type: "changed", topics: ["deliveries"] });
}
