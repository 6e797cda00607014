//! The rules about commands, with their default verdicts.

use tenter_sdk::{Decision, Verdict};

pub struct Rule {
    pub id: &'static str,
    verdict: Verdict,
    reason: &'static str,
    instead: &'static str,
}

impl Rule {
    pub fn decision(&self) -> Decision {
        Decision::new(self.verdict, self.id, self.reason).instead(self.instead)
    }

    /// Names the path or other detail that broke the rule.
    pub fn about(&self, detail: &str) -> Decision {
        Decision { reason: format!("{} ({detail}).", self.reason.trim_end_matches('.')), ..self.decision() }
    }
}

pub static FORCE_PUSH: Rule = Rule {
    id: "force-push",
    verdict: Verdict::Deny,
    reason: "A force push overwrites commits on the remote.",
    instead: "Run `git pull --rebase` and then `git push`, or push to a new branch.",
};

pub static MIRROR_PUSH: Rule = Rule {
    id: "mirror-push",
    verdict: Verdict::Deny,
    reason: "A mirror push overwrites and deletes refs on the remote.",
    instead: "Push the current branch with `git push origin HEAD`.",
};

pub static DELETE_PUSH: Rule = Rule {
    id: "delete-push",
    verdict: Verdict::Deny,
    reason: "This push deletes branches or tags on the remote.",
    instead: "Leave that to the user. `git fetch --prune` tidies only the local copies.",
};

pub static DELETE_SIDE_BRANCH: Rule =
    Rule { verdict: Verdict::Ask, reason: "This push deletes a branch on the remote.", ..DELETE_PUSH };

pub static DELETE_REPOSITORY: Rule = Rule {
    id: "delete-repository",
    verdict: Verdict::Deny,
    reason: "This deletes a hosted repository, with its issues and releases.",
    instead: "Leave that to the user. `gh repo archive` can be undone.",
};

pub static FORCE_WITH_LEASE: Rule = Rule {
    id: "force-with-lease",
    verdict: Verdict::Ask,
    reason: "This push rewrites history on the remote.",
    instead: "Add a commit on top, such as with `git revert HEAD`, and run `git push`.",
};

pub static HARD_RESET: Rule = Rule {
    id: "hard-reset",
    verdict: Verdict::Deny,
    reason: "A hard reset destroys uncommitted changes.",
    instead: "Run `git stash` to set changes aside, or `git reset --keep HEAD~1` to move the branch.",
};

pub static LOST_COMMITS: Rule = Rule {
    reason: "This hard reset may leave behind commits that no other branch has.",
    instead: "Keep them first with `git branch backup`, in a call of its own, or undo them with `git revert HEAD`.",
    ..HARD_RESET
};

pub static FORCED_CLEAN: Rule = Rule {
    id: "forced-clean",
    verdict: Verdict::Deny,
    reason: "A forced clean destroys untracked files.",
    instead: "List them with `git clean -nd`, or set them aside with `git stash --include-untracked`.",
};

pub static DISCARD_CHANGES: Rule = Rule {
    id: "discard-changes",
    verdict: Verdict::Deny,
    reason: "This discards uncommitted changes, which git cannot bring back.",
    instead: "Set them aside with `git stash push`, which also takes paths.",
};

pub static DROP_STASH: Rule = Rule {
    id: "drop-stash",
    verdict: Verdict::Deny,
    reason: "A dropped stash may be the only copy of that work.",
    instead: "Leave it, or restore it with `git stash pop`.",
};

pub static DELETE_BRANCH: Rule = Rule {
    id: "delete-branch",
    verdict: Verdict::Ask,
    reason: "This deletes a branch even if its commits are nowhere else.",
    instead: "Use `git branch -d NAME`, which refuses an unmerged branch.",
};

pub static ERASE_HISTORY: Rule = Rule {
    id: "erase-history",
    verdict: Verdict::Ask,
    reason: "This rewrites the whole history, or erases what git needs to recover lost commits.",
    instead: "Run `git gc`, which keeps recent history.",
};

pub static SKIP_GIT_HOOKS: Rule = Rule {
    id: "skip-git-hooks",
    verdict: Verdict::Deny,
    reason: "This bypasses the repository's git hooks.",
    instead: "Fix what the hook reports, then run a plain `git commit` or `git push`.",
};

pub static CHANGE_GIT_HOOKS: Rule = Rule {
    id: "change-git-hooks",
    verdict: Verdict::Ask,
    reason: "This changes which git hooks run.",
    instead: "Keep the hooks in place. `git config --get core.hooksPath` shows where they are.",
};

pub static DELETE_OUTSIDE_PROJECT: Rule = Rule {
    id: "delete-outside-project",
    verdict: Verdict::Deny,
    reason: "This recursively deletes files outside the project, or a whole temp folder.",
    instead: "Delete inside the project or a temp folder, as in `rm -rf /tmp/build`, or ask the user.",
};

pub static DELETE_PROJECT: Rule = Rule {
    id: "delete-project",
    verdict: Verdict::Deny,
    reason: "This deletes the whole project or its git history.",
    instead: "Name the folders to delete, as in `rm -rf build`.",
};

pub static UNKNOWN_TARGET: Rule = Rule {
    id: "unknown-target",
    verdict: Verdict::Ask,
    reason: "What this would delete or overwrite cannot be told from the line.",
    instead: "Write the path out, as in `rm -rf build/cache`.",
};

pub static TERRAFORM_APPLY: Rule = Rule {
    id: "terraform-apply",
    verdict: Verdict::Deny,
    reason: "This changes or destroys real infrastructure.",
    instead: "Run `terraform plan`, and let the user apply it.",
};

pub static TERRAFORM_STATE: Rule = Rule {
    id: "terraform-state",
    verdict: Verdict::Deny,
    reason: "This changes Terraform's state.",
    instead: "Write a moved, removed or import block, and check it with `terraform plan`.",
};

pub static DROP_DATABASE: Rule = Rule {
    id: "drop-database",
    verdict: Verdict::Deny,
    reason: "This drops or empties a database or table.",
    instead: "Leave it to the user, who can take a backup first. Reading is fine, as in `psql -c 'SELECT count(*) FROM orders'`.",
};

pub static DELETE_DATA: Rule = Rule {
    id: "delete-data",
    verdict: Verdict::Ask,
    reason: "This deletes or overwrites every row of a table, or takes a column or a migration away with its data.",
    instead: "Let the user take a backup first. For rows, name them, as in `psql -c 'DELETE FROM orders WHERE id = 1'`.",
};

pub static DISK_WIPE: Rule = Rule {
    id: "disk-wipe",
    verdict: Verdict::Deny,
    reason: "This overwrites a disk, a volume or a partition table.",
    instead: "Inspect disks with `lsblk`, or work on an image file, as in `mkfs.ext4 disk.img`.",
};

pub static RUN_DOWNLOAD: Rule = Rule {
    id: "run-download",
    verdict: Verdict::Deny,
    reason: "This runs downloaded code that nobody has read.",
    instead: "Save it with `curl -fsSL -o /tmp/install.sh URL`, and read it first.",
};

pub static PUBLISH: Rule = Rule {
    id: "publish",
    verdict: Verdict::Ask,
    reason: "This publishes or withdraws a package, image or release.",
    instead: "Rehearse it, as in `npm publish --dry-run`, or only build it.",
};

pub static CLUSTER_WRITE: Rule = Rule {
    id: "cluster-write",
    verdict: Verdict::Ask,
    reason: "This changes a cluster that is not known to be for development.",
    instead: "Name a dev context, or preview it, as in `kubectl apply --dry-run=server -f app.yaml`.",
};

pub static UNKNOWN_COMMAND: Rule = Rule {
    id: "unknown-command",
    verdict: Verdict::Ask,
    reason: "What this would run cannot be told from the line.",
    instead: "Write the command out in plain text.",
};

pub static UNPARSED_SHELL: Rule = Rule {
    id: "unparsed-shell",
    verdict: Verdict::Ask,
    reason: "This line could not be fully analysed.",
    instead: "Fix its syntax, or split it into simpler commands.",
};

pub static DELETE_RESOURCE: Rule = Rule {
    id: "delete-resource",
    verdict: Verdict::Ask,
    reason: "This deletes something that is hosted elsewhere, and cannot be undone.",
    instead: "Show what would go with the tool's list or dry-run command, and let the user delete it.",
};

pub static PRODUCTION_DEPLOY: Rule = Rule {
    id: "production-deploy",
    verdict: Verdict::Ask,
    reason: "This deploys to what may be production.",
    instead: "Deploy to a preview or staging environment, or leave it to the user or CI.",
};

pub static BYPASS_PROTECTION: Rule = Rule {
    id: "bypass-protection",
    verdict: Verdict::Ask,
    reason: "This goes around the protection of a branch.",
    instead: "Wait for the checks and reviews, as with `gh pr merge --auto`.",
};

pub static MAKE_PUBLIC: Rule = Rule {
    id: "make-public",
    verdict: Verdict::Ask,
    reason: "This opens something private to everyone.",
    instead: "Keep it private, or serve it on this machine only, as in `python3 -m http.server --bind 127.0.0.1`.",
};

pub static CONTAINER_DATA: Rule = Rule {
    id: "container-data",
    verdict: Verdict::Ask,
    reason: "This deletes containers in bulk, or the volumes that hold their data.",
    instead: "Leave out the option that takes the volumes, name single containers, or free space with `docker builder prune`.",
};

pub static DELETE_FILE_OUTSIDE: Rule = Rule {
    id: "delete-file-outside",
    verdict: Verdict::Ask,
    reason: "This deletes a file outside the project and the temp folders.",
    instead: "Leave it, or ask the user to delete it.",
};

pub static OVERWRITE_OUTSIDE: Rule = Rule {
    id: "overwrite-outside",
    verdict: Verdict::Ask,
    reason: "This overwrites a file outside the project and the temp folders.",
    instead: "Write a new file, or show the user the change.",
};

pub static PERMISSIONS_OUTSIDE: Rule = Rule {
    id: "permissions-outside",
    verdict: Verdict::Ask,
    reason: "This changes the owner or mode of a whole tree outside the project.",
    instead: "Change only the files that need it, or ask the user.",
};

pub static GIT_INTERNALS: Rule = Rule {
    id: "git-internals",
    verdict: Verdict::Ask,
    reason: "This changes the files in which git keeps the history, the index or its settings.",
    instead: "Use git's own commands, such as `git config` or `git branch`.",
};

pub static BROAD_KILL: Rule = Rule {
    id: "broad-kill",
    verdict: Verdict::Ask,
    reason: "This kills every process of a common name, the user's own included.",
    instead: "Kill the one that you started by its id or its port, as in `lsof -ti :3000 | xargs kill`.",
};

pub static FORK_BOMB: Rule = Rule {
    id: "fork-bomb",
    verdict: Verdict::Ask,
    reason: "This starts processes until the machine stops answering.",
    instead: "Bound the number of processes, as with `xargs -P 4`.",
};

pub static SOCKET_SHELL: Rule = Rule {
    id: "socket-shell",
    verdict: Verdict::Ask,
    reason: "This gives whoever is at the other end of a socket a shell on this machine.",
    instead: "Test the connection alone, as in `nc -z HOST PORT`.",
};

pub static PRINT_SECRET: Rule = Rule {
    id: "print-secret",
    verdict: Verdict::Ask,
    reason: "This would show a secret, which then stays in the conversation.",
    instead: "Hand it to the program that needs it, or only test it, as in `test -n \"$API_KEY\"`.",
};

pub static UPLOAD_PERSONAL: Rule = Rule {
    id: "upload-personal",
    verdict: Verdict::Ask,
    reason: "This sends the user's own files to another machine.",
    instead: "Send only files of the project, or ask the user.",
};

/// Of the rules that the sections in `rules/` are named after.
pub fn by_id(id: &str) -> Option<&'static Rule> {
    let all = [
        &DELETE_RESOURCE,
        &PRODUCTION_DEPLOY,
        &BYPASS_PROTECTION,
        &MAKE_PUBLIC,
        &CONTAINER_DATA,
        &DROP_DATABASE,
        &DELETE_DATA,
        &PRINT_SECRET,
    ];
    all.into_iter().find(|rule| rule.id == id)
}
