use super::{assert_gate_passes, begin};
use crate::support::{Scratch, have, tools_folder};

const LEGACY: &str = "#!/bin/sh\necho $1\n";

fn project(config: &str) -> Scratch {
    let scratch = Scratch::initialised().with_tools(&["shell"]);
    scratch.configure(config);
    begin(
        scratch,
        &[("legacy.sh", LEGACY), (".gitlab-ci.yml", "lint:\n  script: shfmt -d . && shellcheck *.sh\n")],
    )
}

#[test]
fn an_edit_is_formatted_and_linted() {
    if !have(&["shell"]) {
        return;
    }
    let scratch = project("");
    scratch.edit("-my run.sh", "#!/bin/sh\nif true;then\necho hi\nfi\n").is("pass").says("reformatted");
    assert_eq!(scratch.read("-my run.sh"), "#!/bin/sh\nif true; then\n\techo hi\nfi\n");
    scratch.edit("run.sh", LEGACY).is("block").says("run.sh:2").says("SC2086");
}

#[test]
fn the_gate_checks_what_was_written_through_the_shell() {
    if !have(&["shell"]) {
        return;
    }
    let scratch = project("");
    scratch.write("run.sh", "#!/bin/sh\necho   $1\n");
    scratch.stop().is("block").says("not formatted").says("SC2086");
    assert_eq!(scratch.read("run.sh"), "#!/bin/sh\necho   $1\n");
    scratch.write("run.sh", "#!/bin/sh\necho \"$1\"\n");
    assert_gate_passes(&scratch);
}

#[test]
fn only_adopt_excuses_findings_on_untouched_lines() {
    if !have(&["shell"]) {
        return;
    }
    for (preset, decision) in [("adopt", "pass"), ("standard", "block")] {
        let scratch = project(&format!("[settings.checks]\npreset = \"{preset}\"\n"));
        scratch.edit("legacy.sh", &format!("{LEGACY}echo end\n")).is(decision);
        scratch.stop().is(decision);
    }
}

#[test]
fn a_language_can_be_switched_off() {
    if !have(&["shell"]) {
        return;
    }
    let scratch = project("[settings.checks.languages.shell]\nenabled = false\n");
    scratch.edit("run.sh", LEGACY).says_nothing();
}

#[test]
fn a_clean_result_is_kept_until_the_file_its_config_or_the_tool_changes() {
    if !have(&["shell"]) {
        return;
    }
    let scratch = project("");
    let real = tools_folder("shell").join("bin/shellcheck");
    let counting = format!("#!/bin/sh\necho >>runs\nexec '{}' \"$@\"\n", real.display());
    scratch.write_executable(".venv/bin/shellcheck", &counting);
    let runs_after = |word: &str| {
        scratch.edit("run.sh", &format!("#!/bin/sh\necho {word}\n")).says_nothing();
        scratch.read("runs").len()
    };
    assert_eq!([runs_after("one"), runs_after("one"), runs_after("two")], [1, 1, 2]);
    scratch.write(".shellcheckrc", "disable=SC2034\n");
    assert_eq!([runs_after("two"), runs_after("two")], [3, 3]);
    scratch.write_executable(".venv/bin/shellcheck", &format!("{counting}# A newer version.\n"));
    assert_eq!(runs_after("two"), 4);
}
