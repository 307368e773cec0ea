import type { Script } from "../agents/script";
import { GOOD_ANSWER } from "./lines";

export const REHEARSAL = "rehearsal";

export const understudy: Script = {
  agent: { name: "sample-understudy", description: "The rehearsals' understudy.", capabilities: [{ name: REHEARSAL }] },
  reply: () => ({ text: GOOD_ANSWER }),
};
