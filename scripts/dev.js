import "../bin/require-node.js";
import { prepare } from "./steps.js";

await prepare();
const { register } = await import("tsx/esm/api");
register();
await import("./watch.ts");
