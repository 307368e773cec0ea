import type { ResourceKey } from "@/server/contract/apply";
import type { Resource } from "@/server/contract/resources";
import { schemaFault } from "./arguments";
import { expressionFault } from "./expression";
import { type Fault, type Path, suggestion } from "./input-faults";

/** Names a resource in messages, and is its key in sets and maps. */
export function resourceLabel({ kind, name }: { kind: string; name: string }): string {
  return `${kind} ${name}`;
}

function repeats(names: string[], pathOf: (index: number) => Path): Fault[] {
  return names.flatMap((name, index) =>
    names.indexOf(name) < index ? [{ path: pathOf(index), message: `"${name}" is already in this list` }] : [],
  );
}

function faultAt(path: Path, message: string | null): Fault[] {
  return message === null ? [] : [{ path, message }];
}

/** What is wrong with a resource of the right shape, whatever else the registry holds. */
export function ownFaults(resource: Resource): Fault[] {
  switch (resource.kind) {
    case "Agent":
      return [
        ...repeats(
          resource.capabilities.map(({ name }) => name),
          (index) => ["capabilities", index, "name"],
        ),
        ...repeats(resource.tools, (index) => ["tools", index]),
      ];
    case "Tool":
      return faultAt(["inputSchema"], schemaFault(resource.inputSchema));
    case "Policy":
      return [
        ...repeats(
          resource.rules.map(({ name }) => name),
          (index) => ["rules", index, "name"],
        ),
        ...resource.rules.flatMap(({ when }, index) =>
          faultAt(["rules", index, "when"], when === undefined ? null : expressionFault(when)),
        ),
      ];
    default:
      return [];
  }
}

/** The resources that must exist for this one to work. Saving and deleting both go by this list. */
function referencesOf(resource: Resource): (ResourceKey & { path: Path })[] {
  if (resource.kind === "Thresholds") {
    return (["judge", "reviewer", "classifier"] as const).flatMap((role) => {
      const name = resource[role];
      return name === null ? [] : { kind: "Agent", name, path: [role] };
    });
  }
  if (resource.kind !== "Agent") return [];
  return resource.tools.map((name, index) => ({ kind: "Tool", name, path: ["tools", index] }));
}

export function referenceFaults(resource: Resource, knownLabels: ReadonlySet<string>): Fault[] {
  return referencesOf(resource)
    .filter((reference) => !knownLabels.has(resourceLabel(reference)))
    .map(({ kind, name, path }) => {
      const prefix = resourceLabel({ kind, name: "" });
      const names = [...knownLabels]
        .filter((label) => label.startsWith(prefix))
        .map((label) => label.slice(prefix.length));
      return { path, message: `there is no ${kind} named "${name}"${suggestion(name, names)}` };
    });
}

export function dependantsOf(target: ResourceKey, resources: readonly Resource[]): Resource[] {
  return resources.filter((resource) =>
    referencesOf(resource).some(({ kind, name }) => kind === target.kind && name === target.name),
  );
}
