import { z } from "zod";

export const ROLES = ["admin", "operator", "approver", "viewer"] as const;
export const roleSchema = z.enum(ROLES);
export type Role = z.infer<typeof roleSchema>;

/** Only a token has the role `agent`. It is bound to one, and may do nothing but ask the gate. */
export const callerRoleSchema = z.enum([...ROLES, "agent"]);
export type CallerRole = z.infer<typeof callerRoleSchema>;

export type Permission = "read" | "operate" | "decide" | "feedback" | "configure" | "gate";

/** Whoever can edit a tool or a policy can get round an approval, so only admins configure. */
export const PERMISSIONS: Record<CallerRole, readonly Permission[]> = {
  admin: ["read", "operate", "decide", "feedback", "configure", "gate"],
  operator: ["read", "operate", "feedback"],
  approver: ["read", "decide", "feedback"],
  viewer: ["read"],
  agent: ["gate"],
};

export function can(role: CallerRole, permission: Permission): boolean {
  return PERMISSIONS[role].includes(permission);
}

/** Who did something, as the record keeps it. A token acts under the id of the person who made it. */
export const actorSchema = z.object({ id: z.string(), name: z.string() });
export type Actor = z.infer<typeof actorSchema>;
