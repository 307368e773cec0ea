"use client";

import type { ReactNode } from "react";
import { HeadersField } from "../registry/entries-field";
import { ChoiceField, TextField } from "../registry/fields";
import { FieldRow } from "../registry/form-layout";
import { SecretField } from "../registry/secret-field";

const VERSIONS = { "": "Find it out", "1.0": "1.0", "0.3": "0.3" };

export function A2aFields(): ReactNode {
  return (
    <>
      <TextField
        path="connector.url"
        label="Address"
        mono
        placeholder="https://agent.example.com"
        hint="The agent's own, or that of its card."
      />
      <TextField
        path="connector.endpoint"
        label="Endpoint"
        mono
        hint="Where tasks go, if the card has it wrong. Left empty, it is taken from the card."
      />
      <FieldRow>
        <ChoiceField path="connector.protocolVersion" label="Protocol version" options={VERSIONS} fallback="" />
        <SecretField path="connector.apiKey" label="Bearer token" />
      </FieldRow>
      <HeadersField path="connector.headers" />
    </>
  );
}
