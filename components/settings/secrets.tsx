"use client";

import { KeyRound, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "../data/trpc";
import { ResourceLink } from "../registry/overview";
import { refreshRegistry, useSecrets } from "../registry/queries";
import { SecretDialog } from "../registry/secret-dialog";
import { Button, IconButton } from "../ui/button";
import { Section } from "../ui/card";
import { Confirm } from "../ui/confirm";
import { EmptyState, Notice } from "../ui/states";
import { Td, Th, Tr } from "../ui/table";
import { RelativeTime } from "../ui/time";
import { SettingsTable } from "./settings-table";

export function Secrets(): ReactNode {
  const [storing, setStoring] = useState<{ replacing?: string }>();
  const [deleting, setDeleting] = useState<string>();
  const secrets = useSecrets();
  const users = secrets.data?.find(({ name }) => name === deleting)?.usedBy ?? [];
  return (
    <Section
      title="Secrets"
      description="Stored encrypted. A value can be replaced, never read."
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setStoring({})}>
          New secret
        </Button>
      }
    >
      <SettingsTable
        label="Secrets"
        query={secrets}
        empty={
          <EmptyState icon={KeyRound} title="No secrets yet">
            Store an API key here, then pick it by name in an agent or a tool.
          </EmptyState>
        }
        head={
          <>
            <Th>Name</Th>
            <Th className="max-md:hidden">Used by</Th>
            <Th className="w-48 max-lg:hidden">Changed</Th>
            <Th className="w-36">
              <span className="sr-only">Actions</span>
            </Th>
          </>
        }
      >
        {({ name, usedBy, updatedAt, updatedBy }) => (
          <Tr key={name}>
            <Td className="font-medium font-mono">{name}</Td>
            <Td className="space-x-3 text-muted max-md:hidden">
              {usedBy.length === 0
                ? "Nothing"
                : usedBy.map((user) => <ResourceLink key={user.kind + user.name} {...user} />)}
            </Td>
            <Td className="text-muted max-lg:hidden">
              <RelativeTime at={updatedAt} /> by {updatedBy.name}
            </Td>
            <Td>
              <div className="flex justify-end gap-1">
                <Button size="sm" aria-label={`Replace ${name}`} onClick={() => setStoring({ replacing: name })}>
                  Replace
                </Button>
                <IconButton icon={Trash2} label={`Delete ${name}`} onClick={() => setDeleting(name)} />
              </div>
            </Td>
          </Tr>
        )}
      </SettingsTable>
      {storing && <SecretDialog {...storing} onClose={() => setStoring(undefined)} />}
      {deleting && (
        <Confirm
          title={`Delete ${deleting}?`}
          description="Its value cannot be recovered."
          disabled={users.length > 0}
          action="Delete secret"
          onConfirm={() => api.secrets.remove.mutate({ name: deleting }).then(refreshRegistry)}
          onClose={() => setDeleting(undefined)}
        >
          {users.length > 0 && (
            <Notice tone="warn" title="It cannot be deleted while these use it">
              <ul>
                {users.map((user) => (
                  <li key={user.kind + user.name}>
                    {user.kind} <ResourceLink {...user} />
                  </li>
                ))}
              </ul>
            </Notice>
          )}
        </Confirm>
      )}
    </Section>
  );
}
