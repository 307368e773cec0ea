import type { Pattern, RequestFor, RunRequest } from "@/server/contract/run-request";
import type { JsonObject } from "@/server/contract/values";
import { broadcast } from "./broadcast";
import { debate } from "./debate";
import { delegate } from "./delegate";
import { mapReduce } from "./map-reduce";
import { pipeline } from "./pipeline";
import type { Plan, Planner, RunState } from "./plan";
import { saga } from "./saga";
import { TemplateError } from "./template";
import { voting } from "./voting";

const PLANNERS: { [Name in Pattern]: Planner<RequestFor<Name>> } = {
  delegate,
  broadcast,
  debate,
  pipeline,
  map_reduce: mapReduce,
  voting,
  saga,
};

function plannerOf({ pattern }: RunRequest): Planner<RunRequest> {
  return PLANNERS[pattern] as Planner<RunRequest>;
}

export function nextPlan(request: RunRequest, state: RunState): Plan {
  // Only a saga has anything left to do once it is cancelled.
  if (state.cancelling && request.pattern !== "saga") return { type: "cancel", output: null };
  try {
    return plannerOf(request).next(request, state);
  } catch (error) {
    if (error instanceof TemplateError)
      return { type: "fail", failure: { reason: "template_error", message: error.message } };
    throw error;
  }
}

export function resultOf(request: RunRequest, state: RunState): JsonObject | null {
  return plannerOf(request).result(request, state);
}
