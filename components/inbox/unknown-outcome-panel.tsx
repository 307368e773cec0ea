import { type ReactNode, useState } from "react";
import type { Escalation } from "@/server/contract/escalations";
import { Field, Textarea } from "../ui/field";
import { ErrorNotice } from "../ui/states";
import { DecisionBar } from "./decision-bar";
import type { DecisionControl } from "./use-decision";

const CONSEQUENCES = [
  ["It happened", "Nothing is sent. The agent is told that the call succeeded, and goes on."],
  [
    "Send it again",
    "The same call goes out under the same key. If it did happen and the tool ignores keys, it happens twice.",
  ],
  ["Give it up", "Nothing is sent. The agent is told to treat the call as not done, and goes on."],
];

export function UnknownOutcomePanel({ item, control }: { item: Escalation; control: DecisionControl }): ReactNode {
  const [output, setOutput] = useState("");
  return (
    <>
      <p>
        The call was sent, but no clear answer came back. Look in the system behind{" "}
        <code className="text-xs">{item.call?.tool}</code> to see whether it happened. Its idempotency key was{" "}
        <code className="wrap-anywhere select-all text-xs">{item.call?.id}</code>.
      </p>
      <dl className="grid gap-x-4 sm:grid-cols-[auto_1fr] sm:gap-y-1.5">
        {CONSEQUENCES.map(([choice, consequence]) => (
          <div key={choice} className="contents">
            <dt className="font-medium">{choice}</dt>
            <dd className="text-muted max-sm:mb-1.5">{consequence}</dd>
          </div>
        ))}
      </dl>
      <Field label="Result to give the agent, if it happened" aside="optional">
        <Textarea rows={1} value={output} onChange={(event) => setOutput(event.target.value)} />
      </Field>
      <DecisionBar
        control={control}
        choices={[
          { decision: "reject", label: "Give it up", choose: () => control.send({ decision: "reject" }) },
          { decision: "retry", label: "Send it again", choose: () => control.send({ decision: "retry" }) },
          {
            decision: "approve",
            label: "It happened",
            choose: () => control.send({ decision: "approve", output: output.trim() || undefined }),
          },
        ]}
      >
        <ErrorNotice error={control.error} />
      </DecisionBar>
    </>
  );
}
