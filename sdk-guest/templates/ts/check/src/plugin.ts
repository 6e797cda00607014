import { changes, check, error, files } from "tenter";

// The name is that of a [[check]] in plugin.toml. No findings is a pass.
check("fixme", function* () {
  // The files that the agent changed and that match `files` in plugin.toml.
  for (const path of changes.paths()) {
    const lines = files.readText(path)?.split("\n") ?? [];
    for (const [index, line] of lines.entries()) {
      if (line.includes("FIXME")) {
        const fix = "Finish it, and remove the mark.";
        yield error("fixme", "This line is marked FIXME.", { path, line: index + 1, fix });
      }
    }
  }
});
