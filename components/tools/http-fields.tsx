"use client";

import type { ReactNode } from "react";
import { TOOL_TIMEOUT_SECONDS } from "@/server/contract/connector-parts";
import { HeadersField } from "../registry/entries-field";
import { NumberField, TextField } from "../registry/fields";
import { FieldRow } from "../registry/form-layout";

export function HttpFields(): ReactNode {
  return (
    <>
      <FieldRow>
        <TextField
          path="connector.url"
          label="URL"
          mono
          placeholder="https://billing.example.com/refund"
          hint="Gets the arguments as a JSON POST, with an Idempotency-Key header."
          className="sm:col-span-2"
        />
        <NumberField
          path="connector.timeoutSeconds"
          label="Time-out (seconds)"
          placeholder={String(TOOL_TIMEOUT_SECONDS)}
        />
      </FieldRow>
      <HeadersField path="connector.headers" />
    </>
  );
}
