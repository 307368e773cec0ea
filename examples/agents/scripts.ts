import { accountClerk } from "./account-clerk";
import { refundClerk } from "./refund-clerk";
import type { Script } from "./script";

/** A script listed here is served as a model of the agent's name, and joins the sample team. */
export const SCRIPTS: Script[] = [refundClerk, accountClerk];
