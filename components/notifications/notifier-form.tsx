"use client";

import type { ReactNode } from "react";
import { escalationKindSchema } from "@/server/contract/escalations";
import { notifierConnectorSchema } from "@/server/contract/notifier";
import { ConnectorField } from "../registry/connector-field";
import { asList } from "../registry/draft";
import { useField } from "../registry/draft-context";
import { NameField, SwitchField, TextField } from "../registry/fields";
import { FormSection } from "../registry/form-layout";
import { Notice } from "../ui/states";
import { Status } from "../ui/status";
import { CONNECTORS } from "./connector-fields";
import { SendTest } from "./send-test";

const EVERY_KIND = escalationKindSchema.options;

/** With all of them ticked the field is left out, so that a kind added later is heard of too. */
function KindsField(): ReactNode {
  const { value, set, error } = useField("kinds");
  const chosen = value === undefined ? EVERY_KIND : asList(value);
  function toggle(kind: string, on: boolean): void {
    const next = EVERY_KIND.filter((it) => (it === kind ? on : chosen.includes(it)));
    set(next.length === EVERY_KIND.length ? undefined : next);
  }
  return (
    <>
      <div className="divide-y overflow-hidden rounded-lg border">
        {EVERY_KIND.map((kind) => (
          <label key={kind} className="flex h-9 cursor-pointer items-center gap-3 px-3 hover:bg-hover/60">
            <input
              type="checkbox"
              className="size-4 shrink-0 accent-ink"
              checked={chosen.includes(kind)}
              onChange={({ target }) => toggle(kind, target.checked)}
            />
            <Status of="kind" value={kind} plain />
          </label>
        ))}
      </div>
      {error && <Notice tone="bad">{chosen.length === 0 ? "Choose a kind, or turn the notifier off." : error}</Notice>}
    </>
  );
}

export function NotifierForm(): ReactNode {
  const connector = notifierConnectorSchema.safeParse(useField("connector").value).data;
  return (
    <>
      <FormSection title="Notifier" about="It is told when an item enters the inbox, and again before one expires.">
        <NameField placeholder="on-call" />
        <TextField path="description" label="Description" rows={2} />
        <SwitchField
          path="enabled"
          label="Enabled"
          fallback
          hint="While it is off, nothing is sent or kept for later."
        />
      </FormSection>
      <FormSection
        title="Receiver"
        about="A message carries the task, the call's arguments and the agent's last output."
      >
        <ConnectorField forms={CONNECTORS} />
        <div className="flex flex-wrap items-center gap-3">
          <SendTest target={connector && { connector }} />
          {!connector && <span className="text-faint text-xs">Complete the settings first.</span>}
        </div>
      </FormSection>
      <FormSection title="Items" about="The kinds of inbox item that it is told of.">
        <KindsField />
      </FormSection>
    </>
  );
}
