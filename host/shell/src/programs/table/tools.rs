//! Development tools with a way to run a command, such as `uv run` and `git rebase -x`.

use super::entry::{RUNNER, Rest, TRANSPARENT, Wrapper};
use crate::options::Grammar;

const UV: Grammar = Grammar::with_values(&[
    "-C",
    "-f",
    "-i",
    "-p",
    "-P",
    "-w",
    "--with",
    "--with-editable",
    "--with-requirements",
    "--python",
    "--package",
    "--project",
    "--directory",
    "--extra",
    "--no-extra",
    "--group",
    "--no-group",
    "--only-group",
    "--env-file",
    "--index",
    "--default-index",
    "--index-url",
    "--extra-index-url",
    "--find-links",
    "--from",
    "--config-file",
    "--cache-dir",
    "--color",
    "--resolution",
    "--prerelease",
    "--exclude-newer",
    "--link-mode",
    "--python-platform",
    "--index-strategy",
]);
const NPM: Grammar = Grammar::with_values(&[
    "-c",
    "-p",
    "-w",
    "--package",
    "--call",
    "--workspace",
    "--prefix",
    "--registry",
    "--cache",
    "--userconfig",
    "--loglevel",
]);
const GIT: Grammar = Grammar::with_values(&[
    "-c",
    "-C",
    "--git-dir",
    "--work-tree",
    "--namespace",
    "--config-env",
    "--exec",
    "--onto",
    "--strategy",
    "--strategy-option",
]);

pub(super) const WRAPPERS: &[Wrapper] = &[
    Wrapper {
        names: &["uv"],
        subcommands: &[&["run"]],
        grammar: UV,
        folder_options: &["--directory"],
        ..RUNNER
    },
    Wrapper {
        names: &["uv"],
        subcommands: &[&["tool"], &["run"]],
        grammar: UV,
        folder_options: &["--directory"],
        ..RUNNER
    },
    Wrapper { names: &["uvx"], grammar: UV, folder_options: &["--directory"], ..RUNNER },
    Wrapper {
        names: &["poetry"],
        subcommands: &[&["run"]],
        grammar: Grammar::with_values(&["-C", "-P", "--directory", "--project"]),
        folder_options: &["-C", "--directory"],
        ..RUNNER
    },
    Wrapper {
        names: &["pipenv", "pdm", "hatch", "rye", "pixi", "pipx"],
        subcommands: &[&["run"]],
        grammar: Grammar::with_values(&[
            "-e",
            "-p",
            "--python",
            "--project",
            "--env",
            "--environment",
            "--spec",
        ]),
        ..RUNNER
    },
    Wrapper {
        names: &["conda", "mamba", "micromamba"],
        subcommands: &[&["run"]],
        grammar: Grammar::with_values(&["-n", "-p", "--name", "--prefix", "--cwd"]),
        folder_options: &["--cwd"],
        ..RUNNER
    },
    Wrapper {
        names: &["bundle", "bundler", "rbenv", "pyenv", "asdf"],
        subcommands: &[&["exec"]],
        grammar: Grammar::with_values(&["--gemfile"]),
        ..RUNNER
    },
    Wrapper { names: &["npx", "bunx", "pnpx"], grammar: NPM, script_options: &["-c", "--call"], ..RUNNER },
    Wrapper {
        names: &["npm"],
        subcommands: &[&["exec", "x"]],
        grammar: NPM,
        script_options: &["-c", "--call"],
        ..RUNNER
    },
    Wrapper {
        names: &["pnpm", "yarn", "bun"],
        subcommands: &[&["exec", "dlx", "x"]],
        grammar: Grammar::with_values(&[
            "-C",
            "-F",
            "-p",
            "--dir",
            "--cwd",
            "--filter",
            "--package",
            "--resume-from",
        ]),
        folder_options: &["-C", "--dir", "--cwd"],
        ..RUNNER
    },
    Wrapper {
        names: &["nix"],
        subcommands: &[&["develop", "shell"]],
        rest: Rest::After(&["-c", "--command"]),
        ..RUNNER
    },
    Wrapper {
        names: &["nix-shell"],
        grammar: Grammar::with_values(&["-A", "-I", "--run", "--command", "--attr"]),
        rest: Rest::Nothing,
        script_options: &["--run", "--command"],
        ..RUNNER
    },
    Wrapper {
        names: &["tmux"],
        subcommands: &[&["new", "new-session", "neww", "new-window", "splitw", "split-window"]],
        grammar: Grammar::with_values(&[
            "-c", "-e", "-f", "-F", "-L", "-l", "-n", "-p", "-s", "-S", "-t", "-x", "-y",
        ]),
        rest: Rest::Script,
        folder_options: &["-c"],
        ..RUNNER
    },
    Wrapper {
        names: &["screen"],
        grammar: Grammar::with_values(&["-c", "-e", "-h", "-p", "-s", "-S", "-t", "-T"]),
        idle_options: &["-Q", "-r", "-R", "-x", "-X"],
        ..RUNNER
    },
    Wrapper { names: &["corepack", "k3s", "k0s", "microk8s"], ..RUNNER },
    Wrapper { names: &["direnv"], subcommands: &[&["exec"]], has_subject: true, ..RUNNER },
    Wrapper {
        names: &["mise"],
        subcommands: &[&["exec", "x"]],
        grammar: Grammar::with_values(&["-c", "-C", "-E", "-j", "--command", "--cd", "--env", "--jobs"]),
        rest: Rest::After(&["--"]),
        script_options: &["-c", "--command"],
        folder_options: &["-C", "--cd"],
        ..RUNNER
    },
    Wrapper {
        names: &["aws-vault"],
        subcommands: &[&["exec"]],
        grammar: Grammar::with_values(&[
            "-d",
            "-t",
            "--duration",
            "--mfa-token",
            "--region",
            "--backend",
            "--prompt",
        ]),
        has_subject: true,
        rest: Rest::After(&["--"]),
        ..RUNNER
    },
    Wrapper {
        names: &["op", "doppler", "dotenvx", "dotenv", "infisical"],
        subcommands: &[&["run"]],
        grammar: Grammar::with_values(&["-c", "-f", "-p"]),
        rest: Rest::After(&["--"]),
        ..RUNNER
    },
    Wrapper {
        names: &["dotenv", "dotenv-cli"],
        grammar: Grammar::with_values(&["-c", "-e", "-f", "-p", "-v"]),
        rest: Rest::After(&["--"]),
        environment_options: &["-v"],
        idle_options: &["-p"],
        ..RUNNER
    },
    Wrapper {
        names: &["env-cmd"],
        grammar: Grammar::with_values(&["-e", "-f", "-r", "--environments", "--file", "--rc-file"]),
        ..RUNNER
    },
    Wrapper { names: &["cross-env"], ..TRANSPARENT },
    Wrapper { names: &["cross-env-shell"], rest: Rest::Script, ..TRANSPARENT },
    Wrapper {
        names: &["railway", "foreman", "honcho"],
        subcommands: &[&["run"]],
        grammar: Grammar::with_values(&[
            "-e",
            "-p",
            "-s",
            "--env",
            "--environment",
            "--project",
            "--service",
        ]),
        ..RUNNER
    },
    Wrapper {
        names: &["git"],
        subcommands: &[&["submodule"], &["foreach"]],
        grammar: GIT,
        rest: Rest::Script,
        ..RUNNER
    },
    Wrapper {
        names: &["git"],
        subcommands: &[&["rebase"]],
        grammar: GIT.with_extra_values(&["-s", "-x", "-X"]),
        rest: Rest::Nothing,
        script_options: &["-x", "--exec"],
        folder_options: &["-C"],
        ..RUNNER
    },
    Wrapper {
        names: &["git"],
        subcommands: &[&["bisect"], &["run"]],
        grammar: GIT,
        folder_options: &["-C"],
        ..RUNNER
    },
];
