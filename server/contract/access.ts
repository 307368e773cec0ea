import { z } from "zod";

export const ROLES = ["admin", "operator", "approver", "viewer"] as const;
export const roleSchema = z.enum(ROLES);
export type Role = z.infer<typeof roleSchema>;

export type Permission = "read" | "operate" | "decide" | "configure";

/** Whoever can edit a tool or a policy can get round an approval, so only admins configure. */
export const PERMISSIONS: Record<Role, readonly Permission[]> = {
  admin: ["read", "operate", "decide", "configure"],
  operator: ["read", "operate"],
  approver: ["read", "decide"],
  viewer: ["read"],
};

export function can(role: Role, permission: Permission): boolean {
  return PERMISSIONS[role].includes(permission);
}

/** Who did something, as the record keeps it. A token acts under the id of the person who made it. */
export const actorSchema = z.object({ id: z.string(), name: z.string() });
export type Actor = z.infer<typeof actorSchema>;
