import type { Script } from "../agents/script";
import { accountant, advocate, inspector } from "./advisers";
import { arbiter } from "./arbiter";
import { researcher, writer } from "./letter-desk";
import { counter, sorter } from "./review-desk";

export const PATTERN_SCRIPTS: Script[] = [
  advocate,
  accountant,
  inspector,
  arbiter,
  researcher,
  writer,
  sorter,
  counter,
];
