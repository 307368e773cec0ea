import type { EscalationKind } from "@/server/contract/escalations";
import { insertDeliveries } from "@/server/store/outbox";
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
  await insertDeliveries(change.tx, notifiers, type, item.id);
  for (const notifier of notifiers) change.notify({ type: "deliver", notifier });
  change.notify({ type: "changed", topics: ["deliveries"] });
}
