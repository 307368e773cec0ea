import type { ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { Badge } from "../ui/badge";
import { Untrusted } from "../ui/text";

export function LabelLink({ name, value }: { name: string; value: string }): ReactNode {
  return (
    <Link
      href={`/runs?${new URLSearchParams({ label: `${name}=${value}` })}`}
      title={`Runs labelled ${name}: ${value}`}
      className="relative flex min-w-0 rounded"
    >
      <Badge className="hover:text-ink">
        <span className="truncate">
          <Untrusted text={`${name}: ${value}`} />
        </span>
      </Badge>
    </Link>
  );
}
