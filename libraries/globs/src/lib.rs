//! Lists of globs as people write them in the settings of a plugin.
//!
//! This crate is internal to tenter, and has no stable API.

use glob::{MatchOptions, Pattern};

pub struct Globs {
    included: Vec<Pattern>,
    excluded: Vec<Pattern>,
}

impl Globs {
    pub fn parse(texts: &[String]) -> Result<Self, String> {
        let mut globs = Self { included: Vec::new(), excluded: Vec::new() };
        for text in texts {
            let (list, glob) = text
                .strip_prefix('!')
                .map_or((&mut globs.included, text.as_str()), |rest| (&mut globs.excluded, rest));
            // As in .gitignore, a glob without a folder is meant for every folder.
            let glob = if glob.contains('/') {
                glob.trim_start_matches("./").to_owned()
            } else {
                format!("**/{glob}")
            };
            for variant in expand_braces(&glob) {
                list.push(
                    Pattern::new(&variant).map_err(|error| format!("`{text}` is not a glob: {error}"))?,
                );
            }
        }
        Ok(globs)
    }

    pub fn include(&self, path: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let any = |globs: &[Pattern]| globs.iter().any(|glob| glob.matches_with(path, options));
        (self.included.is_empty() || any(&self.included)) && !any(&self.excluded)
    }
}

/// The glob crate has no `{a,b}`, and globset would triple a plugin's size.
fn expand_braces(glob: &str) -> Vec<String> {
    let innermost = glob.split_once('}').and_then(|(start, end)| Some((start.rsplit_once('{')?, end)));
    match innermost {
        Some(((start, choices), end)) => {
            choices.split(',').flat_map(|one| expand_braces(&format!("{start}{one}{end}"))).collect()
        }
        None => vec![glob.into()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_take_braces_exclusions_and_bare_names() {
        let globs = Globs::parse(&["*.{md,txt}".into(), "!vendor/**".into()]).unwrap();
        let included = ["a.md", "docs/.b.txt", "vendor/c.md", "d.rs"].map(|path| globs.include(path));
        assert_eq!(included, [true, true, false, false]);
    }
}
