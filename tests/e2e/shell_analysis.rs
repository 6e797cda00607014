//! The shell analysis against real bash, on generated lines whose programs only record their calls.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;

use crate::support::Scratch;

/// One write for each call, so the calls of a pipeline do not mix.
const STUB: &str = r#"#!/bin/bash
IFS=$'\037'
printf '%s\036' "$(pwd -P)$IFS${0##*/}$IFS$*" >> "$CALLS"
"#;

/// Arguments as they are written. `v` and `list` are set at the start of every script.
const WORDS: &[&str] = &[
    "plain",
    "'single ; data'",
    r#""double \" \$(data)""#,
    r"back\ slash",
    "con\\\ntinued",
    r"$'tab\there\x41'",
    "a{b,c}{1..2}",
    "~/file",
    "$v",
    "\"$v\"",
    "${v%% *}",
    "${v:+set}",
    "\"${list[@]}\"",
    "\"$PWD\"",
    "$(echo two words)",
    "\"`echo ticks`\"",
    "''",
    "é→",
    "mid#dle",
];

const WRAPPERS: &[&str] = &[
    "",
    "",
    "",
    "env A=1 ",
    "nice -n 1 ",
    "timeout -k 5 60 ",
    "command ",
    "B=2 ",
    "env -C / ",
    "stdbuf -o L ",
];

/// `@1` and `@2` are nested scripts, `@q` is one in quotes, `@s` a simple command and `@n` a fresh number.
const FORMS: &[&str] = &[
    "@1; @2",
    "@1\n@2",
    "{ @1; } && { @2; }",
    "false || { @1; }",
    "@s | @s",
    "( cd \"$HOME\" && @1 )",
    "( cd /usr; cd bin; cd ..; @1 )",
    "{ @1; } 2>/dev/null",
    "if @s; then @1; else @2; fi",
    "case a in b) @1;; a|c) @2;; esac",
    "for i@n in p 'q r'; do run @n \"$i@n\"; done",
    "while true; do @1; break; done",
    "f@n() { run @n $1 \"$2\"; @1; }; f@n x 'y z'",
    ": \"$( @1 )\"",
    ": ${unset@n:-$( @s )}",
    "cat <( @1 )",
    "[[ -z $( @s ) ]]",
    ":; time { @1; }",
    "bash -ec @q",
    "eval @q",
    "printf '%s\\n' @q | bash",
    "bash <<< @q",
    "( trap @q EXIT )",
    "printf '%s\\n' @q > \"$HOME/s@n\"; bash \"$HOME/s@n\"",
    "{ bash <<'E@n'\nrun @n 'in heredoc'\nE@n\n}",
    "{ cat <<'A@n' <<-B@n | @t\n$(data)\nA@n\n\tdata `run @n`\n\tB@n\n}",
    "echo p q | xargs -n 1 run @n",
    "c@n='run @n split'; $c@n",
    "{ @s # ; data\n}",
    ": 'data; $(data)' \"data | data\"",
];

const VARIABLES: &str = "v='one two'; list=(a 'b c'); ";

struct Generator {
    random: Rng,
    count: usize,
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn number(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    fn simple(&mut self) -> String {
        let (wrapper, program) = (self.pick(WRAPPERS), self.pick(&["run", "\\run", "r'u'n"]));
        let words: Vec<_> = (0..self.random.usize(..4)).map(|_| self.pick(WORDS)).collect();
        format!(
            "{wrapper}{program} {} {}{}",
            self.number(),
            words.join(" "),
            self.pick(&["", " 2>&1", " >/dev/null end"])
        )
    }

    fn script(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.simple();
        }
        let number = self.number();
        let mut pieces = self.pick(FORMS).split('@');
        let mut script = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (marker, text) = piece.split_at(1);
            script += &match marker {
                "n" => number.to_string(),
                "s" => self.simple(),
                "t" => format!("run {}", self.number()),
                "q" => {
                    format!("'{}'", format!("{VARIABLES}{}", self.script(depth - 1)).replace('\'', r"'\''"))
                }
                _ => self.script(depth - 1),
            };
            script += text;
        }
        script
    }
}

/// A predicted command in the form that the stub records.
fn as_call(command: &Value) -> String {
    let words = command["words"].as_array().unwrap().iter().map(|word| word["text"].as_str().unwrap());
    [command["folder"].as_str().unwrap_or("unknown")]
        .into_iter()
        .chain(words)
        .collect::<Vec<_>>()
        .join("\x1f")
}

#[test]
fn every_command_that_bash_runs_is_predicted_and_no_data_is() {
    let scratch = Scratch::new();
    let (stubs, calls) = (scratch.outside("stubs"), scratch.outside("calls"));
    for name in ["run", "data"] {
        scratch.write_executable(stubs.join(name), STUB);
    }
    let mut scratch = scratch.with_env("CALLS", &calls);
    let path = scratch.env.get_mut("PATH").unwrap();
    path.push(":");
    path.push(&stubs);

    for seed in 0..12 {
        let mut generator = Generator { random: Rng::with_seed(seed), count: 0 };
        let lines: Vec<_> = (0..25).map(|position| generator.script(1 + position % 3)).collect();
        let script = format!("{VARIABLES}{}", lines.join("\n"));
        scratch.write(&calls, "");
        scratch.run("bash", &["-c", &script]).succeeds();

        let explained = scratch.tenter(&["explain", "--json", &script]).json();
        assert_eq!(explained["problems"], serde_json::json!([]), "seed {seed}:\n{script}");
        let commands = explained["commands"].as_array().unwrap();
        assert!(commands.iter().all(|command| command["program"] != "data"), "seed {seed}:\n{script}");

        let predicted: BTreeSet<_> = commands.iter().map(as_call).collect();
        let recorded = scratch.read(&calls);
        assert!(recorded.matches('\x1e').count() >= 15, "seed {seed} ran too little:\n{script}");
        for call in recorded.split_terminator('\x1e') {
            assert!(predicted.contains(call), "seed {seed} missed {call:?} in:\n{script}");
        }
    }
}
