"use client";

import type { ReactNode } from "react";
import { openaiConnectorSchema } from "@/server/contract/connections";
import { EntriesField, HeadersField, ValueField } from "../registry/entries-field";
import { TextField } from "../registry/fields";
import { FieldRow } from "../registry/form-layout";
import { SecretField } from "../registry/secret-field";

const DEFAULT_URL = openaiConnectorSchema.shape.baseUrl.parse(undefined);

export function OpenaiFields(): ReactNode {
  return (
    <>
      <TextField
        path="connector.baseUrl"
        label="Base URL"
        mono
        placeholder={DEFAULT_URL}
        hint="Left empty, it is OpenAI's."
      />
      <FieldRow>
        <TextField path="connector.model" label="Model" mono />
        <SecretField path="connector.apiKey" label="API key" />
      </FieldRow>
      <HeadersField path="connector.headers" />
      <EntriesField path="connector.options" noun="request option" firstName="temperature">
        {(entry) => <ValueField path={entry} />}
      </EntriesField>
    </>
  );
}
