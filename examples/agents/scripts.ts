import { PATTERN_SCRIPTS } from "../patterns/scripts";
import { auditor } from "../rehearsals/auditor";
import { drifter } from "../rehearsals/drifter";
import { judge } from "../rehearsals/judge";
import { lead } from "../rehearsals/lead";
import { looper } from "../rehearsals/looper";
import { overspender } from "../rehearsals/overspender";
import { pretender } from "../rehearsals/pretender";
import { rambler, secondRambler } from "../rehearsals/ramblers";
import { skimper } from "../rehearsals/skimper";
import { staller } from "../rehearsals/staller";
import { trainee } from "../rehearsals/trainee";
import { understudy } from "../rehearsals/understudy";
import { accountClerk } from "./account-clerk";
import { refundClerk } from "./refund-clerk";
import type { Script } from "./script";

/**
 * A script listed here is served as a model of the agent's name, and joins the sample team.
 *
 * The router matches a task against the text of every agent that has a capability. So that a rehearsal never catches
 * a real task, only those that take work over have one, and they say as little of themselves as they can.
 */
export const SCRIPTS: Script[] = [
  refundClerk,
  accountClerk,
  drifter,
  looper,
  pretender,
  skimper,
  staller,
  overspender,
  auditor,
  rambler,
  secondRambler,
  lead,
  trainee,
  understudy,
  judge,
  ...PATTERN_SCRIPTS,
];
