import type { ReactNode } from "react";
import type { Escalation } from "@/server/contract/escalations";
import { Status } from "../ui/status";

export function ItemStatus({ item, plain }: { item: Escalation; plain?: boolean }): ReactNode {
  return item.status === "open" ? (
    <Status of="kind" value={item.carriesOn ? "carries_on" : item.kind} plain={plain} />
  ) : (
    <Status of="escalation" value={item.status} plain={plain} />
  );
}
