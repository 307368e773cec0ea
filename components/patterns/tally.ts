import type { RequestFor } from "@/server/contract/run-request";
import type { Step } from "@/server/contract/steps";

export type Tally = {
  /** Of the latest time that the vote was held. */
  ballots: Step[];
  timesHeld: number;
  options: { option: string; weight: number; ballots: number }[];
  counted: number;
  abstentions: number;
  quorum: number;
  /** What was put to a person about these ballots. */
  ruling: Step | undefined;
};

export function tallyOf(request: Pick<RequestFor<"voting">, "agents" | "options" | "quorum">, steps: Step[]): Tally {
  const all = steps.filter(({ role }) => role === "ballot");
  const ballots = all.filter(({ stage }) => stage === all.at(-1)?.stage);
  const cast = ballots.flatMap(({ ballot }) => ballot ?? []);
  const named = cast.flatMap(({ option }) => option ?? []);
  const options = [...new Set([...(request.options ?? []), ...named])].map((option) => {
    const own = cast.filter((ballot) => ballot.option === option);
    return { option, weight: own.reduce((sum, { weight }) => sum + weight, 0), ballots: own.length };
  });
  const last = steps.at(-1);
  return {
    ballots,
    timesHeld: new Set(all.map(({ stage }) => stage)).size,
    options,
    counted: named.length,
    abstentions: cast.length - named.length,
    quorum: request.quorum ?? Math.floor(request.agents.length / 2) + 1,
    ruling: last?.role === "ruling" ? last : undefined,
  };
}
