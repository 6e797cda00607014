//! The terminal: everything that commands print goes through here, so that it stays text.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use crate::error::{Context, Error, Result};
use crate::text::printable;

/// A line on standard output.
pub(crate) fn say(text: impl Display) {
    write(&format!("{}\n", text.to_string().trim_end_matches('\n')));
}

/// A closed pipe ends the command quietly, as it does for `cat`.
pub(crate) fn write(text: &str) {
    // A diff of a file with CRLF line endings must keep them.
    let pieces: Vec<_> = text.split("\r\n").map(printable).collect();
    let mut stdout = io::stdout();
    if stdout.write_all(pieces.join("\r\n").as_bytes()).and_then(|()| stdout.flush()).is_err() {
        crate::exit(141);
    }
}

/// A line on standard error.
pub(crate) fn warn(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
}

pub(crate) fn say_json(value: &impl serde::Serialize) -> Result<()> {
    say(crate::text::json_safe(&serde_json::to_string_pretty(value).context("cannot encode JSON")?));
    Ok(())
}

/// Goes on only if the user agrees, or said `--yes` beforehand.
pub(crate) fn confirm(question: &str, yes: bool) -> Result<()> {
    if yes {
        return Ok(());
    }
    if !io::stdin().is_terminal() {
        let error = Error::new(format_args!("there is no terminal to ask: {question}"));
        return Err(error.hint("Nothing was changed. Run this in a terminal, or pass --yes."));
    }
    eprint!("{} [y/N] ", printable(question));
    let mut reply = String::new();
    io::stdin().read_line(&mut reply).context("cannot read the answer")?;
    match reply.trim().to_ascii_lowercase().as_str() {
        "y" | "yes" => Ok(()),
        _ => Err(Error::new("declined; nothing was changed")),
    }
}

/// A line that says what is happening, on a terminal only, until this is dropped.
pub(crate) fn progress(message: &str) -> indicatif::ProgressBar {
    let spinner = indicatif::ProgressBar::new_spinner().with_finish(indicatif::ProgressFinish::AndClear);
    spinner.set_message(crate::text::one_line(message));
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(std::time::Duration::from_millis(100));
    }
    spinner
}
