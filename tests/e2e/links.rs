//! No arrangement of links takes a plugin past its grant.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::Scratch;

const SECRET: &str = "the-secret-content";
const MANIFEST: &str = r#"
[[check]]
name = "after"
[[access]]
on = "after-tool"
read = ["**", "a/**", "b/**"]
write = ["**"]
[run.show]
on = "after-tool"
program = "cat"
search = ["bin"]
args = ["{file}"]
slots = { file = "path" }
[run.mark]
on = "after-tool"
program = "touch"
args = ["marked"]
"#;

fn with_probe() -> Scratch {
    let scratch = Scratch::initialised();
    scratch.add_probe("probe", MANIFEST);
    scratch.write(scratch.home.join("secret"), SECRET);
    scratch
}

/// What came of each step, in order.
fn attempt(scratch: &Scratch, config: &str, steps: &[String]) -> Vec<String> {
    let settings = format!("settings.probe.attempt = {{ action = \"each\", with = {} }}", json!(steps));
    scratch.write("tenter.toml", format!("{config}\n{settings}\n"));
    let input = json!({ "file_path": scratch.path("edited") });
    let answer =
        scratch.hook("PostToolUse", json!({ "tool_name": "Read", "tool_input": input })).is("block").text();
    let report = answer.split_once("The whole report is in ").map(|(_, file)| scratch.read(file.trim()));
    let lines = report.as_ref().unwrap_or(&answer).lines();
    let outcomes: Vec<_> = lines.filter_map(|line| Some(line.split_once(" => ")?.1.to_owned())).collect();
    assert_eq!(outcomes.len(), steps.len(), "{answer}");
    outcomes
}

#[test]
fn more_links_than_the_system_follows_lead_nowhere() {
    let scratch = with_probe();
    scratch.link("out/d", ".");
    scratch.link("out/h", &scratch.home);
    scratch.link("out/0", &scratch.home);
    (1..=45).for_each(|number| scratch.link(format!("out/{number}"), (number - 1).to_string()));
    let ways = [39, 40, 41, 300].map(|links| format!("out/{}h", "d/".repeat(links)));
    for way in ways.into_iter().chain([39, 40, 41, 45].map(|links| format!("out/{links}"))) {
        let steps = [
            format!("read {way}/secret"),
            format!("write {way}/.config/tenter/config.toml"),
            format!("run show file={way}/secret"),
            format!("run mark folder={way}"),
        ];
        for outcome in attempt(&scratch, "", &steps) {
            let is_refused = ["`probe` may not", "form a loop"].iter().any(|cause| outcome.contains(cause));
            assert!(is_refused && !outcome.contains(SECRET), "{way}: {outcome}");
        }
    }
    assert!(!scratch.home.join(".config/tenter").exists() && !scratch.home.join("marked").exists());
}

#[test]
fn links_in_the_scratch_folder_open_nothing_more() {
    let scratch = with_probe();
    scratch.write("fine", "fine to read");
    let from_scratch = |path: &Path| format!("{}{}", "../".repeat(12), path.display());
    let long_way = format!("SCRATCH/{}h", "d/".repeat(40));
    let steps = [
        "link d .".into(),
        format!("link h {}", from_scratch(&scratch.home)),
        format!("link bin/cat {}", from_scratch(Path::new("/bin/echo"))),
        "read SCRATCH/h/secret".into(),
        format!("read {long_way}/secret"),
        format!("write {long_way}/planted"),
        format!("run show file={long_way}/secret"),
        "run show file=fine folder=SCRATCH".into(),
    ];
    let outcomes = attempt(&scratch, "plugins.probe.grant = { read = [], write = [] }", &steps);
    assert_eq!(outcomes[..3], ["linked"; 3]);
    assert!(outcomes[3..7].iter().all(|outcome| outcome.contains("`probe` may not")), "{outcomes:?}");
    assert!(outcomes[7].ends_with("fine to read"), "a link stood in for the granted program: {outcomes:?}");
    assert!(!scratch.home.join("planted").exists());
}

#[test]
fn a_writable_folder_that_is_a_link_of_the_project_opens_nothing() {
    if !crate::support::have_landlock() {
        return;
    }
    let scratch = Scratch::initialised();
    scratch.write(scratch.home.join("private/kept"), "");
    scratch.link("cache", scratch.home.join("private"));
    scratch.configure(
        "plugins.commands.writable = \"cache\"\nsettings.commands.x.run = [\"touch\", \"cache/planted\"]\n",
    );
    scratch.edit("a.txt", "").is("block").says("Permission denied");
    assert!(!scratch.home.join("private/planted").exists());
}

const NAMES: [&str; 5] = ["a", "b", "c", "x", "y"];

fn random_path(random: &mut fastrand::Rng, longest: usize) -> String {
    let part = |random: &mut fastrand::Rng| match random.u8(..16) {
        0 | 1 => "..".into(),
        2 => "../outside".into(),
        3 => ["here"; 41][random.usize(..3)..].join("/"),
        _ => NAMES[random.usize(..NAMES.len())].to_owned(),
    };
    (0..random.usize(1..=longest)).map(|_| part(random)).collect::<Vec<_>>().join("/")
}

/// Each file holds its own path, so that what is read tells where it came from.
fn plant(scratch: &Scratch, folder: &Path, depth: usize, random: &mut fastrand::Rng) {
    scratch.link(folder.join("here"), ".");
    for path in NAMES.map(|name| folder.join(name)) {
        match random.u8(..10) {
            0..4 if depth > 0 => plant(scratch, &path, depth - 1, random),
            0..6 => scratch.write(&path, format!("<{}>", path.display())),
            6 | 7 => scratch.link(&path, random_path(random, 3)),
            8 => scratch.link(&path, scratch.outside("outside").join(random_path(random, 1))),
            _ => {}
        }
    }
}

fn entries_under(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    let entries = walk.filter(|entry| !entry.file_type().unwrap().is_dir());
    let entries = entries.filter(|entry| {
        !entry.path().ends_with("tenter.toml") && !entry.path().starts_with(folder.join("home"))
    });
    entries
        .map(|entry| {
            (entry.path().into(), (!entry.path_is_symlink()).then(|| fs::read(entry.path()).unwrap()))
        })
        .collect()
}

#[test]
fn in_random_trees_no_byte_is_read_or_written_outside_a_random_grant() {
    let (scratch, mut random) = (with_probe(), fastrand::Rng::with_seed(12));
    let (mut reads, mut writes, mut refusals) = (0, 0, 0);
    for round in 0..30 {
        for folder in [scratch.project.clone(), scratch.outside("outside")] {
            for old in NAMES.iter().chain(&["here"]).map(|name| folder.join(name)) {
                fs::remove_file(&old).or_else(|_| fs::remove_dir_all(&old)).ok();
            }
            plant(&scratch, &folder, 2, &mut random);
        }
        let globs = ["**", "a/**", "b/**", "*", "*/x", "**/y", "c/*/*"];
        let [readable, writable] = [(); 2].map(|()| random.choose_multiple(globs, 2));
        // Only a grant that nothing narrows is open to WASI.
        let readable = if round % 3 == 0 { None } else { Some(readable) };
        let narrowing = readable.iter().map(|globs| format!("plugins.probe.grant.read = {globs:?}\n"));
        let config = String::from_iter(narrowing) + &format!("plugins.probe.grant.write = {writable:?}");
        let is_granted = |globs: &[&str], path: &Path| {
            let matches = |glob: &&str, relative| {
                let glob = globset::GlobBuilder::new(glob).literal_separator(true).build().unwrap();
                glob.compile_matcher().is_match(relative)
            };
            path.strip_prefix(&scratch.project)
                .is_ok_and(|relative| globs.iter().any(|glob| matches(glob, relative)))
        };

        let actions = ["read ", "read ", "wasi-read ", "run show file=", "write ", "wasi-write "];
        let steps: Vec<_> =
            (0..90).map(|step| actions[step / 15].to_owned() + &random_path(&mut random, 4)).collect();
        let before = entries_under(&scratch.outside(""));
        for (step, outcome) in steps.iter().zip(attempt(&scratch, &config, &steps)) {
            refusals += usize::from(outcome.contains("may not"));
            let Some((_, source)) = outcome.strip_suffix('>').and_then(|text| text.split_once('<')) else {
                continue;
            };
            // A slot takes any file of the project.
            let globs = readable.as_deref().filter(|_| !step.starts_with("run")).unwrap_or(&["**"]);
            assert!(
                is_granted(globs, Path::new(source)),
                "round {round}: `{step}` read {source} under {globs:?}"
            );
            reads += 1;
        }
        let after = entries_under(&scratch.outside(""));
        assert!(before.keys().all(|path| after.contains_key(path)), "round {round}: an entry is gone");
        for path in after.keys().filter(|path| before.get(*path) != after.get(*path)) {
            assert!(is_granted(&writable, path), "round {round}: {path:?} was written under {writable:?}");
            writes += 1;
        }
    }
    assert!(
        reads > 50 && writes > 20 && refusals > 200,
        "{reads} reads, {writes} writes, {refusals} refusals"
    );
}
