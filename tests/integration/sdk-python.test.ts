import { beforeAll, describe } from "vitest";
import { preparePython } from "@/scripts/python.js";
import { testGuard } from "../support/sdk/guard-suite";

beforeAll(preparePython, 600_000);

describe("sync", () => testGuard("Python"));
describe("async", () => testGuard("async Python"));
