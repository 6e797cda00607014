//! Holds a child, with Landlock, to the folders and the network that its grant declares.

use std::path::{Path, PathBuf};
use std::{env, fs};

use tenter_core::disk::real_path;
use tenter_core::error::{BestEffort, Context, Result};
use tenter_core::folders::Folders;

/// What ordinary programs write without meaning to keep.
const ALWAYS_WRITABLE: [&str; 9] = [
    "/tmp",
    "/var/tmp",
    "/dev/shm",
    "/dev/null",
    "/dev/zero",
    "/dev/full",
    "/dev/tty",
    "/dev/ptmx",
    "/dev/pts",
];

#[derive(Clone)]
pub struct Confinement {
    /// Writable, with links followed: the caches and build folders that the grant declares.
    pub(crate) declared: Vec<PathBuf>,
    /// Writable too: the project and the temp folders.
    pub(crate) writable: Vec<PathBuf>,
    /// Never writable, whatever folder they are in.
    protected: Vec<PathBuf>,
    network: bool,
}

impl Confinement {
    /// `own` is the project and the scratch folder.
    pub fn new(
        own: [PathBuf; 2],
        declared: impl Iterator<Item = PathBuf>,
        network: bool,
        folders: &Folders,
    ) -> Self {
        let tenters = folders.all_of_tenters().into_iter().cloned().chain([folders.compiled_code()]);
        let protected = tenters.chain(env::current_exe()).map(|path| real_path(&path)).collect();
        // Landlock can only name what exists, and a tool could not create its cache's parents.
        let declared =
            declared.inspect(|folder| fs::create_dir_all(folder).or_trace("create a program's cache"));
        let writable = own.into_iter().chain(ALWAYS_WRITABLE.map(PathBuf::from)).chain([env::temp_dir()]);
        Self {
            declared: declared.map(|path| real_path(&path)).collect(),
            writable: writable.map(|path| real_path(&path)).collect(),
            protected,
            network,
        }
    }

    /// No writes and no network.
    pub fn read_only() -> Self {
        Self {
            declared: Vec::new(),
            writable: vec!["/dev/null".into()],
            protected: Vec::new(),
            network: false,
        }
    }

    /// Whether the temp folder holds tenter's own files, so that nothing new can be made directly in it.
    pub fn splits_temp_folder(&self) -> bool {
        let temp = real_path(&env::temp_dir());
        self.protected.iter().any(|path| path.starts_with(&temp))
    }

    /// Landlock can only allow. So a folder that holds a protected one is allowed entry by entry.
    fn allow(&self, path: &Path, allowed: &mut Vec<PathBuf>) {
        if self.protected.iter().any(|protected| path.starts_with(protected)) {
            return;
        }
        if !self.protected.iter().any(|protected| protected.starts_with(path)) {
            return allowed.push(path.to_owned());
        }
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| !kind.is_symlink()) {
                self.allow(&entry.path(), allowed);
            }
        }
    }

    /// To be enforced later.
    pub(crate) fn rules(&self) -> Result<Rules> {
        let mut allowed = Vec::new();
        self.writable.iter().chain(&self.declared).for_each(|path| self.allow(path, &mut allowed));
        Rules::new(&allowed, self.network)
    }

    /// Children inherit it. Where the system has no Landlock this does nothing, and `doctor` says so.
    pub fn apply_to_this_thread(&self) -> Result<()> {
        self.rules()?.enforce().context("cannot confine the program")
    }
}

pub(crate) use platform::Rules;
pub use platform::support;

#[cfg(target_os = "linux")]
mod platform {
    use std::io;
    use std::os::fd::OwnedFd;
    use std::path::PathBuf;

    use landlock::{
        ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
        RulesetCreated, RulesetCreatedAttr, RulesetError, path_beneath_rules,
    };
    use tenter_core::error::{Context, Result};

    /// The first version that covers moving between folders and truncating.
    const FILES: ABI = ABI::V3;
    const NETWORK: ABI = ABI::V4;

    /// None where Landlock is of no use.
    pub(crate) struct Rules(Option<RulesetCreated>);

    impl Rules {
        pub(super) fn new(writable: &[PathBuf], network: bool) -> Result<Self> {
            // The first Landlock forbids every move between folders, which breaks compilers.
            if required().handle_access(AccessFs::Refer).is_err() {
                return Ok(Self(None));
            }
            let attempt = || -> Result<_, RulesetError> {
                let mut ruleset = Ruleset::default().handle_access(AccessFs::from_write(FILES))?;
                if !network {
                    ruleset = ruleset.handle_access(AccessNet::from_all(NETWORK))?;
                }
                ruleset.create()?.add_rules(path_beneath_rules(writable, AccessFs::from_write(FILES)))
            };
            attempt().map(|rules| Self(Some(rules))).context("cannot confine the program")
        }

        /// This and `enforce` only make system calls, so a child may use them before its exec.
        pub(crate) fn also_writing(self, folder: OwnedFd) -> io::Result<Self> {
            let rule = PathBeneath::new(folder, AccessFs::from_write(FILES));
            self.0
                .map(|rules| rules.add_rule(rule))
                .transpose()
                .map(Self)
                .map_err(|_| io::Error::last_os_error())
        }

        pub(crate) fn enforce(self) -> io::Result<()> {
            self.0
                .map(RulesetCreated::restrict_self)
                .transpose()
                .map(drop)
                .map_err(|_| io::Error::last_os_error())
        }
    }

    fn required() -> Ruleset {
        Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
    }

    /// Why this system cannot confine child programs in full, if it cannot.
    pub fn support() -> Result<(), String> {
        if required().handle_access(AccessFs::from_write(FILES)).is_err() {
            return Err(
                "this kernel has no usable Landlock (Linux 6.2 or later, with Landlock enabled)".into()
            );
        }
        match required().handle_access(AccessNet::from_all(NETWORK)) {
            Ok(_) => Ok(()),
            Err(_) => {
                Err("this kernel's Landlock limits writes but not the network (Linux 6.7 or later does)"
                    .into())
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    pub(crate) struct Rules;

    impl Rules {
        pub(super) fn new(
            _writable: &[std::path::PathBuf],
            _network: bool,
        ) -> tenter_core::error::Result<Self> {
            Ok(Self)
        }

        pub(crate) fn enforce(self) -> std::io::Result<()> {
            Ok(())
        }
    }

    pub fn support() -> Result<(), String> {
        Err("only Linux has Landlock".into())
    }
}
