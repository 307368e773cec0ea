import { useQuery } from "@tanstack/react-query";
import type { Escalation } from "@/server/contract/escalations";
import { api } from "../data/trpc";
import { type Edits, foldEdits } from "./fold-edits";

/** Undefined until the call's events have been read, which only an edited item needs. */
export function useEdits(item: Escalation): Edits | undefined {
  const { id, runId, delegationId, call, revision } = item;
  const { data } = useQuery({
    queryKey: ["edits", id, revision],
    queryFn: () => api.runs.events.query({ id: runId, delegationId: delegationId ?? undefined, callId: call?.id }),
    enabled: revision > 0,
  });
  return revision > 0 ? data && foldEdits(item, data.items) : foldEdits(item, []);
}
