import { type CallerRole, can, PERMISSIONS, type Role } from "@/server/contract/access";

export function isWithin(role: CallerRole, outer: CallerRole): boolean {
  return PERMISSIONS[role].every((permission) => can(outer, permission));
}

/** The role that may do only what both may. Roles of which neither holds the other share only reading. */
export function commonRole(a: Role, b: Role): Role {
  if (isWithin(a, b)) return a;
  return isWithin(b, a) ? b : "viewer";
}
