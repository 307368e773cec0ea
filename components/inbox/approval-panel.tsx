import { type ReactNode, useRef, useState } from "react";
import type { Escalation } from "@/server/contract/escalations";
import { problemAt, problemsOf } from "../data/errors";
import { useShortcuts } from "../data/shortcuts";
import { Button } from "../ui/button";
import { ErrorNotice, Notice } from "../ui/states";
import { ValueDiff } from "../ui/values";
import { applyDrafts, argumentFields, type Drafts } from "./argument-form";
import { ArgumentInput } from "./argument-input";
import { DecisionBar } from "./decision-bar";
import type { DecisionControl } from "./use-decision";

export function ApprovalPanel({ item, control }: { item: Escalation; control: DecisionControl }): ReactNode {
  const proposed = item.call?.args ?? {};
  const fields = argumentFields(item.call?.inputSchema ?? {}, proposed);
  const [drafts, setDrafts] = useState<Drafts>(new Map());
  const edit = applyDrafts(fields, proposed, drafts);
  const refusals = problemsOf(control.error);
  const problems = [...edit.problems, ...refusals];

  const form = useRef<HTMLFieldSetElement>(null);
  useShortcuts(
    { e: () => form.current?.querySelector<HTMLElement>("input, textarea, select")?.focus() },
    control.shortcuts,
  );

  function change(next: Drafts): void {
    setDrafts(next);
    control.clearError();
  }

  return (
    <>
      <fieldset
        ref={form}
        aria-label="Arguments to run with"
        className="grid min-w-0 gap-x-6 gap-y-3 empty:hidden sm:grid-cols-2"
      >
        {fields.map((field) => (
          <ArgumentInput
            key={field.name}
            field={field}
            text={drafts.get(field.name) ?? field.initial}
            error={problemAt(problems, `args.${field.name}`)}
            onChange={(text) => change(new Map(drafts).set(field.name, text))}
          />
        ))}
      </fieldset>
      {edit.changed && (
        <section
          aria-label="Your edit"
          className="flex items-center justify-between gap-3 rounded-md border bg-surface py-1 pr-1 pl-3"
        >
          <ValueDiff before={proposed} after={edit.args} />
          <Button size="sm" variant="ghost" onClick={() => change(new Map())}>
            Undo edit
          </Button>
        </section>
      )}
      <DecisionBar
        control={control}
        choices={[
          {
            decision: "reject",
            label: "Reject",
            variant: "danger",
            choose: () => control.send({ decision: "reject" }),
          },
          {
            decision: "approve",
            label: edit.changed ? "Approve with edit" : "Approve",
            variant: "primary",
            disabled: edit.problems.length > 0,
            choose: () => control.send({ decision: "approve", args: edit.changed ? edit.args : undefined }),
          },
        ]}
      >
        {refusals.length === 0 ? (
          <ErrorNotice error={control.error} />
        ) : (
          <Notice tone="bad" title="This was refused, and nothing ran">
            {refusals.map(({ path, message }) => (
              <p key={path + message} className="first-letter:uppercase">
                {path.replace(/^args\.?/, "")} {message}
              </p>
            ))}
          </Notice>
        )}
      </DecisionBar>
    </>
  );
}
