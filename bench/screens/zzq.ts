// @ts-nocheck
import { readFileSync } from "node:fs";
import { openDatabase, closeDatabase } from "@/server/store/database";
import * as d from "@/server/store/reports/delegations";
import { peopleIn } from "@/server/store/reports/people";
import { remediesIn } from "@/server/store/reports/supervision";
import { readSummary } from "@/server/commands/read-report";
openDatabase(readFileSync("/tmp/wb/zzurl","utf8"));
const t=async(n,f)=>{const ts=[];for(let i=0;i<7;i++){const a=performance.now();await f();ts.push(Math.round(performance.now()-a))}console.log(n,ts.join(" "))};
for (const s of [{from:new Date(Date.now()-99*864e5),to:null},{label:"team=billing",from:null,to:null}]) { console.log(s);
 await t("count",()=>d.countDelegations(s)); await t("top",()=>d.topFailureReasons(s)); await t("people",()=>peopleIn(s)); await t("rem",()=>remediesIn(s));
 await t("summary",()=>readSummary({label:s.label,timeZone:"UTC"})); for (const by of ["agent","pattern"]) await t(by,()=>d.countByName(s,by)); }
await closeDatabase();
