import { type ReactNode, useState } from "react";
import type { RunEvent } from "@/server/contract/events";
import { Button } from "../ui/button";
import { Disclosure } from "../ui/disclosure";
import { formatDuration, formatExactTime, plural } from "../ui/format";
import { LongText } from "../ui/long-text";

const PAGE = 200;

export function EventLog({ events }: { events: RunEvent[] }): ReactNode {
  const [shown, setShown] = useState(PAGE);
  const start = Date.parse(events[0]?.at ?? "");
  return (
    <Disclosure summary={`Event log (${plural(events.length, "event")})`}>
      <ol aria-label="Events" className="divide-y rounded-lg border">
        {events.slice(0, shown).map(({ seq, type, at, data }) => (
          <li key={seq} className="px-2 py-1">
            <Disclosure
              summary={
                <span className="flex flex-1 gap-3 font-mono text-xs">
                  <span className="min-w-6 text-right text-faint">{seq}</span>
                  <span className="mr-auto text-ink">{type}</span>
                  <time dateTime={at} title={formatExactTime(at)}>
                    +{formatDuration(Date.parse(at) - start)}
                  </time>
                </span>
              }
            >
              <LongText text={JSON.stringify(data, null, 2)} code />
            </Disclosure>
          </li>
        ))}
      </ol>
      {events.length > shown && (
        <Button size="sm" className="mt-2" onClick={() => setShown(shown + PAGE)}>
          Show more
        </Button>
      )}
    </Disclosure>
  );
}
