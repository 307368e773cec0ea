import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { Escalation } from "@/server/contract/escalations";
import { LIMITS } from "@/server/contract/limits";
import { excerpt } from "@/server/contract/values";
import { refresh } from "../data/live";
import { useShortcuts } from "../data/shortcuts";
import { api, trpc } from "../data/trpc";
import { Button } from "../ui/button";
import { Confirm } from "../ui/confirm";
import { Dialog } from "../ui/dialog";
import { plural } from "../ui/format";
import { Untrusted } from "../ui/text";
import { subjectOf } from "./subject";

type Line = { item: Escalation; note?: string };

function Lines({ lines }: { lines: Line[] }): ReactNode {
  return (
    <ul className="wrap-anywhere divide-y rounded-md border">
      {lines.map(({ item, note }) => (
        <li key={item.id} className="px-3 py-1.5">
          <span className="mr-1 font-medium font-mono text-xs">{subjectOf(item)}</span>{" "}
          <Untrusted text={excerpt(item.task, 80)} />
          {note && (
            <p className="text-muted text-xs">
              <Untrusted text={note} />
            </p>
          )}
        </li>
      ))}
    </ul>
  );
}

type BulkRejectProps = { picked: Escalation[]; onDone: (ids: string[]) => void };

/** Stands outside the list, so that its report outlasts the last item. */
export function BulkReject({ picked, onDone }: BulkRejectProps): ReactNode {
  // What was asked about is what is rejected, whatever happens to the list meanwhile.
  const [asking, setAsking] = useState<Escalation[]>();
  const [report, setReport] = useState<{ rejected: number; skipped: Line[] }>();
  const ask = (): void => setAsking(picked);
  useShortcuts({ R: ask }, picked.length > 0);

  async function reject(items: Escalation[], comment: string): Promise<void> {
    const notes = new Map<string, string>();
    const all = items.map(({ id }) => id);
    for (let start = 0; start < all.length; start += LIMITS.pageSize) {
      const ids = all.slice(start, start + LIMITS.pageSize);
      const { skipped } = await api.escalations.rejectMany.mutate({ ids, comment });
      for (const { id, message } of skipped) notes.set(id, message);
    }
    await refresh(trpc.escalations.pathKey());
    onDone(all);
    const rejected = items.length - notes.size;
    const skipped = items.filter(({ id }) => notes.has(id)).map((item) => ({ item, note: notes.get(item.id) }));
    if (skipped.length > 0) setReport({ rejected, skipped });
    else toast(`Rejected ${plural(rejected, "item")}`);
  }

  return (
    <>
      {picked.length > 0 && (
        <Button variant="danger" aria-keyshortcuts="Shift+R" onClick={ask}>
          Reject {plural(picked.length, "item")}
        </Button>
      )}
      {asking && (
        <Confirm
          title={`Reject ${plural(asking.length, "item")}?`}
          description="Held calls are refused, and their agents are told your reason. Work that waits for a review, a dispatch or help fails. A call whose outcome is unknown is taken as not done. This cannot be undone."
          action="Reject them"
          askReason
          onConfirm={(reason) => reject(asking, reason)}
          onClose={() => setAsking(undefined)}
        >
          <Lines lines={asking.slice(0, 5).map((item) => ({ item }))} />
          {asking.length > 5 && <p className="-mt-2 text-muted">And {asking.length - 5} more.</p>}
        </Confirm>
      )}
      {report && (
        <Dialog
          open
          title={`${report.rejected} rejected, ${report.skipped.length} skipped`}
          description="These were left as they are."
          onClose={() => setReport(undefined)}
          footer={<Button onClick={() => setReport(undefined)}>Done</Button>}
        >
          <Lines lines={report.skipped} />
        </Dialog>
      )}
    </>
  );
}
