"use client";

import type { ReactNode } from "react";
import { ResourceList } from "../registry/resource-list";
import { BLANK_RULE, PolicyForm } from "./policy-form";
import { PolicyTrials } from "./policy-trials";
import { PolicyMode } from "./rule-row";

export function PolicyList(): ReactNode {
  return (
    <ResourceList
      kind="Policy"
      Form={PolicyForm}
      Trials={PolicyTrials}
      blank={{ rules: [BLANK_RULE] }}
      lesson="A policy says which tool calls run, which wait for a person and which are refused. Until there is one, reads run and every other call waits in the inbox."
      columns={[
        { title: "Mode", className: "w-28", cell: (policy) => <PolicyMode policy={policy} /> },
        { title: "Rules", className: "w-18", cell: (policy) => policy.rules.length },
        { title: "Limits", className: "w-18 max-sm:hidden", cell: (policy) => policy.limits.length },
        {
          title: "Governs",
          className: "w-64 max-xl:hidden",
          cell: ({ rules, limits }) =>
            [...new Set([...rules, ...limits].map(({ tool }) => tool ?? "dispatch"))].join(", "),
        },
      ]}
    />
  );
}
