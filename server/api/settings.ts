export type ApiSettings = {
  publicUrl: string;
  /** Nobody set WATCHBILL_PUBLIC_URL, so the console may be reached under names that we cannot know. */
  publicUrlIsDefault: boolean;
  secret: string;
  adminToken: string | undefined;
  /** Requests a second for one token or user. 0 lifts every rate. */
  rateLimit: number;
  /** Whose X-Forwarded-For is believed. */
  trustedProxies: string[];
};
