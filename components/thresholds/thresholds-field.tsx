import type { ReactNode } from "react";
import { ChoiceField } from "../registry/fields";
import { useResources } from "../registry/queries";

/** `unchosen` says what applies when no set is named. */
export function ThresholdsField({ unchosen, hint }: { unchosen: string; hint?: string }): ReactNode {
  const names = useResources("Thresholds").data?.map(({ name }) => [name, name]) ?? [];
  return (
    <ChoiceField
      path="thresholds"
      label="Thresholds"
      hint={hint}
      options={{ "": unchosen, ...Object.fromEntries(names) }}
    />
  );
}
