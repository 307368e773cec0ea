import type { ReactNode } from "react";
import type { ProviderOutage } from "@/server/contract/dashboard";
import { plural } from "../ui/format";
import { LongText } from "../ui/long-text";
import { Notice } from "../ui/states";
import { Untrusted } from "../ui/text";
import { RelativeTime, useNow } from "../ui/time";

function Outage({ provider, model, cause, since, retryAt, waiting }: ProviderOutage): ReactNode {
  const isDue = Date.parse(retryAt) <= useNow(1000) + 2000;
  return (
    <Notice tone="warn" title={<Untrusted text={`${model ? `${model} at ` : ""}${provider} is not answering`} />}>
      <p className="tabular-nums">
        {plural(waiting, "task waits", "tasks wait")}, and will carry on when it does. It began{" "}
        <RelativeTime at={since} />. The next try is {isDue ? "due now" : <RelativeTime at={retryAt} />}.
      </p>
      <div className="text-muted">
        <LongText text={cause} chars={240} />
      </div>
    </Notice>
  );
}

export function Outages({ outages }: { outages: ProviderOutage[] }): ReactNode {
  if (outages.length === 0) return null;
  return (
    <section aria-label="Outages" className="flex flex-col gap-2">
      {outages.map((outage) => (
        <Outage key={`${outage.provider} ${outage.model} ${outage.since}`} {...outage} />
      ))}
    </section>
  );
}
