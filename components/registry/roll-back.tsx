"use client";

import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { Resource, Versioned } from "@/server/contract/resources";
import { api } from "../data/trpc";
import { Confirm } from "../ui/confirm";
import { Changes } from "./changes";
import { specOf } from "./draft";
import { refreshRegistry } from "./queries";

type RollBackProps = { current: Versioned<Resource>; to: Versioned<Resource>; onClose: () => void };

export function RollBack({ current, to, onClose }: RollBackProps): ReactNode {
  // What was shown is what gets replaced: a change made meanwhile is a conflict.
  const [shown] = useState(current);
  const { kind, name, version } = shown;

  async function rollBack(): Promise<void> {
    try {
      await api.resources.save.mutate({ resources: [specOf(to)], expect: [{ kind, name, version }] });
      toast(`Rolled ${name} back to version ${to.version}`);
    } finally {
      await refreshRegistry();
    }
  }

  return (
    <Confirm
      title={`Roll back to version ${to.version}?`}
      description={`These changes are saved as version ${version + 1}. The history keeps every version.`}
      action="Roll back"
      onConfirm={rollBack}
      onClose={onClose}
    >
      <Changes before={specOf(shown)} after={specOf(to)} />
    </Confirm>
  );
}
