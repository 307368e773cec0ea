import type { Delegation } from "@/server/contract/runs";

export type TreeRow = { delegation: Delegation; depth: number };

/** A brief reading of a run stops at this many delegations. */
const BRIEF_ROWS = 200;

export function mayBeCut(delegations: Delegation[]): boolean {
  return delegations.length >= BRIEF_ROWS;
}

export function groupBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** Reading order, from the order of dispatch: a hand-off under its parent, a redirect after the attempt it replaces. */
export function treeRows(delegations: Delegation[]): TreeRow[] {
  const present = new Set<string | null>(delegations.map(({ id }) => id));
  const children = groupBy(delegations, ({ parentId }) => (present.has(parentId) ? parentId : null));
  function rowsUnder(parentId: string | null, depth: number): TreeRow[] {
    const steps = groupBy(children.get(parentId) ?? [], ({ stepId }) => stepId);
    return [...steps.values()]
      .flat()
      .flatMap((delegation) => [{ delegation, depth }, ...rowsUnder(delegation.id, depth + 1)]);
  }
  return rowsUnder(null, 0);
}

/** Every attempt at the step that `member` serves, with all that they handed on. */
export function familyOf(delegations: Delegation[], member: Delegation | undefined): Delegation[] {
  const parent = delegations.find(({ id }) => id === member?.parentId);
  if (parent) return familyOf(delegations, parent);
  const family: Delegation[] = [];
  for (const one of delegations) {
    if (one.stepId === member?.stepId || family.some(({ id }) => id === one.parentId)) family.push(one);
  }
  return family;
}

/** What a visitor came for: whatever needs a person, or else the latest attempt at the run's own task. */
export function firstChoice(delegations: Delegation[], needingAPerson: string | null | undefined): string | undefined {
  return needingAPerson ?? delegations.findLast(({ parentId }) => parentId === null)?.id;
}
