"use client";

import { Compass } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/states";

export default function NotFound(): ReactNode {
  return (
    <main>
      <EmptyState
        icon={Compass}
        title="There is no such page"
        actions={<ButtonLink href="/">Go to the dashboard</ButtonLink>}
      />
    </main>
  );
}
