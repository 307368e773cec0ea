import { type Command, InvalidArgumentError } from "commander";
import { decisionTypeSchema, type Escalation } from "@/server/contract/escalations";
import { connect, route } from "../client";
import { choiceArgument, clientCommand } from "../options";
import { type Format, inertJson, print, report } from "../terminal";

type Options = Format & { args?: unknown; output?: string; agent?: string; comment?: string };

function toJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(`It must be a JSON object, such as '{"amount": 800}'.`);
  }
}

async function decide(id: string, decision: string, options: Options): Promise<void> {
  const { args, output, agent, comment } = options;
  const path = route`/escalations/${id}/decision`;
  const item = await connect().send<Escalation>("POST", path, { decision, args, output, agent, comment });
  const call = item.call ? `: ${item.call.tool} ${inertJson(item.decision?.args ?? item.call.args)}` : ".";
  report(options, item, () => print(`The item is ${item.status}${call}`));
}

export function addDecide(program: Command): void {
  clientCommand(program, "decide", "approve, reject or retry an inbox item", [
    `watchbill decide ITEM approve --args '{"order": "1042", "amount": 800}'`,
    'watchbill decide ITEM approve --output "Order 1042"',
    'watchbill decide ITEM reject -m "Already refunded"',
  ])
    .argument("<item>", "the item's id")
    .addArgument(choiceArgument("<decision>", "what to do", decisionTypeSchema.options))
    .option("--args <json>", "approve a call with these arguments in place of all the proposed ones", toJson)
    .option("--output <text>", "approve with this output, or answer a question")
    .option("--agent <name>", "retry a stuck task with this agent")
    .option("-m, --comment <text>", "the reason, for the record and the agent")
    .action(decide);
}
