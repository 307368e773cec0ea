import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { toast } from "sonner";
import type { Progress, Step } from "@/server/contract/steps";
import { messageOf } from "../data/errors";
import { api } from "../data/trpc";
import { setUrlState, useUrlState } from "../data/url-state";
import { selectDelegation } from "../run/delegation-link";

const ACTIVE_POLL_MS = 1000;

export type Stage = Progress["stages"][number];
export type Cell = { stage: Stage; position: number };

function addressOf({ stage, position }: Cell): string {
  return `${stage.stage}.${position}`;
}

async function readCell(id: string, { stage, position }: Cell): Promise<Step | null> {
  return (await api.runs.steps.query({ id, stage: stage.stage, position, limit: 1 })).items[0] ?? null;
}

/** Read again when the cell's status changes, and not with every change to the run. */
export function useCellStep(runId: string, cell: Cell): UseQueryResult<Step | null> {
  const letter = cell.stage.statuses[cell.position];
  return useQuery({
    queryKey: ["cell", runId, addressOf(cell), letter],
    queryFn: () => readCell(runId, cell),
    placeholderData: (step) => (step?.stage === cell.stage.stage && step.position === cell.position ? step : undefined),
    refetchInterval: letter === "a" && ACTIVE_POLL_MS,
    gcTime: 0,
  });
}

export function useOpenCell(stages: Stage[]): Cell | null {
  const [, stageNumber, place] = /^(\d+)\.(\d+)$/.exec(useUrlState("step")[0] ?? "") ?? [];
  const stage = stages[Number(stageNumber)];
  return stage && Number(place) < stage.statuses.length ? { stage, position: Number(place) } : null;
}

export async function openCell(runId: string, cell: Cell): Promise<void> {
  setUrlState({ step: addressOf(cell) });
  try {
    const step = await readCell(runId, cell);
    const stillOpen = new URLSearchParams(window.location.search).get("step") === addressOf(cell);
    if (stillOpen && step?.delegationId) selectDelegation(step.delegationId);
  } catch (error) {
    toast.error(messageOf(error));
  }
}
