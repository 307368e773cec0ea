"use client";

import type { ReactNode } from "react";
import { type NotifierConnector, SMTP_PORTS } from "@/server/contract/notifier";
import { isJsonObject } from "@/server/contract/values";
import type { ConnectorForm } from "../registry/connector-field";
import { asText } from "../registry/draft";
import { useField } from "../registry/draft-context";
import { HeadersField } from "../registry/entries-field";
import { ChoiceField, NumberField, TextField, WordsField } from "../registry/fields";
import { FieldRow } from "../registry/form-layout";
import { SecretField } from "../registry/secret-field";
import { Field, Select } from "../ui/field";
import { Notice } from "../ui/states";

function WebhookFields(): ReactNode {
  const { value, set } = useField("connector.url");
  const isSecret = isJsonObject(value);
  return (
    <>
      <FieldRow>
        <Field label="Address is">
          <Select value={isSecret ? "secret" : "text"} onChange={() => set(isSecret ? undefined : {})}>
            <option value="text">Plain text</option>
            <option value="secret">A secret</option>
          </Select>
        </Field>
        {isSecret ? (
          <SecretField path="connector.url" label="URL" required className="sm:col-span-2" />
        ) : (
          <TextField
            path="connector.url"
            label="URL"
            mono
            placeholder="https://ops.example.com/hooks/watchbill"
            hint="All but its host is kept as a secret when you save."
            className="sm:col-span-2"
          />
        )}
      </FieldRow>
      <SecretField
        path="connector.signingSecret"
        label="Signing secret"
        hint="Signs each request to the Standard Webhooks spec. A whsec_ secret, or any text."
      />
      <HeadersField path="connector.headers" />
    </>
  );
}

function SlackFields(): ReactNode {
  return (
    <SecretField
      path="connector.url"
      label="Incoming webhook"
      required
      hint="In your Slack app, add an incoming webhook for a channel, and store its address as a secret."
    />
  );
}

const SECURITY = { starttls: "STARTTLS", tls: "TLS from the start", none: "None" };

function EmailFields(): ReactNode {
  const security = asText(useField("connector.security").value) as keyof typeof SMTP_PORTS;
  const hasPassword = useField("connector.password").value !== undefined;
  return (
    <>
      <FieldRow>
        <TextField path="connector.host" label="SMTP server" mono placeholder="smtp.example.com" />
        <ChoiceField path="connector.security" label="Encryption" options={SECURITY} fallback="starttls" />
        <NumberField
          path="connector.port"
          label="Port"
          placeholder={String(SMTP_PORTS[security] ?? SMTP_PORTS.starttls)}
        />
      </FieldRow>
      <FieldRow>
        <TextField
          path="connector.username"
          label="Username"
          mono
          hint="Leave it empty if the server needs no login."
        />
        <SecretField path="connector.password" label="Password" />
      </FieldRow>
      {security === "none" && hasPassword && (
        <Notice tone="warn">The password will cross the network unencrypted.</Notice>
      )}
      <TextField path="connector.from" label="From" placeholder="watchbill@example.com" />
      <WordsField path="connector.to" label="To" placeholder="approver@example.com" hint="With commas between them." />
    </>
  );
}

export const CONNECTORS: Record<NotifierConnector["type"], ConnectorForm> = {
  webhook: { label: "Webhook", Fields: WebhookFields },
  slack: { label: "Slack", Fields: SlackFields },
  email: { label: "Email", Fields: EmailFields },
};
