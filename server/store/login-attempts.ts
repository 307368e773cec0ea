import { db } from "./database";

export async function countAttempt(key: string, windowMs: number): Promise<{ count: number; resetsAt: Date }> {
  await db().loginAttempt.deleteMany({ where: { resetsAt: { lte: new Date() } } });
  return db().loginAttempt.upsert({
    where: { key },
    create: { key, count: 1, resetsAt: new Date(Date.now() + windowMs) },
    update: { count: { increment: 1 } },
  });
}

export async function forgiveAttempt(keys: string[]): Promise<void> {
  await db().$executeRaw`
    UPDATE auth_login_attempt SET count = count - 1
    WHERE key IN (SELECT key FROM auth_login_attempt WHERE key = ANY(${keys}) AND count > 0 ORDER BY key FOR UPDATE)`;
}
