import type { ReactNode } from "react";
import type { RunEvent } from "@/server/contract/events";
import type { Run } from "@/server/contract/runs";
import { CopyButton } from "../ui/copy";
import { REASON_WORDS } from "../ui/reasons";
import { Notice } from "../ui/states";
import { Prose, Untrusted } from "../ui/text";

export function RunEnding({ run, events }: { run: Run; events: RunEvent[] }): ReactNode {
  if (run.status === "cancelled") {
    const cancel = events
      .filter((event) => event.type === "run.signalled")
      .find(({ data }) => data.signal === "cancel")?.data;
    return (
      <Notice title={<Untrusted text={cancel ? `Cancelled by ${cancel.by.name}` : "Cancelled"} />}>
        {cancel?.message && <Prose text={cancel.message} />}
      </Notice>
    );
  }
  if (run.failure) {
    return (
      <Notice tone="bad" title={`Failed: ${REASON_WORDS[run.failure.reason].toLowerCase()}`}>
        <Prose text={run.failure.message} />
      </Notice>
    );
  }
  if (run.output === null) return null;
  return (
    <section aria-label="Output" className="rounded-lg border border-good/40">
      <div className="flex items-center justify-between rounded-t-lg bg-good-soft py-1 pr-1 pl-3">
        <h2 className="font-medium text-good">Output</h2>
        <CopyButton text={run.output} label="Copy output" />
      </div>
      <Prose text={run.output.trim() || "The agent ended without any text."} className="p-3 text-base" />
    </section>
  );
}
