import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { type Agent, COMPLEXITIES, type Complexity } from "@/server/contract/agent";
import type { ApplyResult } from "@/server/contract/apply";
import type { Versioned } from "@/server/contract/resources";
import type { Trust } from "@/server/contract/supervision";
import { type Client, connect, route } from "../client";
import { CommandError, EXIT } from "../exit";
import { agentLabel, counted, printTable } from "../layout";
import { choiceOption, clientCommand, collect, examples, toNumber } from "../options";
import { type Format, print, report } from "../terminal";

type ListedAgent = Agent & { trust: Trust[] };
type RegisterOptions = Format & {
  agent: string;
  description?: string;
  domain?: string[];
  complexity?: Complexity;
  testCoverage?: number;
};

const ATTEMPTS = 10;
const BACK_OFF_MS = 50;

async function list(options: Format & { agent?: string }): Promise<void> {
  const client = connect();
  const agents = options.agent
    ? [await client.get<ListedAgent>(route`/agents/${options.agent}`)]
    : (await client.list<ListedAgent>("/agents")).items;
  const items = agents
    .flatMap(({ name: agent, scripted, capabilities, trust }) =>
      capabilities.map((capability) => {
        const earned = trust.find((entry) => entry.capability === capability.name);
        return {
          ...capability,
          agent,
          scripted,
          trust: earned ? { score: earned.score, samples: earned.samples } : null,
        };
      }),
    )
    .sort((a, b) => a.name.localeCompare(b.name));
  report(options, { items, nextCursor: null }, () =>
    printTable(
      items,
      {
        capability: ({ name }) => name,
        agent: ({ agent, scripted }) => agentLabel(agent, scripted),
        trust: ({ trust }) => (trust?.samples ? `${trust.score.toFixed(2)} (${counted(trust.samples, "task")})` : null),
        complexity: ({ complexity }) => complexity,
        domains: ({ domains }) => domains.join(", "),
        description: ({ description }) => description,
      },
      "There are no capabilities yet. Add one with: watchbill capability register",
    ),
  );
}

async function saveOnce(client: Client, name: string, options: RegisterOptions): Promise<ApplyResult> {
  const agent = await client.get<Versioned<Agent>>(route`/resources/Agent/${options.agent}`);
  const stored = agent.capabilities.find((capability) => capability.name === name);
  const capability = {
    name,
    description: options.description ?? stored?.description,
    domains: options.domain ?? stored?.domains,
    complexity: options.complexity ?? stored?.complexity,
    testCoverage: options.testCoverage ?? stored?.testCoverage,
    tests: stored?.tests,
  };
  const capabilities = stored
    ? agent.capabilities.map((other) => (other === stored ? capability : other))
    : [...agent.capabilities, capability];
  return client.send("POST", "/apply", {
    resources: [{ ...agent, capabilities }],
    expect: [{ kind: agent.kind, name: agent.name, version: agent.version }],
  });
}

/** When someone else saves the agent between our read and our write, the change is made again on top of theirs. */
async function save(client: Client, name: string, options: RegisterOptions): Promise<ApplyResult> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await saveOnce(client, name, options);
    } catch (error) {
      if (!(error instanceof CommandError && error.exitCode === EXIT.conflict) || attempt === ATTEMPTS) throw error;
      await sleep(Math.random() * attempt * BACK_OFF_MS);
    }
  }
}

async function register(name: string, options: RegisterOptions): Promise<void> {
  const result = await save(connect(), name, options);
  report(options, result, () => {
    for (const change of result.changes)
      print(`${change.name} has ${name} (${change.action}, version ${change.version}).`);
  });
}

export function addCapability(program: Command): void {
  const capability = program
    .command("capability")
    .description("list and register what agents can do")
    .addHelpText("after", examples("watchbill capability list"));
  clientCommand(capability, "list", "list capabilities, who has each, and how far they are trusted", [
    "watchbill capability list --agent refund-clerk",
  ])
    .option("--agent <name>", "only this agent's")
    .action(list);
  clientCommand(capability, "register", "add a capability to an agent, or change the given fields of one", [
    'watchbill capability register invoices --agent refund-clerk --description "Explain an invoice" --domain billing',
  ])
    .argument("<name>", "the capability")
    .requiredOption("--agent <name>", "the agent that has it")
    .option("--description <text>", "what it covers; the router reads this")
    .option("--domain <name>", "a domain; repeat for several", collect)
    .addOption(choiceOption("--complexity <level>", "the hardest work that it takes", COMPLEXITIES))
    .option("--test-coverage <share>", "from 0 to 1", toNumber)
    .action(register);
}
