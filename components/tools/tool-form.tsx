"use client";

import type { ReactNode } from "react";
import type { ToolConnector } from "@/server/contract/connections";
import { EFFECTS } from "@/server/contract/tool";
import { ConnectorField, type ConnectorForm } from "../registry/connector-field";
import { useField } from "../registry/draft-context";
import { ExternalToolFields } from "../registry/external-fields";
import { ChoiceField, NameField, SwitchField, TextField } from "../registry/fields";
import { FieldRow, FormSection } from "../registry/form-layout";
import { Notice } from "../ui/states";
import { VOCABULARY } from "../ui/status-vocabulary";
import { HttpFields } from "./http-fields";
import { McpFields } from "./mcp-fields";
import { OtherKeywords, ParameterFields } from "./parameter-fields";

export const CONNECTORS: Record<ToolConnector["type"], ConnectorForm> = {
  http: { label: "HTTP", Fields: HttpFields },
  mcp: { label: "MCP", Fields: McpFields },
  external: { label: "External", Fields: ExternalToolFields },
};

const EFFECT_WORDS = Object.fromEntries(EFFECTS.map((effect) => [effect, VOCABULARY.effect[effect].word]));

export function ToolForm(): ReactNode {
  const chosen = useField("effect").value;
  const effect = EFFECTS.find((it) => it === chosen) ?? "write";
  const schemaError = useField("inputSchema").error;
  return (
    <>
      <FormSection title="Tool" about="The model reads the name and the description to decide when to call it.">
        <FieldRow>
          <NameField placeholder="refund" />
          <ChoiceField
            path="effect"
            label="Effect"
            options={EFFECT_WORDS}
            fallback="write"
            hint={VOCABULARY.effect[effect].meaning}
          />
        </FieldRow>
        <TextField path="description" label="Description" rows={2} />
        <SwitchField
          path="repeatable"
          label="Repeatable"
          hint="Turn on if the same call twice is ordinary work, as for a shell or a test run. Leave off for a payment or a message: a write that repeats an earlier one in the same task is then not sent, and if the agent insists, a person is asked. Policy and the loop monitor apply either way."
        />
        <SwitchField
          path="polls"
          label="Polls"
          hint="Asking it the same thing again and again is its purpose, so that is neither refused as a repeat nor taken for a loop."
        />
        <SwitchField
          path="enabled"
          label="Enabled"
          fallback
          hint="When off, no agent is offered it and the gate refuses it."
        />
      </FormSection>
      <FormSection title="Connection" about="Where a call goes once it is approved.">
        <ConnectorField forms={CONNECTORS} />
      </FormSection>
      <FormSection title="Parameters" about="A call that does not fit them goes back to the agent, and is never sent.">
        {schemaError && <Notice tone="bad">The input schema {schemaError}</Notice>}
        <ParameterFields path="inputSchema" />
        <OtherKeywords path="inputSchema" except={["type", "properties", "required"]} />
      </FormSection>
    </>
  );
}
