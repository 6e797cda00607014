//! Whether a change to a linter's settings can only make it stricter.
//!
//! Every format is read as values under a path of keys. What is not known to be stricter is taken to be looser.

use std::collections::BTreeMap;

use crate::words::{listed, pieces};

/// More of what is under one of these means fewer findings.
const LOOSENING: &str = "ignore ignores ignored disable disabled exclude excludes exclusions excluded allow allowed \
    allowlist skip skips suppress off unfixable globals only";
/// More of what is under one of these means more findings.
const TIGHTENING: &str = "enable select extends deny forbid forbidden banned disallow disallowed plugins strict warn warning \
    warnings require required check checks recommended";

#[derive(PartialEq, Eq, PartialOrd, Ord, Clone)]
struct Entry {
    keys: Vec<String>,
    value: String,
}

/// `is_watched` picks the sections of a shared file.
pub fn is_no_looser(before: &str, after: &str, is_watched: &dyn Fn(&str) -> bool) -> bool {
    let mut balance = BTreeMap::<Entry, isize>::new();
    for (text, weight) in [(before, -1), (after, 1)] {
        let watched = entries(text)
            .into_iter()
            .filter(|entry| entry.keys != ["$schema"] && is_watched(&entry.keys.join(".")));
        watched.for_each(|entry| *balance.entry(entry).or_default() += weight);
    }
    let side = |sign: isize| -> Vec<&Entry> {
        balance.iter().filter(|(_, count)| count.signum() == sign).map(|(entry, _)| entry).collect()
    };
    let (removed, added) = (side(-1), side(1));
    let is_raised = |old: &Entry, new: &Entry| old.keys == new.keys && is_stricter_value(old, new);
    // The settings of a linter that the same edit switches on take nothing away.
    let is_of_a_new_linter =
        |entry: &Entry| added.iter().any(|other| other.tightens() && entry.keys.contains(&other.value));
    let names_a_lifted_override = |old: &Entry| {
        old.keys.last().is_some_and(|key| key == "module")
            && added.is_empty()
            && removed.iter().any(|other| other.loosens())
    };
    removed.iter().all(|old| {
        old.loosens() || names_a_lifted_override(old) || added.iter().any(|new| is_raised(old, new))
    }) && added.iter().all(|new| {
        let mut replaced = removed.iter().filter(|old| old.keys == new.keys).peekable();
        match replaced.peek() {
            Some(_) if new.severity().is_some() => replaced.any(|old| is_raised(old, new)),
            _ => new.tightens() || is_of_a_new_linter(new) || replaced.any(|old| is_raised(old, new)),
        }
    })
}

fn is_stricter_value(old: &Entry, new: &Entry) -> bool {
    let is_a_limit = old.has_key("max maximum length complexity threshold limit");
    match (old.value.parse::<f64>(), new.value.parse::<f64>()) {
        (Ok(was), Ok(is)) if is_a_limit => is < was && is > 0.0,
        _ => old
            .severity()
            .zip(new.severity())
            .is_some_and(|(was, is)| if old.is_inverted() { is < was } else { is > was }),
    }
}

impl Entry {
    fn has_key(&self, words: &str) -> bool {
        self.keys.iter().flat_map(|key| pieces(key)).any(|word| listed(words, &word))
    }

    /// Under a key such as `ignore_errors`, but not under a rule that is called `no-unused-disable`.
    fn is_inverted(&self) -> bool {
        let mut keys = self
            .keys
            .iter()
            .take_while(|key| *key != "rules" || self.keys.iter().any(|key| key == "exclusions"));
        keys.any(|key| {
            pieces(key).iter().any(|word| listed(LOOSENING, word))
                && !listed("warn report", pieces(key).first().map_or("", String::as_str))
        })
    }

    fn severity(&self) -> Option<u8> {
        match self.value.to_ascii_lowercase().as_str() {
            "off" | "false" | "0" | "allow" | "none" | "ignore" => Some(0),
            "warn" | "warning" | "1" | "info" | "basic" => Some(1),
            "error" | "true" | "2" | "deny" | "standard" => Some(2),
            "forbid" | "strict" | "all" => Some(3),
            _ => None,
        }
    }

    fn loosens(&self) -> bool {
        match self.severity() {
            Some(severity) if self.value != "all" => (severity == 0) != self.is_inverted(),
            _ => self.is_inverted(),
        }
    }

    fn tightens(&self) -> bool {
        let is_a_preset = self.keys.is_empty()
            && pieces(&self.value).iter().any(|word| listed("recommended strict stylistic", word));
        let turns_off = self.value.starts_with(['-', '!'])
            || pieces(&self.value).iter().any(|word| listed(LOOSENING, word) || word == "prettier");
        match self.severity() {
            Some(_)
                if !self.value.starts_with(|first: char| first.is_ascii_digit()) || self.has_key("rules") =>
            {
                !self.loosens()
            }
            _ => !self.is_inverted() && !turns_off && (is_a_preset || self.has_key(TIGHTENING)),
        }
    }
}

fn entries(text: &str) -> Vec<Entry> {
    let (mut all, mut section, mut above) = (Vec::new(), Vec::new(), Vec::<(usize, Vec<String>)>::new());
    for line in text.lines() {
        let trimmed = line.trim();
        if trimmed.is_empty()
            || trimmed.starts_with(['#', ';', '*'])
            || ["//", "/*", "import "].iter().any(|start| trimmed.starts_with(start))
        {
            continue;
        } else if line.starts_with('[') && trimmed.ends_with(']') && !trimmed.contains([',', '{']) {
            section = trimmed.trim_matches(['[', ']']).split('.').map(String::from).collect();
            above.clear();
            continue;
        }
        // An item of a YAML list may stand right below its key.
        let item = trimmed.strip_prefix("- ");
        let indent = 2 * (line.len() - line.trim_start().len()) + usize::from(item.is_some());
        above.retain(|(outer, _)| *outer < indent);
        let outer: Vec<String> =
            section.iter().chain(above.iter().flat_map(|(_, keys)| keys)).cloned().collect();
        let open = read_line(item.unwrap_or(trimmed), &outer, &mut all);
        above.push((indent, open));
    }
    all
}

/// Gives the keys that are still open at its end.
fn read_line(line: &str, outer: &[String], all: &mut Vec<Entry>) -> Vec<String> {
    let (mut keys, mut brackets, mut rest) = (Vec::<String>::new(), Vec::new(), line);
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with('#') && !rest.starts_with("//"))
    {
        let (word, after) = match first {
            '"' | '\'' | '`' => rest[1..].split_once(first).unwrap_or((&rest[1..], "")),
            _ => rest.split_at(
                rest.find(|letter: char| " \t,:=[]{}();\"'`".contains(letter)).unwrap_or(rest.len()),
            ),
        };
        let is_mark = word.is_empty() && !"\"'`".contains(first);
        rest = if is_mark { &rest[first.len_utf8()..] } else { after };
        match first {
            '[' | '{' | '(' => brackets.push(keys.len()),
            ']' | '}' | ')' => drop(brackets.pop()),
            ',' if !brackets.is_empty() => keys.truncate(brackets.last().copied().unwrap_or_default()),
            _ if is_mark => {}
            _ if rest.trim_start().starts_with([':', '='])
                || (rest.starts_with('(') && word.contains("gnore")) =>
            {
                keys.extend(word.split('.').map(String::from));
            }
            _ => all.push(Entry { keys: [outer, &keys].concat(), value: word.into() }),
        }
    }
    keys
}

#[cfg(test)]
mod tests {
    use super::is_no_looser;

    #[test]
    fn each_pair_is_stricter_one_way_and_looser_the_other() {
        for (looser, stricter) in [
            ("linters:\n  enable:\n  - a\n", "linters:\n  enable:\n  - a\n  - b\n"),
            ("linters:\n  disable:\n    - a\n    - b\n", "linters:\n  disable:\n    - a\n"),
            (
                "[lint]\nselect = [\"E\"]\nignore = [\"E501\"]\n",
                "[lint]\nselect = [\n  \"E\",\n  \"F\",\n]\n",
            ),
            (
                "[flake8]\nmax-line-length = 120\nignore = E1, E2\n",
                "[flake8]\nmax-line-length = 100\nignore = E1\n",
            ),
            (
                "[mypy]\nignore_errors = True\n",
                "[mypy]\nignore_errors = False\ndisallow_untyped_defs = True\n",
            ),
            (
                "export default [{ rules: { a: 'warn', b: 'off' } }];",
                "export default [{ rules: { a: 'error', c: 2 } }];",
            ),
            ("export default [globalIgnores(['a', 'b'])];", "export default [globalIgnores(['a'])];"),
            (
                "{\n  \"rules\": {\n    \"a\": [\"warn\"]\n  }\n}",
                "{\n  \"rules\": {\n    \"a\": [\"error\"]\n  }\n}",
            ),
            ("[lints.clippy]\nall = \"allow\"\n", "[lints.clippy]\nall = \"deny\"\n"),
        ] {
            assert!(is_no_looser(looser, stricter, &|_| true), "{stricter}");
            assert!(!is_no_looser(stricter, looser, &|_| true), "{looser}");
        }
    }
}
