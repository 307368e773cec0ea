"use client";

import type { ReactNode } from "react";
import { MONITOR_REASONS } from "@/server/contract/outcomes";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { asList, asText, valueAt } from "../registry/draft";
import { useField } from "../registry/draft-context";
import { ChoiceField, NameField, NumberField, SwitchField, TextField } from "../registry/fields";
import { FieldRow, FormSection } from "../registry/form-layout";
import { useResources } from "../registry/queries";
import { SecretField } from "../registry/secret-field";
import { Field, Select } from "../ui/field";
import { REASON_WORDS } from "../ui/reasons";
import { Notice } from "../ui/states";
import {
  ADVISOR_GROUP,
  EMBEDDINGS_ABOUT,
  type Group,
  LADDER_GROUP,
  LIMIT_GROUPS,
  OBSERVE_ABOUT,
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
  const { path, label, hint, type, without } = setting;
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
  if (builtIn === null) return <NumberField path={path} label={withUnit} hint={hint} placeholder={without} />;
  const nullWord = without?.toLowerCase();
  return (
    <NumberField
      path={path}
      label={withUnit}
      hint={nullWord ? `${hint} Or type “${nullWord}”.` : hint}
      placeholder={asText(builtIn)}
      nullWord={nullWord}
    />
  );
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

function ObserveSection(): ReactNode {
  const { value, set, error } = useField("observe");
  const chosen = asList(value);
  return (
    <FormSection title="Only observe" about={OBSERVE_ABOUT}>
      <fieldset aria-label="Only observe" className="grid gap-x-3 sm:grid-cols-2">
        {MONITOR_REASONS.map((reason) => (
          <label key={reason} className="flex h-8 cursor-pointer items-center gap-2.5">
            <input
              type="checkbox"
              className="size-4 shrink-0 accent-ink"
              checked={chosen.includes(reason)}
              onChange={({ target }) =>
                set(MONITOR_REASONS.filter((it) => (it === reason ? target.checked : chosen.includes(it))))
              }
            />
            {REASON_WORDS[reason]}
          </label>
        ))}
      </fieldset>
      {error && <Notice tone="bad">{error}</Notice>}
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
      {LIMIT_GROUPS.map((group) => (
        <GroupSection key={group.title} {...group} />
      ))}
      <ObserveSection />
      <GroupSection {...LADDER_GROUP} />
      <GroupSection {...ADVISOR_GROUP} />
      <EmbeddingsSection />
      <GroupSection {...TRUST_GROUP} />
    </>
  );
}
