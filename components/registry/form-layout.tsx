"use client";

import { Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Json } from "@/server/contract/values";
import { Button, IconButton } from "../ui/button";
import { asList, inside, type Path } from "./draft";
import { useField } from "./draft-context";

export function FormSection({
  title,
  about,
  children,
}: {
  title: string;
  about?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="grid gap-x-10 gap-y-4 not-last:border-b not-last:pb-6 lg:grid-cols-[15rem_minmax(0,1fr)]">
      <div>
        <h2 className="font-semibold">{title}</h2>
        <div className="mt-1 text-muted">{about}</div>
      </div>
      <div className="flex min-w-0 flex-col gap-4">{children}</div>
    </section>
  );
}

export function FieldRow({ children }: { children: ReactNode }): ReactNode {
  return <div className="grid gap-3 sm:auto-cols-fr sm:grid-flow-col">{children}</div>;
}

export function ItemCard({
  label,
  onRemove,
  children,
}: {
  label: string;
  onRemove: () => void;
  children: ReactNode;
}): ReactNode {
  return (
    <fieldset aria-label={label} className="relative flex min-w-0 flex-col gap-3 rounded-lg border bg-sunken p-3">
      {children}
      <IconButton icon={Trash2} label={`Remove ${label}`} onClick={onRemove} className="absolute top-1.5 right-1.5" />
    </fieldset>
  );
}

export function AddButton({ noun, onClick }: { noun: string; onClick: () => void }): ReactNode {
  return (
    <Button size="sm" icon={Plus} className="self-start" onClick={onClick}>
      Add {noun}
    </Button>
  );
}

type ListFieldProps = { path: Path; noun: string; blank: Json; children: (item: Path) => ReactNode };

export function ListField({ path, noun, blank, children }: ListFieldProps): ReactNode {
  const { value, set } = useField(path);
  const items = asList(value);
  return (
    <>
      {[...items.keys()].map((index) => (
        // The length is in the key so that half-typed text never passes to the item that takes a removed one's place.
        <ItemCard
          key={`${index}/${items.length}`}
          label={`${noun} ${index + 1}`}
          onRemove={() => set(items.toSpliced(index, 1))}
        >
          {children(inside(path, index))}
        </ItemCard>
      ))}
      <AddButton noun={noun} onClick={() => set([...items, blank])} />
    </>
  );
}
