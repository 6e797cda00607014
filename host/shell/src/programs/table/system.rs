//! Programs that only change how a command runs: as whom, how fast, or for how long.

use super::entry::{Rest, TRANSPARENT, Wrapper};
use crate::options::Grammar;

pub(super) const WRAPPERS: &[Wrapper] = &[
    Wrapper {
        names: &["sudo"],
        grammar: Grammar::with_values(&[
            "-a",
            "-C",
            "-c",
            "-D",
            "-g",
            "-h",
            "-p",
            "-R",
            "-r",
            "-T",
            "-t",
            "-U",
            "-u",
            "--close-from",
            "--chdir",
            "--group",
            "--host",
            "--prompt",
            "--chroot",
            "--role",
            "--type",
            "--command-timeout",
            "--other-user",
            "--user",
            "--login-class",
        ]),
        folder_options: &["-D", "--chdir"],
        idle_options: &["-e", "--edit", "-l", "--list", "-v", "--validate", "-V", "-K"],
        ..TRANSPARENT
    },
    Wrapper {
        names: &["doas"],
        grammar: Grammar::with_values(&["-a", "-C", "-u"]),
        idle_options: &["-C", "-L"],
        ..TRANSPARENT
    },
    Wrapper { names: &["pkexec"], grammar: Grammar::with_values(&["-u", "--user"]), ..TRANSPARENT },
    Wrapper { names: &["gosu", "su-exec"], has_subject: true, ..TRANSPARENT },
    Wrapper {
        names: &["su", "runuser"],
        grammar: Grammar::with_values(&[
            "-c",
            "-g",
            "-G",
            "-s",
            "-u",
            "-w",
            "--command",
            "--session-command",
            "--group",
            "--supp-group",
            "--shell",
            "--user",
            "--whitelist-environment",
        ])
        .with_lone_dash_option(),
        starts_shell: true,
        rest: Rest::Nothing,
        script_options: &["-c", "--command", "--session-command"],
        ..TRANSPARENT
    },
    Wrapper {
        names: &["env", "genv"],
        grammar: Grammar::with_values(&[
            "-a",
            "-C",
            "-P",
            "-S",
            "-u",
            "--argv0",
            "--chdir",
            "--split-string",
            "--unset",
        ])
        .with_abbreviations(&[
            "--ignore-environment",
            "--ignore-signal",
            "--null",
            "--debug",
            "--version",
            "--help",
        ])
        .with_lone_dash_option(),
        folder_options: &["-C", "--chdir"],
        ..TRANSPARENT
    },
    Wrapper { names: &["command"], idle_options: &["-v", "-V"], ..TRANSPARENT },
    Wrapper {
        names: &[
            "builtin",
            "coproc",
            "noglob",
            "nocorrect",
            "nohup",
            "setsid",
            "busybox",
            "toybox",
            "chronic",
            "unbuffer",
        ],
        ..TRANSPARENT
    },
    Wrapper { names: &["exec"], grammar: Grammar::with_values(&["-a"]), ..TRANSPARENT },
    Wrapper {
        names: &["nice"],
        grammar: Grammar::with_values(&["-n", "--adjustment"]).with_abbreviations(&["--version", "--help"]),
        ..TRANSPARENT
    },
    Wrapper {
        names: &["ionice"],
        grammar: Grammar::with_values(&["-c", "-n", "--class", "--classdata"]).with_abbreviations(&[
            "--ignore",
            "--version",
            "--help",
        ]),
        idle_options: &["-p", "-P", "-u", "--pid", "--pgid", "--uid"],
        ..TRANSPARENT
    },
    Wrapper {
        names: &["stdbuf"],
        grammar: Grammar::with_values(&["-i", "-o", "-e", "--input", "--output", "--error"])
            .with_abbreviations(&["--version", "--help"]),
        ..TRANSPARENT
    },
    Wrapper {
        names: &["time"],
        grammar: Grammar::with_values(&["-f", "-o", "--format", "--output"]).with_abbreviations(&[
            "--append",
            "--verbose",
            "--version",
            "--help",
        ]),
        ..TRANSPARENT
    },
    Wrapper {
        names: &["timeout", "gtimeout"],
        grammar: Grammar::with_values(&["-k", "-s", "--kill-after", "--signal"]).with_abbreviations(&[
            "--foreground",
            "--preserve-status",
            "--verbose",
            "--version",
            "--help",
        ]),
        has_subject: true,
        ..TRANSPARENT
    },
    Wrapper {
        names: &["watch"],
        grammar: Grammar::with_values(&["-n", "-q", "--interval", "--equexit"])
            .with_attached_values(&["-d"])
            .with_abbreviations(&["--exec", "--errexit", "--version", "--help"]),
        rest: Rest::Script,
        ..TRANSPARENT
    },
    Wrapper {
        names: &["flock"],
        grammar: Grammar::with_values(&[
            "-c",
            "-E",
            "-w",
            "--command",
            "--conflict-exit-code",
            "--timeout",
            "--wait",
        ])
        .with_abbreviations(&["--close", "--verbose", "--version", "--help"]),
        has_subject: true,
        options_after_subject: true,
        script_options: &["-c", "--command"],
        ..TRANSPARENT
    },
    Wrapper {
        names: &["chroot"],
        grammar: Grammar::with_values(&["--userspec", "--groups"]),
        has_subject: true,
        starts_shell: true,
        ..TRANSPARENT
    },
    Wrapper {
        names: &["chrt"],
        grammar: Grammar::with_values(&[
            "-D",
            "-P",
            "-T",
            "--sched-deadline",
            "--sched-period",
            "--sched-runtime",
        ]),
        has_subject: true,
        idle_options: &["-p", "--pid", "-m", "--max"],
        ..TRANSPARENT
    },
    Wrapper { names: &["taskset"], has_subject: true, idle_options: &["-p", "--pid"], ..TRANSPARENT },
    Wrapper {
        names: &["strace", "ltrace"],
        grammar: Grammar::with_values(&[
            "-a",
            "-b",
            "-e",
            "-E",
            "-I",
            "-o",
            "-O",
            "-p",
            "-P",
            "-s",
            "-S",
            "-u",
            "-U",
            "-X",
            "--output",
            "--attach",
            "--user",
            "--env",
            "--trace",
            "--string-limit",
        ]),
        ..TRANSPARENT
    },
    Wrapper {
        names: &["unshare"],
        grammar: Grammar::with_values(&[
            "-G",
            "-R",
            "-S",
            "-w",
            "--root",
            "--wd",
            "--setuid",
            "--setgid",
            "--map-user",
            "--map-group",
            "--map-users",
            "--map-groups",
            "--propagation",
            "--setgroups",
            "--monotonic",
            "--boottime",
        ]),
        starts_shell: true,
        folder_options: &["-w", "--wd"],
        ..TRANSPARENT
    },
    Wrapper {
        names: &["nsenter"],
        grammar: Grammar::with_values(&[
            "-G", "-S", "-t", "-W", "--target", "--setuid", "--setgid", "--wdns",
        ]),
        starts_shell: true,
        ..TRANSPARENT
    },
    Wrapper {
        names: &["setpriv"],
        grammar: Grammar::with_values(&[
            "--reuid",
            "--regid",
            "--ruid",
            "--rgid",
            "--euid",
            "--egid",
            "--groups",
            "--inh-caps",
            "--ambient-caps",
            "--bounding-set",
            "--securebits",
            "--pdeathsig",
        ]),
        idle_options: &["-d", "--dump"],
        ..TRANSPARENT
    },
    Wrapper {
        names: &["systemd-run"],
        grammar: Grammar::with_values(&[
            "-E",
            "-H",
            "-M",
            "-p",
            "-u",
            "--setenv",
            "--property",
            "--unit",
            "--description",
            "--slice",
            "--uid",
            "--gid",
            "--nice",
            "--working-directory",
            "--on-active",
            "--on-calendar",
        ]),
        folder_options: &["--working-directory"],
        environment_options: &["-E", "--setenv"],
        ..TRANSPARENT
    },
    Wrapper { names: &["fakeroot", "firejail", "prlimit", "torsocks"], ..TRANSPARENT },
    Wrapper { names: &["caffeinate"], grammar: Grammar::with_values(&["-t", "-w"]), ..TRANSPARENT },
    Wrapper {
        names: &["xvfb-run"],
        grammar: Grammar::with_values(&[
            "-e",
            "-f",
            "-n",
            "-p",
            "-s",
            "-w",
            "--error-file",
            "--auth-file",
            "--server-num",
            "--xauth-protocol",
            "--server-args",
            "--wait",
        ]),
        ..TRANSPARENT
    },
    Wrapper { names: &["sshpass"], grammar: Grammar::with_values(&["-d", "-f", "-p", "-P"]), ..TRANSPARENT },
    Wrapper {
        names: &["script"],
        grammar: Grammar::with_values(&[
            "-B",
            "-c",
            "-E",
            "-I",
            "-m",
            "-O",
            "-o",
            "-T",
            "--command",
            "--echo",
            "--log-io",
            "--log-in",
            "--log-out",
            "--log-timing",
            "--logging-format",
            "--output-limit",
        ]),
        rest: Rest::Nothing,
        script_options: &["-c", "--command"],
        ..TRANSPARENT
    },
];
