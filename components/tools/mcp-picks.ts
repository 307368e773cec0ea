import type { McpTool } from "@/server/contract/mcp";
import { BUILT_IN_TOOLS, type Effect, toolSchema } from "@/server/contract/tool";
import type { JsonObject } from "@/server/contract/values";
import { freeName } from "../registry/draft";

/** Leaves room for the number that makes a name free. */
const STEM_CHARS = 60;

export type PickedTool = { tool: McpTool; name: string; effect: Effect; confirmed: boolean };

/** Whatever the server hints, a tool starts as a write that nobody has confirmed. */
export function pickTools(picks: PickedTool[], tools: McpTool[], registered: string[]): PickedTool[] {
  const taken = [...BUILT_IN_TOOLS, ...registered, ...picks.map(({ name }) => name)];
  const added = tools
    .filter((tool) => !picks.some((pick) => pick.tool === tool))
    .map((tool): PickedTool => {
      const stem = tool.name.replace(/[^\w-]+/g, "_").replace(/^[_-]+/, "");
      const name = freeName(stem.slice(0, STEM_CHARS) || "tool", taken);
      taken.push(name);
      return { tool, name, effect: "write", confirmed: false };
    });
  return [...picks, ...added];
}

export function toResource({ tool, name, effect }: PickedTool, server: JsonObject): JsonObject {
  const { description, inputSchema } = tool;
  return { kind: "Tool", name, description, effect, inputSchema, connector: { ...server, tool: tool.name } };
}

export function nameFault(pick: PickedTool, picks: PickedTool[], registered: string[]): string | undefined {
  const { name } = pick;
  const isTaken = registered.includes(name) || picks.some((other) => other !== pick && other.name === name);
  return isTaken ? "Another tool has this name" : toolSchema.shape.name.safeParse(name).error?.issues[0]?.message;
}
