import type { Refusal } from "@/server/contract/calls";
import { describeProblem } from "@/server/contract/errors";
import { holdKey } from "@/server/contract/holds";
import { excerpt, type JsonObject } from "@/server/contract/values";
import { checkArguments, readArguments } from "./arguments";
import type { Allowance, Allowances } from "./cost/steps";
import { isOnOffer, type Offer } from "./offers";

export type Objection = { refusal: Refusal; message: string; blameless?: boolean };
/** `unchecked` says why nobody knows whether the arguments fit the schema. Such a call needs a person. */
export type Fit = { args: JsonObject; tool: Offer; unchecked?: string };
export type Screened = { args: JsonObject | null; objection: Objection } | Fit;

/** Checks that a tool is there to be called and that the arguments fit it. */
export function checkFit(
  name: string,
  args: JsonObject,
  tools: Offer[],
  holds: ReadonlySet<string>,
  allowance?: Allowance,
): Screened {
  const tool = tools.find((offered) => offered.name === name);
  if (!tool) {
    const available =
      tools
        .filter(isOnOffer)
        .map((offered) => offered.name)
        .join(", ") || "none";
    const message = `you have no tool named "${excerpt(name, 100)}". Your tools: ${available}.`;
    return { args, objection: { refusal: "invalid", message } };
  }
  if (!isOnOffer(tool)) return { args, objection: { refusal: "disabled", message: `the tool ${name} is disabled.` } };
  if (holds.has(holdKey({ scope: "tool", name }))) {
    return { args, objection: { refusal: "disabled", message: `an operator has quarantined the tool ${name}.` } };
  }
  const { problems, unchecked } = checkArguments(tool.inputSchema, args, allowance);
  if (unchecked) return { args, tool, unchecked };
  if (problems.length === 0) return { args, tool };
  const message = `the arguments do not fit the tool's schema: ${problems.map(describeProblem).join("; ")}.`;
  return { args, objection: { refusal: "invalid", message } };
}

/** Everything that is checked before policy is asked. */
export function screenProposal(
  proposal: { tool: string; rawArgs: string },
  tools: Offer[],
  holds: ReadonlySet<string>,
  allowances: Allowances,
): Screened {
  const read = readArguments(proposal.rawArgs, allowances.size);
  if ("fault" in read) {
    const message = `the text of the arguments ${read.fault}. Send the call again with complete, valid arguments.`;
    return { args: null, objection: { refusal: "invalid", message } };
  }
  return checkFit(proposal.tool, read.args, tools, holds, allowances.schema);
}
