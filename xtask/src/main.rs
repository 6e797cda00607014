//! Chores of this repository that are too much for a shell script.

mod layers;
mod manifest_section;
#[cfg(test)]
mod scratch;
mod stage;

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

const USAGE: &str = "usage: cargo xtask COMMAND
  stage                                  remake the committed copies of shared files
  stage --check                          fail if a copy is out of date, or a link is committed
  layers                                 fail if a host crate has a module cycle, or an inner one uses the terminal
  add-manifest COMPONENT OUTPUT PART...  write the component with the joined parts as its manifest";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[&str]) -> Result<()> {
    match arguments {
        ["stage"] => stage::update(&repository()?),
        ["stage", "--check"] => fail_on(&stage::problems(&repository()?)?),
        ["layers"] => fail_on(&layers::problems(&repository()?)?),
        ["add-manifest", component, output, parts @ ..] if !parts.is_empty() => {
            manifest_section::add(component, output, parts)
        }
        _ => bail!("{USAGE}"),
    }
}

/// Asked for at run time, because checkouts that share a target folder also share this binary.
fn repository() -> Result<PathBuf> {
    let xtask = env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
    Ok(Path::new(&xtask).parent().context("xtask is not in a repository")?.to_owned())
}

fn fail_on(problems: &[String]) -> Result<()> {
    if !problems.is_empty() {
        bail!("{}", problems.join("\n"));
    }
    Ok(())
}
