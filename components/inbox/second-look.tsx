import type { ReactNode } from "react";
import type { Escalation } from "@/server/contract/escalations";
import { concernsOf } from "@/server/contract/item-state";
import { formatExactTime } from "../ui/format";
import { Notice } from "../ui/states";
import { Untrusted } from "../ui/text";
import { Countdown } from "./countdown";
import { useEdits } from "./use-edits";

/** What an edit has newly tripped. `children` end it. */
export function SecondLook({ item, children }: { item: Escalation; children?: ReactNode }): ReactNode {
  const heldFor = useEdits(item)?.heldFor;
  const known = heldFor ? concernsOf(heldFor) : [];
  const concerns = item.call?.judgement ? concernsOf(item.call.judgement) : [];
  const fresh = concerns.filter((concern) => !known.includes(concern));
  const isNew = heldFor && fresh.length > 0;
  return (
    <section aria-label="Second look" aria-live="polite">
      <Notice tone="warn" title="Not approved: the edit needs a second look">
        <p>The edit is saved, and nothing has run. {isNew ? "New with this edit:" : "It trips:"}</p>
        <ul className="my-1 list-disc pl-4 font-medium">
          {(isNew ? fresh : concerns).map((concern) => (
            <li key={concern}>
              <Untrusted text={concern} />
            </li>
          ))}
        </ul>
        <div className="flex flex-wrap items-center justify-between gap-2">
          {item.expiresAt ? (
            <p>
              It is denied in <Countdown to={item.expiresAt} />, at {formatExactTime(item.expiresAt)}.
            </p>
          ) : (
            <p>It has no deadline.</p>
          )}
          {children}
        </div>
      </Notice>
    </section>
  );
}
