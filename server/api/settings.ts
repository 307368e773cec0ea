export type ApiSettings = {
  publicUrl: string;
  /** Nobody set WATCHBILL_PUBLIC_URL, so the console may be reached under names that we cannot know. */
  publicUrlIsDefault: boolean;
  secret: string;
  adminToken: string | undefined;
};
