"use client";

import { type ReactNode, useId, useState } from "react";
import type { Verdict } from "@/server/contract/policy";
import { problemAt } from "../data/errors";
import { asObject, asText, inside, type Path } from "../registry/draft";
import { useField } from "../registry/draft-context";
import { ChoiceField, TextField } from "../registry/fields";
import { useCheck, useResources } from "../registry/queries";
import { Field, Textarea } from "../ui/field";
import { plural } from "../ui/format";
import { VOCABULARY } from "../ui/status-vocabulary";
import { APPROVAL_KEYS } from "./approval-fields";
import { covers, toolsCovered } from "./coverage";

const MOST_ARGUMENTS_NAMED = 12;

type ExpressionFieldProps = { path: Path; field: "when" | "sum"; label: string; placeholder: string; hint: string };

/** The server reads expressions only in a policy that is otherwise whole, so this one is checked in a policy of its own. */
export function ExpressionField({ path, field, label, placeholder, hint }: ExpressionFieldProps): ReactNode {
  const { tool, on } = asObject(useField(path).value);
  const { value, set, error } = useField(inside(path, field));
  const [edited, setEdited] = useState(false);
  const rule = { name: "rule", tool: "*", decision: "block", when: value };
  const check = useCheck(edited && value ? { resources: [{ kind: "Policy", name: "check", rules: [rule] }] } : null);
  const covered = useResources("Tool").data?.filter(({ name }) => covers(asText(tool), name)) ?? [];
  const names = on
    ? ["task", "capability"]
    : [...new Set(covered.flatMap(({ inputSchema }) => Object.keys(asObject(inputSchema.properties))))];
  const listed = names.slice(0, MOST_ARGUMENTS_NAMED).map((name) => `args.${name}`);
  return (
    <Field
      label={label}
      hint={listed.length > 0 ? `${hint} Arguments: ${listed.join(", ")}` : hint}
      error={check.result ? problemAt(check.result.problems, "resources.0.rules.0.when") : error}
    >
      <Textarea
        rows={1}
        spellCheck={false}
        className="font-mono"
        placeholder={placeholder}
        value={asText(value)}
        onChange={(event) => {
          setEdited(true);
          set(event.target.value || undefined);
        }}
      />
    </Field>
  );
}

export function ToolField({ path }: { path: Path }): ReactNode {
  const listId = useId();
  const glob = asText(useField(inside(path, "tool")).value);
  const tools = useResources("Tool").data;
  return (
    <>
      <TextField
        path={inside(path, "tool")}
        label="Tool or glob"
        mono
        list={listId}
        placeholder="billing_*"
        hint={glob && tools ? `Matches ${plural(toolsCovered(glob, tools).length, "tool")}.` : undefined}
      />
      <datalist id={listId}>
        {toolsCovered("*", tools ?? []).map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

type VerdictFieldProps = {
  path: Path;
  label: string;
  verdicts: readonly Verdict[];
  fallback?: Verdict;
  explain: boolean;
};

export function VerdictField({ path, label, verdicts, fallback, explain }: VerdictFieldProps): ReactNode {
  const { value, set } = useField(path);
  const rule = asObject(value);
  const verdict = verdicts.find((it) => it === (rule.decision ?? fallback));
  function choose(decision: string): void {
    const kept = Object.entries(rule).filter(([key]) => decision === "escalate" || !APPROVAL_KEYS.includes(key));
    set({ ...Object.fromEntries(kept), decision });
  }
  return (
    <ChoiceField
      path={inside(path, "decision")}
      label={label}
      options={Object.fromEntries(verdicts.map((it) => [it, VOCABULARY.verdict[it].word]))}
      fallback={fallback}
      hint={explain && verdict && VOCABULARY.verdict[verdict].meaning}
      onChoose={choose}
    />
  );
}

export function ReasonField({ path }: { path: Path }): ReactNode {
  return <TextField path={inside(path, "reason")} label="Reason" placeholder="Shown with the verdict" />;
}
