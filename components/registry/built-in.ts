import type { Resource, Versioned } from "@/server/contract/resources";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";

const UNSTORED = { version: 0, updatedAt: "", updatedBy: { id: "", name: "" } };

/** What applies until a resource of the same name is stored. The screens show it, and saving it makes version 1. */
export const BUILT_IN: Versioned<Resource>[] = [{ ...DEFAULT_THRESHOLDS, ...UNSTORED }];

export function isBuiltIn({ version }: { version: number }): boolean {
  return version === UNSTORED.version;
}

export function versionLabel(resource: { version: number }): string {
  return isBuiltIn(resource) ? "Built in" : `Version ${resource.version}`;
}
