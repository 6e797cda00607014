//! Commands that change what a package or image registry serves.

use tenter_sdk::shell::SimpleCommand;

use super::rules::{self, Rule};
use crate::options::{Grammar, Options};
use crate::words::listed;

/// The long options with a value that these tools take before their subcommand.
const LONG_VALUES: &[&str] = &[
    "--prefix",
    "--workspace",
    "--registry",
    "--userconfig",
    "--loglevel",
    "--filter",
    "--dir",
    "--cwd",
    "--directory",
    "--project",
    "--config",
    "--manifest-path",
    "--context",
    "--host",
    "--log-level",
    "--file",
    "--project-name",
    "--profile",
    "--env-file",
    "--project-directory",
    "--builder",
    "--namespace",
    "--connection",
    "--url",
    "--output",
    "--set",
    "--repo",
    "--tag",
    "--access",
    "--otp",
    "--tlscacert",
    "--tlscert",
    "--tlskey",
    "--cgroup-manager",
    "--include",
    "--exclude",
    "--jobs",
    "--cache",
    "--scope",
    "--globalconfig",
    "--cafile",
    "--proxy",
    "--https-proxy",
    "--logs-dir",
    "--auth-type",
    "--script-shell",
    "--workspace-concurrency",
    "--cache-dir",
    "--python-preference",
];

const IMAGE_TOOLS: &str = "docker docker-compose docker-buildx podman nerdctl buildah finch depot";

/// Programs, their other options that take a value, and their publishing subcommands.
const SUBCOMMANDS: &[(&str, &[&str], &[&str])] = &[
    (
        "npm",
        &["-w", "-C"],
        &[
            "publish",
            "pub",
            "publ",
            "publi",
            "publis",
            "unpublish",
            "deprecate",
            "dist-tag add",
            "dist-tag rm",
        ],
    ),
    (
        "pnpm",
        &["-F", "-C"],
        &["publish", "unpublish", "recursive publish", "changeset publish", "lerna publish"],
    ),
    ("yarn", &["-j"], &["publish", "npm publish", "changeset publish", "lerna publish"]),
    ("bun deno jsr lerna changeset vsce ovsx rush", &[], &["publish"]),
    ("cargo", &["-Z", "-C", "--color"], &["publish", "yank", "workspaces publish", "ws publish"]),
    ("twine", &[], &["upload"]),
    ("uv poetry hatch flit pdm rye maturin", &["-C", "-P", "--color"], &["publish", "upload"]),
    ("gem", &[], &["push", "yank"]),
    ("rake", &[], &["release"]),
    ("dotnet", &[], &["nuget push", "nuget delete"]),
    ("nuget choco", &[], &["push"]),
    ("dart flutter", &[], &["pub publish"]),
    ("mix", &[], &["hex.publish"]),
    ("pod", &[], &["trunk push"]),
    ("cabal stack conan anaconda", &[], &["upload"]),
    ("sbt", &[], &["publish", "publishSigned"]),
    ("helm", &["-n"], &["push", "cm-push"]),
    ("oras crane", &[], &["push", "cp", "copy", "tag", "delete"]),
    ("gh", &["-R"], &["release create", "release upload"]),
    (
        IMAGE_TOOLS,
        &["-c", "-H", "-l", "-f", "-p", "-o", "-t", "--progress", "--ansi"],
        &[
            "push",
            "image push",
            "manifest push",
            "compose push",
            "compose publish",
            "buildx imagetools create",
        ],
    ),
];

pub fn judge(command: &SimpleCommand) -> Option<&'static Rule> {
    // `npx` lets a program carry a version.
    let program = command.program.split('@').next()?;
    let entry = SUBCOMMANDS.iter().find(|(programs, ..)| listed(programs, program));
    let own_values = entry.map(|entry| entry.1).unwrap_or_default();
    let grammar = match program {
        // In these a word such as `-Pgithub` is one option with its value.
        "mvn" | "mvnw" => Grammar::with_values(&[
            "-P",
            "-D",
            "-T",
            "-f",
            "-s",
            "-pl",
            "-rf",
            "-gs",
            "--projects",
            "--resume-from",
        ])
        .with_single_dash_names(),
        "gradle" | "gradlew" => {
            Grammar::with_values(&["-P", "-D", "-x", "-p", "--exclude-task"]).with_single_dash_names()
        }
        "goreleaser" => Grammar::with_values(&[
            "-f",
            "-p",
            "--config",
            "--skip",
            "--parallelism",
            "--timeout",
            "--release-notes",
        ]),
        _ => Grammar::with_values(own_values).with_extra_values(LONG_VALUES),
    };
    let options = grammar.parse(command.arguments());
    // A word with `+` picks a Rust toolchain.
    let operands: Vec<&str> = options
        .operands
        .iter()
        .map(|word| word.text.as_str())
        .filter(|text| !text.starts_with('+'))
        // npm's `--color` may or may not be followed by its value.
        .skip_while(|text| listed("always auto never", text))
        .collect();
    let starts_with = |subcommand: &&str| {
        subcommand.split(' ').enumerate().all(|(index, word)| operands.get(index) == Some(&word))
    };
    let publishes = entry.is_some_and(|entry| entry.2.iter().any(starts_with))
        || publishes_otherwise(program, &options, &operands);
    let short_dry_run: &[&str] = match program {
        "cargo" | "dart" | "flutter" | "rake" => &["-n"],
        "gradle" | "gradlew" => &["-m"],
        "semantic-release" | "release-it" => &["-d"],
        _ => &[],
    };
    let dry_variable = command.variable("npm_config_dry_run").is_some_and(|value| value.text == "true");
    let rehearses = options.enabled(&["--dry-run"])
        || options.has(short_dry_run)
        || options.has(&["-h", "--help"])
        || (program == "gh" && options.enabled(&["-d", "--draft"]))
        || dry_variable;
    (publishes && !rehearses).then_some(&rules::PUBLISH)
}

fn publishes_otherwise(program: &str, options: &Options, operands: &[&str]) -> bool {
    match program {
        "yarn" => match operands {
            ["workspace", _, rest @ ..] | ["workspaces", "foreach", rest @ ..] => {
                matches!(rest, ["publish", ..] | ["npm", "publish", ..])
            }
            _ => false,
        },
        "cargo" => operands.first() == Some(&"release") && options.has(&["-x", "--execute"]),
        "mvn" | "mvnw" => operands
            .iter()
            .any(|goal| listed("deploy deploy:deploy deploy:deploy-file release:perform jib:build", goal)),
        "gradle" | "gradlew" => operands
            .iter()
            .filter_map(|task| task.rsplit(':').next())
            .any(|task| (task.starts_with("publish") && !task.ends_with("MavenLocal")) || task == "jib"),
        "skopeo" => match operands {
            ["copy", .., destination] => destination.starts_with("docker://"),
            ["sync", ..] => operands.contains(&"docker") && !operands.contains(&"dir"),
            _ => operands.first() == Some(&"delete"),
        },
        "ko" => {
            let pushes = !options.has(&["--push"]) || options.enabled(&["--push"]);
            matches!(operands, ["build" | "publish", ..]) && pushes && !options.has(&["-L", "--local"])
        }
        "goreleaser" => {
            let skips = options.values(&["--skip"]).iter().any(|steps| steps.text.contains("publish"));
            matches!(operands, [] | ["release", ..])
                && !skips
                && !options.has(&["--snapshot", "--skip-publish", "--version", "-v"])
        }
        "semantic-release" | "release-it" => !options.has(&["--version", "-v"]),
        _ if listed(IMAGE_TOOLS, program) => {
            let builds = operands.iter().take(2).any(|word| listed("build bake b", word))
                && !matches!(operands, ["run" | "exec", ..]);
            let to_registry = options
                .values(&["-o", "--output", "--set"])
                .iter()
                .any(|output| output.text.contains("type=registry") || output.text.contains("push=true"));
            builds && (options.enabled(&["--push"]) || to_registry)
        }
        _ => false,
    }
}
