import { deny, guard, shell } from "tenter";

// The name is that of a [[guard]] in plugin.toml. No decisions is a pass, and an exception is a deny.
guard("forbidden", function* () {
  // Everything that the line would run, also behind `sudo`, `bash -c` or `$(...)`.
  for (const command of shell.commands()) {
    if (command.program === "forbidden") {
      yield deny("forbidden", "The program `forbidden` may not run here.", "Ask the user how to go on.");
    }
  }
});
