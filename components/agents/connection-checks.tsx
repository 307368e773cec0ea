import { CircleCheck, CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { ConnectionReport } from "@/server/contract/connections";

const ICONS = {
  passed: <CircleCheck role="img" aria-label="Passed" className="mt-0.5 text-good" />,
  warning: <TriangleAlert role="img" aria-label="Warning" className="mt-0.5 text-warn" />,
  failed: <CircleX role="img" aria-label="Failed" className="mt-0.5 text-bad" />,
};

export function ConnectionChecks({ checks }: Pick<ConnectionReport, "checks">): ReactNode {
  return (
    <ul aria-label="Connection checks" aria-live="polite" className="divide-y rounded-lg border">
      {checks.map(({ name, status, message }) => (
        <li key={name} className="flex gap-2.5 px-3 py-2">
          {ICONS[status]}
          <span className="w-20 shrink-0 font-medium">{name}</span>
          <span className={`wrap-anywhere ${status === "failed" ? "text-bad" : "text-muted"}`}>{message}</span>
        </li>
      ))}
    </ul>
  );
}
