#!/usr/bin/env node
import "./require-node.js";

import("../dist/main.js");
