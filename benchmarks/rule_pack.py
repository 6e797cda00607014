"""A pack of 200 different rules, in the shapes that teams write."""

import json

# A program, two of its subcommands, a flag, and a folder that goes with it. The timed line runs the first two.
SUBJECTS = [
    ("git", "filter-repo", "submodule", "--mirror", "third_party"),
    ("cargo", "yank", "owner", "--allow-dirty", "crates"),
    ("npm", "unpublish", "deprecate", "--ignore-scripts", "packages"),
    ("pnpm", "publish", "patch", "--no-git-checks", "apps"),
    ("docker", "push", "login", "--privileged", "images"),
    ("kubectl", "drain", "cordon", "--all-namespaces", "manifests"),
    ("helm", "rollback", "uninstall", "--no-hooks", "charts"),
    ("terraform", "taint", "import", "-auto-approve", "modules"),
    ("pulumi", "destroy", "cancel", "--skip-preview", "stacks"),
    ("aws", "iam", "kms", "--no-verify-ssl", "cloudformation"),
    ("gcloud", "secrets", "sql", "--impersonate-service-account", "gcp"),
    ("az", "keyvault", "role", "--no-wait", "bicep"),
    ("gh", "secret", "release", "--admin", "workflows"),
    ("vault", "revoke", "seal", "-tls-skip-verify", "policies"),
    ("flyway", "clean", "repair", "-outOfOrder", "migrations"),
    ("alembic", "downgrade", "stamp", "--purge", "versions"),
    ("systemctl", "disable", "mask", "--now", "units"),
    ("heroku", "releases", "maintenance", "--confirm", "dynos"),
    ("poetry", "publish", "source", "--no-plugins", "wheels"),
    ("nomad", "stop", "drain", "-purge", "jobs"),
]
LINE_THAT_THE_LAST_RULE_DENIES = "nomad stop billing"


def rules_about(program: str, verb: str, other_verb: str, flag: str, folder: str) -> list[tuple[str, dict[str, str]]]:
    def command(regex: str) -> dict[str, str]:
        return {"tool": "shell", "command_regex": regex}

    return [
        ("allow", command(rf"^{program} ({verb}|{other_verb})\b.* (--help|--dry-run)\b")),
        ("deny", command(rf"^{program}\b.*\s{flag}(=|\s|$)")),
        ("ask", command(rf"^{program} (-\S+ )*{other_verb}\b")),
        ("ask", command(rf"(?i)\b{program}\b.*\b(prod(uction)?|live)(-[a-z0-9]+)?\b")),
        ("warn", command(rf"^(npx|uvx|pipx run) {program}@\d+\.\d+(\.\d+)?")),
        ("log", command(rf"\b{program.upper()}_[A-Z_]*(TOKEN|SECRET|KEY)=\S{{8,}}")),
        ("deny", {"tool": "write_file", "path_regex": rf"^{folder}/.*\.(lock|sum|generated\.\w+)$"}),
        ("ask", {"path_regex": rf"(^|/){folder}/(prod|release-\d+)/[^/]+\.(ya?ml|json|toml)$"}),
        ("warn", {"tool": "read_file", "path_regex": rf"(?i)(^|/)\.?{program}[-_.]?(credentials|auth|rc)$"}),
        ("deny", command(rf"^{program} {verb}\b")),
    ]


def rule_pack() -> tuple[int, str]:
    """The number of rules, and the YAML."""
    rules = [
        f"  - id: {subject[0]}-{number}\n"
        f"    description: Changes through {subject[0]} go through review; see section {number} of the runbook.\n"
        f"    match: {json.dumps(match)}\n"
        f"    action: {action}\n"
        for subject in SUBJECTS
        for number, (action, match) in enumerate(rules_about(*subject), 1)
    ]
    return len(rules), "version: 1\nrules:\n" + "".join(rules)
