//! Programs that run a command on another machine or in a container.

use super::entry::{RUNNER, Rest, Wrapper};
use crate::options::Grammar;

const ENGINES: &[&str] = &["docker", "podman", "nerdctl"];
/// The long options of container tools that take no value. Those that take one are too many to list.
const CONTAINER_FLAGS: &[&str] = &[
    "--rm",
    "--detach",
    "--interactive",
    "--tty",
    "--privileged",
    "--init",
    "--read-only",
    "--publish-all",
    "--no-healthcheck",
    "--oom-kill-disable",
    "--sig-proxy",
    "--quiet",
    "--disable-content-trust",
    "--debug",
    "--tls",
    "--tlsverify",
    "--no-TTY",
    "--no-tty",
    "--no-deps",
    "--build",
    "--service-ports",
    "--use-aliases",
    "--remove-orphans",
    "--quiet-pull",
    "--compatibility",
    "--dry-run",
    "--all-resources",
    "--latest",
    "--replace",
    "--remote",
    "--rmi",
    "--rootfs",
    "--env-host",
    "--no-hosts",
    "--use-api-socket",
    "--help",
    "--version",
    "--quiet-build",
    "--no-session",
    "--passwd",
    "--http-proxy",
    "--no-hostname",
    "--read-only-tmpfs",
    "--tls-verify",
    "--unsetenv-all",
    "--syslog",
    "--transient-store",
    "--debug-full",
    "--insecure-registry",
    "--experimental",
    "--kube-hide-dupe",
    "--selinux-enabled",
];
const ENGINE: Grammar =
    Grammar::with_values(&["-a", "-c", "-e", "-h", "-H", "-l", "-m", "-n", "-p", "-u", "-v", "-w"])
        .with_long_values_except(CONTAINER_FLAGS);
const COMPOSE: Grammar = Grammar::with_values(&["-c", "-e", "-f", "-H", "-l", "-p", "-u", "-v", "-w"])
    .with_long_values_except(CONTAINER_FLAGS);

const CONTAINER: Wrapper =
    Wrapper { has_subject: true, remote: true, environment_options: &["-e", "--env"], ..RUNNER };

pub(super) const WRAPPERS: &[Wrapper] = &[
    Wrapper {
        names: &["ssh"],
        grammar: Grammar::with_values(&[
            "-B", "-b", "-c", "-D", "-E", "-e", "-F", "-I", "-i", "-J", "-L", "-l", "-m", "-O", "-o", "-P",
            "-p", "-Q", "-R", "-S", "-W", "-w",
        ]),
        has_subject: true,
        options_after_subject: true,
        remote: true,
        starts_shell: true,
        rest: Rest::Script,
        idle_options: &["-G", "-N", "-O", "-Q", "-V", "-W"],
        ..RUNNER
    },
    Wrapper {
        names: &["heroku"],
        subcommands: &[&["run", "run:detached"]],
        grammar: Grammar::with_values(&[
            "-a", "-e", "-r", "-s", "--app", "--env", "--remote", "--size", "--type",
        ]),
        remote: true,
        rest: Rest::Script,
        ..RUNNER
    },
    Wrapper {
        names: &["fly", "flyctl"],
        subcommands: &[&["ssh"], &["console"]],
        grammar: Grammar::with_values(&[
            "-a",
            "-c",
            "-C",
            "-r",
            "-u",
            "--app",
            "--command",
            "--region",
            "--user",
            "-A",
            "--machine",
            "--address",
            "--container",
        ]),
        remote: true,
        rest: Rest::Nothing,
        script_options: &["-C", "--command"],
        ..RUNNER
    },
    Wrapper { names: ENGINES, subcommands: &[&["exec", "run"]], grammar: ENGINE, ..CONTAINER },
    Wrapper {
        names: ENGINES,
        subcommands: &[&["container"], &["exec", "run"]],
        grammar: ENGINE,
        ..CONTAINER
    },
    Wrapper { names: ENGINES, subcommands: &[&["compose"], &["exec", "run"]], grammar: COMPOSE, ..CONTAINER },
    Wrapper {
        names: &["docker-compose", "podman-compose"],
        subcommands: &[&["exec", "run"]],
        grammar: COMPOSE,
        ..CONTAINER
    },
    Wrapper {
        names: &["kubectl", "oc"],
        subcommands: &[&["exec", "rsh", "run", "debug"]],
        grammar: Grammar::with_values(&[
            "-c",
            "-f",
            "-n",
            "-s",
            "-v",
            "--container",
            "--namespace",
            "--context",
            "--kubeconfig",
            "--cluster",
            "--user",
            "--server",
            "--token",
            "--as",
            "--as-group",
            "--filename",
            "--pod-running-timeout",
            "--request-timeout",
            "--cache-dir",
            "--certificate-authority",
            "--client-certificate",
            "--client-key",
            "--image",
            "-l",
            "-o",
            "--env",
            "--restart",
            "--port",
            "--labels",
            "--annotations",
            "--overrides",
            "--image-pull-policy",
            "--output",
            "--timeout",
            "--target",
            "--profile",
            "--copy-to",
            "--custom",
            "--set-image",
        ]),
        has_subject: true,
        options_after_subject: true,
        remote: true,
        rest: Rest::After(&["--"]),
        ..RUNNER
    },
];
