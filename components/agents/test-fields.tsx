"use client";

import type { ReactNode } from "react";
import { inside, type Path } from "../registry/draft";
import { useDraft, useField } from "../registry/draft-context";
import { TextField, WordsField } from "../registry/fields";
import { FieldRow, ListField } from "../registry/form-layout";

function Test({ path }: { path: Path }): ReactNode {
  const expected = inside(path, "expect");
  const { error, value } = useField(expected);
  const checksNothing = useDraft().attempted && error && Object.keys(value ?? {}).length === 0;
  return (
    <>
      <TextField path={inside(path, "name")} label="Test name" placeholder="Refunds a small order" />
      <TextField path={inside(path, "task")} label="Task" rows={1} placeholder="Refund order 1043" />
      <FieldRow>
        <TextField path={inside(expected, "contains")} label="Answer contains" rows={1} />
        <TextField path={inside(expected, "equals")} label="Answer equals" rows={1} />
      </FieldRow>
      <FieldRow>
        <TextField path={inside(expected, "regex")} label="Answer matches" mono placeholder="An RE2 pattern" />
        <WordsField path={inside(expected, "tools")} label="Must call" placeholder="Tools, with commas" />
      </FieldRow>
      <p className={checksNothing ? "text-bad text-xs" : "text-faint text-xs"}>
        Fill in at least one of the four. The test passes when all that are filled in hold.
      </p>
    </>
  );
}

export function TestFields({ capability }: { capability: Path }): ReactNode {
  return (
    <ListField path={inside(capability, "tests")} noun="test" blank={{ expect: {} }}>
      {(test) => <Test path={test} />}
    </ListField>
  );
}
