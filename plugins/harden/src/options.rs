//! The settings, and the command line over them.

use std::ops::RangeInclusive;

use serde::Deserialize;

pub const USAGE: &str = "\
Usage: tenter harden [OPTIONS]

Mutation-tests the changed lines, then briefly runs the fuzz targets of their packages.

Options:
      --base REF           Take the changes since HEAD left REF, not just the uncommitted ones
      --budget SECONDS     Stop after this long, and say what was not reached
      --min-score PERCENT  Fail if the tests catch a smaller share of the mutants
      --json               Print the report as JSON
  -h, --help               Print this help

[settings.harden] in tenter.toml changes the defaults: 120 seconds and 70 percent.
";

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Options {
    pub budget: u32,
    pub min_score: u32,
    pub fuzz_seconds: u32,
    pub exclude: Vec<String>,
    pub copy: Vec<String>,
    #[serde(skip)]
    pub base: Option<String>,
    #[serde(skip)]
    pub json: bool,
    #[serde(skip)]
    pub help: bool,
}

impl Options {
    pub fn apply(&mut self, arguments: &[String]) -> Result<(), String> {
        let mut rest = arguments.iter().map(String::as_str);
        while let Some(argument) = rest.next() {
            let (name, joined) =
                argument.split_once('=').map_or((argument, None), |(name, value)| (name, Some(value)));
            let mut value = || {
                let given = joined.or_else(|| rest.next());
                given
                    .filter(|text| !text.is_empty() && !text.starts_with("--"))
                    .ok_or(format!("{name} needs a value."))
            };
            match name {
                "--base" => self.base = Some(value()?.to_owned()),
                "--budget" => self.budget = number(name, value()?, 1..=86_400)?,
                "--min-score" => self.min_score = number(name, value()?, 0..=100)?,
                "--json" if joined.is_none() => self.json = true,
                "--help" | "-h" if joined.is_none() => self.help = true,
                _ => return Err(format!("`{argument}` is not an option of tenter harden.")),
            }
        }
        Ok(())
    }
}

fn number(name: &str, text: &str, range: RangeInclusive<u32>) -> Result<u32, String> {
    let value = text.parse::<u32>().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| {
        format!("{name} takes a whole number from {} to {}, not `{text}`.", range.start(), range.end())
    })
}

#[cfg(test)]
mod tests {
    use super::Options;

    fn parse(line: &str) -> Result<Options, String> {
        let mut options = Options { budget: 120, min_score: 70, ..Options::default() };
        options.apply(&line.split_whitespace().map(String::from).collect::<Vec<_>>())?;
        Ok(options)
    }

    #[test]
    fn arguments_override_only_what_they_name() {
        let options = parse("--base=a=b --budget 9 --json").unwrap();
        assert_eq!(options.base.as_deref(), Some("a=b"));
        assert_eq!((options.budget, options.min_score, options.json), (9, 70, true));
    }

    #[test]
    fn mistakes_are_named() {
        for (line, expected) in [
            ("--base", "--base needs a value"),
            ("--base --json", "--base needs a value"),
            ("--budget 0", "from 1 to"),
            ("--budget 2m", "not `2m`"),
            ("--min-score 101", "from 0 to 100"),
            ("--json=yes", "`--json=yes` is not an option"),
            ("main", "`main` is not an option"),
        ] {
            assert!(parse(line).unwrap_err().contains(expected), "{line}");
        }
    }
}
