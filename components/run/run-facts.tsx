import type { ReactNode } from "react";
import type { Run } from "@/server/contract/runs";
import { Badge } from "../ui/badge";
import { Fact, Facts } from "../ui/card";
import { CopyId } from "../ui/copy";
import { formatNumber, formatUsd } from "../ui/format";
import { Untrusted } from "../ui/text";
import { Duration, RelativeTime } from "../ui/time";

export function RunFacts({ run }: { run: Run }): ReactNode {
  const { inputTokens, outputTokens, usd, estimated } = run.usage;
  const labels = Object.entries(run.labels);
  return (
    <Facts>
      <Fact label="Id">
        <CopyId id={run.id} />
      </Fact>
      <Fact label="Started">
        <RelativeTime at={run.createdAt} /> by <Untrusted text={run.createdBy.name} />
      </Fact>
      <Fact label="Duration">
        <Duration from={run.createdAt} to={run.completedAt} />
      </Fact>
      <Fact label="Pattern">{run.pattern}</Fact>
      <Fact label="Priority">{run.priority}</Fact>
      <Fact label="Tokens">
        {formatNumber(inputTokens)} in, {formatNumber(outputTokens)} out
        {estimated && <span className="block text-faint text-xs">Includes estimates</span>}
      </Fact>
      {usd > 0 && <Fact label="Cost">{formatUsd(usd)}</Fact>}
      {labels.length > 0 && (
        <Fact label="Labels">
          <span className="flex flex-wrap gap-1">
            {labels.map(([name, value]) => (
              <Badge key={name} title={`${name}: ${value}`}>
                <span className="truncate">
                  <Untrusted text={`${name}: ${value}`} />
                </span>
              </Badge>
            ))}
          </span>
        </Fact>
      )}
    </Facts>
  );
}
