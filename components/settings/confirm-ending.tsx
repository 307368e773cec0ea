"use client";

import { useQuery } from "@tanstack/react-query";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "@/components/ui/link";
import type { Dependent } from "@/server/contract/accounts";
import { Confirm } from "../ui/confirm";
import { ErrorNotice, Skeleton } from "../ui/states";

const GROUPS: { effect: Dependent["effect"]; title: string; note?: string }[] = [
  { effect: "ends", title: "This also ends" },
  { effect: "narrows", title: "These can do less", note: "A token may do no more than its owner." },
  { effect: "stays", title: "These go on working", note: "They belong to agents. Revoke any that should not." },
];

const KINDS: Record<Dependent["kind"], { word: string; isItem?: true; result?: string }> = {
  token: { word: "Token" },
  invitation: { word: "Invitation" },
  grant: { word: "Grant" },
  approval: { word: "Approval", isItem: true, result: "No longer counts towards the item" },
  decision: { word: "Approval", isItem: true, result: "Not carried out yet, so a person is asked again" },
  claim: { word: "Claim", isItem: true },
};

function DependentRow({ kind, id, name }: Dependent): ReactNode {
  const { word, isItem, result } = KINDS[kind];
  return (
    <li className="flex gap-3 px-3 py-2">
      <span className="w-18 shrink-0 text-faint">{word}</span>
      <span className="wrap-anywhere min-w-0">
        {isItem ? (
          <Link href={`/inbox?item=${id}`} className="link font-medium">
            {name}
          </Link>
        ) : (
          <span className="font-medium">{name}</span>
        )}
        {result && <span className="block text-faint text-xs">{result}</span>}
      </span>
    </li>
  );
}

type ConfirmEndingProps = Omit<ComponentProps<typeof Confirm>, "children" | "disabled"> & {
  findDependents: () => Promise<{ dependents: Dependent[] }>;
};

/** Lists what rests on a user or a token, and cannot be confirmed until it has. */
export function ConfirmEnding({ findDependents, ...confirm }: ConfirmEndingProps): ReactNode {
  const query = useQuery({ queryKey: ["dependents", confirm.title], queryFn: findDependents, gcTime: 0 });
  const dependents = query.data?.dependents;
  return (
    <Confirm {...confirm} disabled={!dependents}>
      {!dependents && (query.error ? <ErrorNotice error={query.error} /> : <Skeleton className="h-5" />)}
      {dependents?.length === 0 && <p>Nothing else ends with this.</p>}
      {GROUPS.map(({ effect, title, note }) => {
        const members = dependents?.filter((dependent) => dependent.effect === effect) ?? [];
        return (
          members.length > 0 && (
            <div key={effect}>
              <h3 className="font-medium">{title}</h3>
              {note && <p className="text-faint text-xs">{note}</p>}
              <ul aria-label={title} className="mt-2 divide-y rounded-lg border">
                {members.map((dependent) => (
                  <DependentRow key={dependent.kind + dependent.id} {...dependent} />
                ))}
              </ul>
            </div>
          )
        );
      })}
    </Confirm>
  );
}
