import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { statusOf } from "../data/errors";
import { ButtonLink } from "../ui/button";
import { EmptyState, ErrorState, SkeletonRows } from "../ui/states";

export function UnloadedRun({ error, onRetry }: { error: unknown; onRetry: () => void }): ReactNode {
  if (!error) return <SkeletonRows />;
  const status = statusOf(error);
  if (status !== 404 && status !== 400) return <ErrorState error={error} onRetry={onRetry} />;
  return (
    <EmptyState
      icon={SearchX}
      title="There is no such run"
      actions={<ButtonLink href="/runs">Go to runs</ButtonLink>}
    />
  );
}
