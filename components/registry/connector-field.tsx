"use client";

import type { ComponentType, ReactNode } from "react";
import { asText } from "./draft";
import { useDraft, useField } from "./draft-context";
import { ChoiceField } from "./fields";

export type ConnectorForm = { label: string; Fields: ComponentType };

/** Another type starts from nothing, since no two types share their settings. */
export function ConnectorField({ forms }: { forms: Record<string, ConnectorForm> }): ReactNode {
  const { change } = useDraft();
  const chosen = asText(useField("connector.type").value);
  const Fields = forms[chosen]?.Fields;
  const options = Object.fromEntries(Object.entries(forms).map(([type, { label }]) => [type, label]));
  return (
    <>
      <ChoiceField
        path="connector.type"
        label="Connector"
        options={options}
        onChoose={(type) => change("connector", { type })}
      />
      {Fields && <Fields />}
    </>
  );
}
