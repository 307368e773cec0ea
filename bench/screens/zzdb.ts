// @ts-nocheck
import { startPrivatePostgres } from "@/server/boot/postgres/private-postgres";
import { withBenchServer } from "../support/bench-server";
import { multiply } from "./multiply";
import { recordOriginals } from "./record";
import { mkdirSync, writeFileSync } from "node:fs";
mkdirSync("/tmp/zz-pg",{recursive:true});
const p = await startPrivatePostgres("/tmp/zz-pg");
await withBenchServer(async s=>console.log(await multiply(p.url, await recordOriginals(s), 100000)),{DATABASE_URL:p.url});
writeFileSync("/tmp/wb/zzurl",p.url);
process.on("SIGTERM",async()=>{await p.stop();process.exit(0)}); setInterval(()=>{},1e6);
