"use client";

import clsx from "clsx";
import { CopyPlus, Download, Ellipsis, Power, PowerOff, Trash2 } from "lucide-react";
import { DropdownMenu as Menu } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Link } from "@/components/ui/link";
import type { Resource, Versioned } from "@/server/contract/resources";
import { useCan } from "../data/session";
import { Button } from "../ui/button";
import { isBuiltIn } from "./built-in";
import { DeleteDialog } from "./delete-dialog";
import { EnablingDialog } from "./enabling";
import { exportHref, KINDS } from "./kinds";

const CONTENT = "z-50 w-52 rounded-lg border bg-raised p-1 shadow-pop";
const ITEM =
  "flex h-8 cursor-pointer items-center gap-2.5 rounded px-2 font-medium outline-none data-highlighted:bg-hover max-md:h-10";

export function ResourceMenu({
  resource,
  consequence,
}: {
  resource: Versioned<Resource>;
  consequence: string;
}): ReactNode {
  const { kind, name } = resource;
  const { noun, href } = KINDS[kind];
  const mayEdit = useCan("configure");
  const [asking, setAsking] = useState<"enabling" | "delete">();
  const close = (): void => setAsking(undefined);
  const isStored = !isBuiltIn(resource);
  if (!mayEdit && !isStored) return null;
  return (
    <>
      <Menu.Root modal={false}>
        <Menu.Trigger asChild>
          <Button variant="ghost" icon={Ellipsis} aria-label="More actions" />
        </Menu.Trigger>
        <Menu.Portal>
          <Menu.Content align="start" sideOffset={6} collisionPadding={8} className={CONTENT}>
            {mayEdit && (
              <Menu.Item asChild className={ITEM}>
                <Link href={`${href}?new=1&from=${name}`}>
                  <CopyPlus className="text-muted" />
                  Duplicate
                </Link>
              </Menu.Item>
            )}
            {isStored && (
              <Menu.Item asChild className={ITEM}>
                <a download href={exportHref({ kind, name })}>
                  <Download className="text-muted" />
                  Export as YAML
                </a>
              </Menu.Item>
            )}
            {mayEdit && "enabled" in resource && (
              <Menu.Item className={ITEM} onSelect={() => setAsking("enabling")}>
                {resource.enabled ? <PowerOff className="text-muted" /> : <Power className="text-muted" />}
                {resource.enabled ? "Disable" : "Enable"}
              </Menu.Item>
            )}
            {mayEdit && isStored && (
              <>
                <Menu.Separator className="-mx-1 my-1 border-t" />
                <Menu.Item className={clsx(ITEM, "text-bad")} onSelect={() => setAsking("delete")}>
                  <Trash2 />
                  Delete {noun}
                </Menu.Item>
              </>
            )}
          </Menu.Content>
        </Menu.Portal>
      </Menu.Root>
      {asking === "enabling" && "enabled" in resource && <EnablingDialog resource={resource} onClose={close} />}
      {asking === "delete" && <DeleteDialog kind={kind} name={name} consequence={consequence} onClose={close} />}
    </>
  );
}

export function ExportMenu({ kind }: Pick<Resource, "kind">): ReactNode {
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger asChild>
        <Button variant="ghost" icon={Download}>
          <span className="max-sm:sr-only">Export</span>
        </Button>
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content align="end" sideOffset={6} collisionPadding={8} className={CONTENT}>
          <Menu.Item asChild className={ITEM}>
            <a download href={exportHref({ kind })}>
              All {KINDS[kind].title.toLowerCase()}
            </a>
          </Menu.Item>
          <Menu.Item asChild className={ITEM}>
            <a download href={exportHref({})}>
              The whole registry
            </a>
          </Menu.Item>
          <Menu.Label className="px-2 py-1 text-faint text-xs">As YAML. Secrets go by name only.</Menu.Label>
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}
