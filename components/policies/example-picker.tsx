"use client";

import type { ReactNode } from "react";
import { asList, asObject, asText } from "../registry/draft";
import { useDraft } from "../registry/draft-context";
import { FormSection } from "../registry/form-layout";
import { EXAMPLE_POLICIES } from "./examples";

/** Offered only until a rule has been written, so that choosing one loses nothing. */
export function ExamplePicker(): ReactNode {
  const { value, change, isNew } = useDraft();
  const written = [...asList(value.rules), ...asList(value.limits)].flatMap((rule) => Object.keys(asObject(rule)));
  if (!isNew || written.some((key) => key !== "decision")) return null;
  return (
    <FormSection title="Start from an example" about="Then put in your own tools, domains and amounts.">
      <div className="grid gap-3 sm:grid-cols-2">
        {EXAMPLE_POLICIES.map(({ title, policy }) => (
          <button
            key={title}
            type="button"
            className="flex flex-col gap-0.5 rounded-lg border px-3 py-2.5 text-left hover:bg-hover"
            onClick={() => change([], { ...policy, ...value, rules: policy.rules ?? [], limits: policy.limits ?? [] })}
          >
            <span className="font-medium">{title}</span>
            <span className="text-muted">{asText(policy.description)}</span>
          </button>
        ))}
      </div>
    </FormSection>
  );
}
