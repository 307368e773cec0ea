"use client";

import { type ReactNode, useId, useState } from "react";
import { VERDICTS } from "@/server/contract/policy";
import { problemAt } from "../data/errors";
import { asObject, asText, inside, type Path } from "../registry/draft";
import { useField } from "../registry/draft-context";
import { ChoiceField, NumberField, TextField } from "../registry/fields";
import { FieldRow } from "../registry/form-layout";
import { useCheck, useResources } from "../registry/queries";
import { Field, Textarea } from "../ui/field";
import { plural } from "../ui/format";
import { VOCABULARY } from "../ui/status-vocabulary";
import { covers } from "./coverage";

const VERDICT_WORDS = Object.fromEntries(VERDICTS.map((verdict) => [verdict, VOCABULARY.verdict[verdict].word]));

/** The server reads conditions only in a policy that is otherwise whole, so this one is checked in a policy of its own. */
function ConditionField({ path, argumentNames }: { path: Path; argumentNames: string[] }): ReactNode {
  const { value, set, error } = useField(path);
  const [edited, setEdited] = useState(false);
  const rule = { name: "rule", tool: "*", decision: "block", when: value };
  const check = useCheck(edited && value ? { resources: [{ kind: "Policy", name: "check", rules: [rule] }] } : null);
  const names = argumentNames.map((name) => `args.${name}`).join(", ");
  return (
    <Field
      label="Condition"
      hint={`Leave it empty to match every call.${names && ` Arguments: ${names}`}`}
      error={check.result ? problemAt(check.result.problems, "resources.0.rules.0.when") : error}
    >
      <Textarea
        rows={1}
        spellCheck={false}
        className="font-mono"
        placeholder="args.amount > 1000"
        value={asText(value)}
        onChange={(event) => {
          setEdited(true);
          set(event.target.value || undefined);
        }}
      />
    </Field>
  );
}

export function RuleFields({ path }: { path: Path }): ReactNode {
  const listId = useId();
  const rule = asObject(useField(path).value);
  const tools = useResources("Tool").data;
  const matched = tools?.filter(({ name }) => covers(asText(rule.tool), name)) ?? [];
  const verdict = VERDICTS.find((it) => it === rule.decision);
  const argumentNames = [
    ...new Set(matched.flatMap(({ inputSchema }) => Object.keys(asObject(inputSchema.properties)))),
  ];
  return (
    <>
      <FieldRow>
        <TextField path={inside(path, "name")} label="Rule name" placeholder="large-refund" />
        <TextField
          path={inside(path, "tool")}
          label="Tool or glob"
          mono
          list={listId}
          placeholder="billing_*"
          hint={rule.tool && tools ? `Matches ${plural(matched.length, "tool")}.` : undefined}
        />
        <ChoiceField
          path={inside(path, "decision")}
          label="Verdict"
          options={VERDICT_WORDS}
          hint={verdict && VOCABULARY.verdict[verdict].meaning}
        />
      </FieldRow>
      <datalist id={listId}>
        {tools?.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <ConditionField path={inside(path, "when")} argumentNames={argumentNames.slice(0, 12)} />
      <FieldRow>
        <TextField
          path={inside(path, "reason")}
          label="Reason"
          placeholder="Shown with the verdict"
          className="sm:col-span-2"
        />
        {(verdict === "escalate" || rule.expiresInSeconds !== undefined) && (
          <NumberField path={inside(path, "expiresInSeconds")} label="Expires after (seconds)" placeholder="Never" />
        )}
      </FieldRow>
    </>
  );
}
