//! The programs that run the command in their arguments, and how each finds it.

use super::options::Grammar;

/// What the words after the options and operands are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rest {
    Command,
    /// The command starts after one of these words, if that is there.
    After(&'static str),
    /// Joined with spaces and given to a shell.
    Script,
    /// More options and operands. Only a `script` option runs anything.
    Nothing,
}

/// Lists of names are separated by spaces.
pub(super) struct Wrapper {
    pub names: &'static str,
    /// The subcommands that lead to it, with the spellings of each.
    pub path: &'static [&'static str],
    pub grammar: Grammar,
    /// How many operands come before the command.
    pub operands: usize,
    pub options_after_operands: bool,
    pub rest: Rest,
    /// It does something besides running the command, so it is reported too.
    pub reported: bool,
    /// The first operand is the host or container.
    pub remote: bool,
    /// With no command it starts a shell, which reads standard input.
    pub starts_shell: bool,
    /// Options whose value is a script.
    pub script: &'static str,
    /// Options whose value is the working folder.
    pub folder: &'static str,
    /// Options with which it runs nothing.
    pub inert: &'static str,
}

const fn pure(names: &'static str, short: &'static str, long: &'static str) -> Wrapper {
    Wrapper {
        names,
        path: &[],
        grammar: Grammar::new(short, long),
        operands: 0,
        options_after_operands: false,
        rest: Rest::Command,
        reported: false,
        remote: false,
        starts_shell: false,
        script: "",
        folder: "",
        inert: "",
    }
}

const fn runner(
    names: &'static str,
    path: &'static [&'static str],
    short: &'static str,
    long: &'static str,
) -> Wrapper {
    Wrapper { path, reported: true, ..pure(names, short, long) }
}

const fn container(names: &'static str, path: &'static [&'static str], short: &'static str) -> Wrapper {
    const FLAGS: &str = "rm detach interactive tty privileged init read-only publish-all no-healthcheck \
        oom-kill-disable sig-proxy quiet disable-content-trust debug tls tlsverify no-TTY no-tty no-deps build \
        service-ports use-aliases remove-orphans quiet-pull compatibility dry-run all-resources latest replace \
        remote rmi rootfs env-host no-hosts use-api-socket help version";
    let grammar = Grammar { inverted: true, ..Grammar::new(short, FLAGS) };
    Wrapper { grammar, operands: 1, remote: true, ..runner(names, path, "", "") }
}

const ENGINES: &str = "docker podman nerdctl";
const ENGINE_LETTERS: &str = "acehHlmnpuvw";
const COMPOSE_LETTERS: &str = "cefHlpuvw";
const SU: &str = "command session-command group supp-group shell user whitelist-environment";
const NPM: &str = "package call workspace prefix registry cache userconfig loglevel";
const UV: &str = "with with-editable with-requirements python package project directory extra no-extra group \
    no-group only-group env-file index default-index index-url extra-index-url find-links from config-file \
    cache-dir color resolution prerelease exclude-newer link-mode python-platform index-strategy";
const GIT: &str = "git-dir work-tree namespace config-env exec onto strategy strategy-option";
const KUBECTL: &str = "container namespace context kubeconfig cluster user server token as as-group filename \
    pod-running-timeout request-timeout cache-dir certificate-authority client-certificate client-key image";

pub(super) const WRAPPERS: &[Wrapper] = &[
    Wrapper {
        folder: "D chdir",
        inert: "e edit l list v validate V K",
        ..pure(
            "sudo",
            "aCcDghpRrTtUu",
            "close-from chdir group host prompt chroot role type command-timeout other-user user login-class",
        )
    },
    Wrapper { inert: "C L", ..pure("doas", "aCu", "") },
    pure("pkexec", "u", "user"),
    Wrapper { operands: 1, ..pure("gosu su-exec", "", "") },
    Wrapper {
        grammar: Grammar { dash: true, ..Grammar::new("cgGsuw", SU) },
        rest: Rest::Nothing,
        starts_shell: true,
        script: "c command session-command",
        ..pure("su runuser", "", "")
    },
    Wrapper {
        grammar: Grammar { dash: true, ..Grammar::new("aCPSu", "argv0 chdir split-string unset") },
        folder: "C chdir",
        ..pure("env genv", "", "")
    },
    Wrapper { inert: "v V", ..pure("command", "", "") },
    pure("builtin coproc noglob nocorrect nohup setsid busybox toybox chronic unbuffer", "", ""),
    pure("exec", "a", ""),
    pure("nice", "n", "adjustment"),
    Wrapper { inert: "p P u pid pgid uid", ..pure("ionice", "cn", "class classdata") },
    pure("stdbuf", "ioe", "input output error"),
    pure("time", "fo", "format output"),
    Wrapper { operands: 1, ..pure("timeout gtimeout", "ks", "kill-after signal") },
    Wrapper {
        grammar: Grammar { attached: "d", ..Grammar::new("nq", "interval equexit") },
        rest: Rest::Script,
        ..pure("watch", "", "")
    },
    Wrapper {
        operands: 1,
        options_after_operands: true,
        script: "c command",
        ..pure("flock", "cEw", "command conflict-exit-code timeout wait")
    },
    Wrapper { operands: 1, starts_shell: true, ..pure("chroot", "", "userspec groups") },
    Wrapper {
        operands: 1,
        inert: "p pid m max",
        ..pure("chrt", "DPT", "sched-deadline sched-period sched-runtime")
    },
    Wrapper { operands: 1, inert: "p pid", ..pure("taskset", "", "") },
    pure("strace ltrace", "abeEIoOpPsSuUX", "output attach user env trace string-limit"),
    pure("caffeinate", "tw", ""),
    pure("xvfb-run", "efnpsw", "error-file auth-file server-num xauth-protocol server-args wait"),
    pure("sshpass", "dfpP", ""),
    Wrapper {
        rest: Rest::Nothing,
        script: "c command",
        ..pure(
            "script",
            "BcEImOoT",
            "command echo log-io log-in log-out log-timing logging-format output-limit",
        )
    },
    Wrapper { folder: "directory", ..runner("uv", &["run"], "CfipPw", UV) },
    Wrapper { folder: "directory", ..runner("uv", &["tool", "run"], "CfipPw", UV) },
    Wrapper { folder: "directory", ..runner("uvx", &[], "CfipPw", UV) },
    Wrapper { folder: "C directory", ..runner("poetry", &["run"], "CP", "directory project") },
    runner("pipenv pdm hatch rye pixi pipx", &["run"], "ep", "python project env environment spec"),
    Wrapper { folder: "cwd", ..runner("conda mamba micromamba", &["run"], "np", "name prefix cwd") },
    runner("bundle bundler rbenv pyenv asdf", &["exec"], "", "gemfile"),
    Wrapper { script: "c call", ..runner("npx bunx pnpx", &[], "cpw", NPM) },
    Wrapper { script: "c call", ..runner("npm", &["exec x"], "cpw", NPM) },
    Wrapper {
        folder: "C dir cwd",
        ..runner("pnpm yarn bun", &["exec dlx x"], "CFp", "dir cwd filter package resume-from")
    },
    Wrapper { rest: Rest::After("-c --command"), ..runner("nix", &["develop shell"], "", "") },
    Wrapper {
        rest: Rest::Nothing,
        script: "run command",
        ..runner("nix-shell", &[], "AI", "run command attr")
    },
    Wrapper {
        rest: Rest::Script,
        folder: "c",
        ..runner("tmux", &["new new-session neww new-window splitw split-window"], "cefFLlnpsStxy", "")
    },
    Wrapper { inert: "Q r R x X", ..runner("screen", &[], "cehpsStT", "") },
    runner("corepack k3s k0s microk8s", &[], "", ""),
    Wrapper { operands: 1, ..runner("direnv", &["exec"], "", "") },
    Wrapper {
        rest: Rest::After("--"),
        script: "c command",
        folder: "C cd",
        ..runner("mise", &["exec x"], "cCEj", "command cd env jobs")
    },
    Wrapper {
        operands: 1,
        rest: Rest::After("--"),
        ..runner("aws-vault", &["exec"], "dt", "duration mfa-token region backend prompt")
    },
    Wrapper { rest: Rest::After("--"), ..runner("op doppler dotenvx dotenv infisical", &["run"], "cfp", "") },
    Wrapper { rest: Rest::Script, ..runner("git", &["submodule", "foreach"], "cC", GIT) },
    Wrapper {
        rest: Rest::Nothing,
        script: "x exec",
        folder: "C",
        ..runner("git", &["rebase"], "cCsxX", GIT)
    },
    Wrapper { folder: "C", ..runner("git", &["bisect", "run"], "cC", GIT) },
    Wrapper {
        operands: 1,
        options_after_operands: true,
        rest: Rest::Script,
        remote: true,
        starts_shell: true,
        inert: "G N O Q V W",
        ..runner("ssh", &[], "BbcDEeFIiJLlmOoPpQRSWw", "")
    },
    container(ENGINES, &["exec run"], ENGINE_LETTERS),
    container(ENGINES, &["container", "exec run"], ENGINE_LETTERS),
    container(ENGINES, &["compose", "exec run"], COMPOSE_LETTERS),
    container("docker-compose podman-compose", &["exec run"], COMPOSE_LETTERS),
    Wrapper {
        operands: 1,
        options_after_operands: true,
        rest: Rest::After("--"),
        remote: true,
        ..runner("kubectl oc", &["exec rsh run debug"], "cfnsv", KUBECTL)
    },
];
