//! Holds a child, with Landlock, to the folders and the network that its grant declares.

use std::path::{Path, PathBuf};
use std::{env, fs};

use tenter_core::disk::real_path;
use tenter_core::error::{BestEffort, Result};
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

pub struct Confinement {
    writable: Vec<PathBuf>,
    /// Never writable, whatever folder they are in.
    protected: Vec<PathBuf>,
    network: bool,
}

impl Confinement {
    pub fn new(declared: impl Iterator<Item = PathBuf>, network: bool, folders: &Folders) -> Self {
        let own = folders.all_of_tenters().into_iter().cloned().chain([folders.compiled_code()]);
        let protected = own.chain(env::current_exe()).map(|path| real_path(&path)).collect();
        // Landlock can only name what exists, and a tool could not create its cache's parents.
        let declared =
            declared.inspect(|folder| fs::create_dir_all(folder).or_trace("create a program's cache"));
        let writable = declared.chain(ALWAYS_WRITABLE.map(PathBuf::from)).chain([env::temp_dir()]);
        Self { writable: writable.map(|path| real_path(&path)).collect(), protected, network }
    }

    /// No writes and no network.
    pub fn read_only() -> Self {
        Self { writable: vec!["/dev/null".into()], protected: Vec::new(), network: false }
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

    /// Children inherit it. Where the system has no Landlock this does nothing, and `doctor` says so.
    pub fn apply_to_this_thread(&self) -> Result<()> {
        let mut allowed = Vec::new();
        self.writable.iter().for_each(|path| self.allow(path, &mut allowed));
        platform::restrict(&allowed, self.network)
    }
}

pub use platform::support;

#[cfg(target_os = "linux")]
mod platform {
    use std::path::PathBuf;

    use landlock::{
        ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
        RulesetError, path_beneath_rules,
    };
    use tenter_core::error::{Context, Result};

    /// The first version that covers moving between folders and truncating.
    const FILES: ABI = ABI::V3;
    const NETWORK: ABI = ABI::V4;

    pub(crate) fn restrict(writable: &[PathBuf], network: bool) -> Result<()> {
        let attempt = || -> Result<_, RulesetError> {
            // The first Landlock forbids every move between folders, which breaks compilers.
            if required().handle_access(AccessFs::Refer).is_err() {
                return Ok(());
            }
            let mut ruleset = Ruleset::default().handle_access(AccessFs::from_write(FILES))?;
            if !network {
                ruleset = ruleset.handle_access(AccessNet::from_all(NETWORK))?;
            }
            ruleset
                .create()?
                .add_rules(path_beneath_rules(writable, AccessFs::from_write(FILES)))?
                .restrict_self()
                .map(drop)
        };
        attempt().context("cannot confine the program")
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
    pub(crate) fn restrict(
        _writable: &[std::path::PathBuf],
        _network: bool,
    ) -> tenter_core::error::Result<()> {
        Ok(())
    }

    pub fn support() -> Result<(), String> {
        Err("only Linux has Landlock".into())
    }
}
