import type { Agent } from "@/server/contract/agent";
import { HAND_OFF, type Tool } from "@/server/contract/tool";
import type { Registry } from "./registry";

/** A tool that an agent may call. One without a connector is built in: the engine carries it out itself. */
export type Offer = Pick<Tool, "name" | "description" | "effect" | "inputSchema"> & Partial<Pick<Tool, "connector">>;

const handOffs = new WeakMap<Agent, Offer>();

function handOffFor(agent: Agent): Offer {
  const offer: Offer = handOffs.get(agent) ?? {
    name: HAND_OFF,
    description:
      "Hand a part of your task to another agent, and get its answer. It sees only what you write in `task`.",
    effect: "write",
    inputSchema: {
      type: "object",
      properties: {
        capability: { type: "string", enum: agent.delegatesTo },
        task: { type: "string", minLength: 1, description: "All that the other agent needs to know." },
      },
      required: ["capability", "task"],
      additionalProperties: false,
    },
  };
  handOffs.set(agent, offer);
  return offer;
}

export function offersTo(agent: Agent, { tools }: Registry): Offer[] {
  const registered = agent.tools.flatMap((name) => tools.get(name) ?? []);
  return agent.delegatesTo.length > 0 ? [...registered, handOffFor(agent)] : registered;
}
