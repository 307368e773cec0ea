import { badInput } from "@/server/contract/errors";
import type { Policy } from "@/server/contract/policy";
import type { Resource, Versioned } from "@/server/contract/resources";
import type { Policies } from "./policy";
import { ownFaults } from "./resource-faults";

/** Refuses a draft that could not be saved for a fault of its own. */
export function checkDraft(draft: Resource): void {
  const faults = ownFaults(draft);
  if (faults.length > 0)
    throw badInput(...faults.map(({ path, message }) => ({ path: ["draft", ...path].join("."), message })));
}

/** The policies as they would be once the draft is saved. */
export function withDraft({ policies, revision }: Policies, draft: Policy): Policies {
  const unsaved: Versioned<Policy> = { ...draft, version: 0, updatedAt: "", updatedBy: { id: "", name: "" } };
  return { revision, policies: new Map(policies).set(draft.name, unsaved) };
}

export function policiesWhere({ policies, revision }: Policies, keep: (policy: Policy) => boolean): Policies {
  return { revision, policies: new Map([...policies].filter(([, policy]) => keep(policy))) };
}
