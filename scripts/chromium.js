import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The headless shell comes first: the full browser draws a toolbar for every test, at a second of CPU each. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/**
 * The browser named by CHROMIUM_PATH or found on PATH. With neither, Playwright uses its own.
 * @returns {string | undefined}
 */
export function findChromium() {
  if (process.env.CHROMIUM_PATH) return process.env.CHROMIUM_PATH;
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}
