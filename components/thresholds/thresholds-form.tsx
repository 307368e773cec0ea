"use client";

import type { ReactNode } from "react";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { asText, valueAt } from "../registry/draft";
import { useField } from "../registry/draft-context";
import { ChoiceField, NameField, NumberField, SwitchField, TextField } from "../registry/fields";
import { FieldRow, FormSection } from "../registry/form-layout";
import { useResources } from "../registry/queries";
import { SecretField } from "../registry/secret-field";
import { Field, Select } from "../ui/field";
import {
  ADVISOR_GROUP,
  EMBEDDINGS_ABOUT,
  type Group,
  LADDER_GROUP,
  LIMIT_GROUP,
  type Setting,
  TRUST_GROUP,
} from "./settings";

function AgentField({ path, label, hint, without = "None" }: Setting): ReactNode {
  const agents = useResources("Agent").data ?? [];
  const options = agents.map(({ name, scripted }) => [name, scripted ? `${name} (scripted)` : name]);
  return (
    <ChoiceField path={path} label={label} hint={hint} options={{ "": without, ...Object.fromEntries(options) }} />
  );
}

function SettingField(setting: Setting): ReactNode {
  const { path, label, hint, type } = setting;
  const builtIn = valueAt(DEFAULT_THRESHOLDS, path);
  if (type === "agent") return <AgentField {...setting} />;
  if (type === "switch") {
    return (
      <div className="col-span-full">
        <SwitchField path={path} label={label} hint={hint} fallback={builtIn === true} />
      </div>
    );
  }
  const withUnit = type === "seconds" ? `${label} in seconds` : label;
  return <NumberField path={path} label={withUnit} hint={hint} placeholder={asText(builtIn)} />;
}

function GroupSection({ title, about, settings }: Group): ReactNode {
  return (
    <FormSection title={title} about={about}>
      <div className="grid gap-x-3 gap-y-4 sm:grid-cols-2">
        {settings.map((setting) => (
          <SettingField key={setting.path} {...setting} />
        ))}
      </div>
    </FormSection>
  );
}

function EmbeddingsSection(): ReactNode {
  const { value, set } = useField("embeddings");
  return (
    <FormSection title="Embeddings" about={EMBEDDINGS_ABOUT}>
      <Field label="Drift is scored with" hint="If the endpoint fails, the built-in score stands in.">
        <Select value={value ? "endpoint" : "built-in"} onChange={() => set(value ? null : {})}>
          <option value="built-in">The built-in score, which compares words</option>
          <option value="endpoint">An embeddings endpoint</option>
        </Select>
      </Field>
      {value && (
        <>
          <TextField path="embeddings.baseUrl" label="Base URL" mono hint="The address before /embeddings." />
          <FieldRow>
            <TextField path="embeddings.model" label="Model" mono hint="The name that the endpoint knows it by." />
            <SecretField path="embeddings.apiKey" label="API key" hint="Only if the endpoint asks for one." />
          </FieldRow>
        </>
      )}
    </FormSection>
  );
}

export function ThresholdsForm(): ReactNode {
  return (
    <>
      <FormSection
        title="Thresholds"
        about="A change holds from the next run. An empty field takes its built-in value."
      >
        <NameField placeholder="strict" />
        <TextField path="description" label="Description" rows={1} />
      </FormSection>
      <GroupSection {...LIMIT_GROUP} />
      <GroupSection {...LADDER_GROUP} />
      <GroupSection {...ADVISOR_GROUP} />
      <EmbeddingsSection />
      <GroupSection {...TRUST_GROUP} />
    </>
  );
}
