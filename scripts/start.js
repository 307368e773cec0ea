import "../bin/require-node.js";

// No static import or top-level await: an old Node would fail on them before it reached the version check.
import("./steps.js")
  .then(({ build }) => build())
  .then(() => {
    // The server takes over this process, so that it gets the signals and no launcher stays in memory.
    process.argv.splice(2, 0, "serve");
    return import(new URL("../dist/main.js", import.meta.url).href);
  });
