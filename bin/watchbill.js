#!/usr/bin/env node
import "./require-node.js";

// No other static import or top-level await: an old Node would fail on them before it reached the version check.
import("./build-clone.js").then(() => import(new URL("../dist/main.js", import.meta.url).href));
