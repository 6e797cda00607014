//! A call that is too large for the usual way of judging it is still judged rightly, or is asked about.

use crate::support::Scratch;

fn fill(scratch: &Scratch, folder: &str, files: usize) {
    std::fs::create_dir_all(scratch.path(folder)).unwrap();
    (0..files).for_each(|number| std::fs::write(scratch.path(format!("{folder}/a{number}.md")), "").unwrap());
}

#[test]
fn a_glob_is_judged_by_all_that_it_matches() {
    let scratch = Scratch::initialised();
    // The verdicts should not depend on how busy the machine is.
    scratch.configure("plugins.guards.timeout = 22");
    scratch.write(".env", "");
    scratch.write("node_modules/zzz/z.env", "");
    scratch.write("parts/z/.env", "");
    (0..70).for_each(|part| fill(&scratch, &format!("parts/{part}"), 1));
    fill(&scratch, ".", 400);
    fill(&scratch, "node_modules", 5000);
    (0..5).for_each(|package| fill(&scratch, &format!("node_modules/package{package}"), 5000));
    for line in [
        "rm -rf node_modules/*",
        "rm -f node_modules/*/*.md",
        "wc -l node_modules/*/*",
        "for f in node_modules/*/*.md; do wc -l $f; done",
        "for f in *.md; do mv $f ${f%.md}.txt; done",
        "for d in node_modules/*; do rm -rf \"$d\"; done",
    ] {
        scratch.before_shell(line).says_nothing();
    }
    for (line, rule) in [
        ("rm -f *", "policy-file"),
        ("for f in *; do rm \"$f\"; done", "policy-file"),
        ("for f in *; do rm \"${f%.toml}.toml\"; done", "policy-file"),
        ("for f in *; do rm $(basename $f); done", "policy-file"),
        ("for d in parts/*; do cat $d/.e*; done", "env-file"),
        ("for d in parts/*; do (cd $d; cat .e*); done", "env-file"),
        ("echo * | xargs -n1 rm", "policy-file"),
        ("ls node_modules/*/*.md; cat .e*", "env-file"),
        ("cat node_modules/*/*", "env-file"),
        ("cat .[[:alpha:]]nv", "env-file"),
    ] {
        scratch.before_shell(line).is("deny").says(&format!("{rule} (guards)"));
    }
    scratch.before_shell(&"ls node_modules/*/*; ".repeat(20)).is("ask").says("match too many files");
}

#[test]
fn every_word_of_a_long_list_gets_its_turn() {
    let scratch = Scratch::initialised();
    let branches = |count: usize| String::from_iter((0..count).map(|number| format!("b{number} ")));
    let lines = |words: &str| {
        [
            format!("for b in {words}; do git push origin $b; done"),
            format!("for r in one two; do for b in {words}; do git push $r $b; done; done"),
            format!("echo {words} | xargs -n1 git push origin"),
            format!("parallel git push origin ::: {words}"),
        ]
    };
    for count in [64, 65, 500] {
        lines(&branches(count)).iter().for_each(|line| drop(scratch.before_shell(line).says_nothing()));
        for line in lines(&(branches(count) + "+main")) {
            scratch.before_shell(&line).is("deny").says("force-push (guards)");
        }
    }
    scratch.before_shell(&lines(&(branches(6000) + "+main"))[0]).is("ask").says("unparsed-shell");
    scratch.before_shell("for x in {1..100}; do for y in {1..100}; do echo $x $y; done; done").says_nothing();

    scratch.write("a.py", "import os\n");
    let script = "s/x/y/;".repeat(100) + "s/import os/import os  # noqa/";
    scratch.before_shell(&format!("sed -i '{script}' a.py")).is("deny").says("lint-suppression");
}

#[test]
fn ten_million_short_lines_are_judged_in_little_memory() {
    let scratch = Scratch::initialised();
    scratch.configure("plugins.guards.timeout = 22");
    let text = "a\n".repeat(10_000_000);
    scratch.before_write("data.txt", &text).says_nothing();

    scratch.add_probe("probe", "[[guard]]\nname = \"g\"\n[defaults]\nattempt.action = \"event\"\n");
    scratch
        .before_write("data.txt", &text)
        .is("deny")
        .says("data.txt: the file has more than 2 million lines");
}
