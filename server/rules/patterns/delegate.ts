import type { RequestFor } from "@/server/contract/run-request";
import { endWith, type Planner, single } from "./plan";

export const delegate: Planner<RequestFor<"delegate">> = {
  next({ task, agent, capability }, { stages }) {
    const step = stages[0]?.[0];
    return step ? endWith(step) : single("task", { task, agent, capability, delivered: true });
  },
  result: () => null,
};
