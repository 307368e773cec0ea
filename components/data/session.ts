import { createContext, use } from "react";
import { can, type Permission } from "@/server/contract/access";
import type { Outputs } from "./trpc";

export type User = NonNullable<Outputs["session"]["state"]["user"]>;

export const UserContext = createContext<User | null>(null);

export function useUser(): User {
  const user = use(UserContext);
  if (!user) throw new Error("useUser needs the console's shell around it");
  return user;
}

/** Decides only what is offered. The server checks again. */
export function useCan(permission: Permission): boolean {
  return can(useUser().role, permission);
}
