import { testGuard } from "../support/sdk/guard-suite";

testGuard("TypeScript");
