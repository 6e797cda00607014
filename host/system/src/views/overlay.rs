//! A view that is an overlay file system, mounted over the project where only the program sees it.

use std::ffi::{CStr, CString};
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::{io, ptr};

use rustix::fs::{CWD, FileType, Mode, OFlags};
use rustix::process::{getegid, geteuid};
use tenter_core::digest::Digest;
use tenter_core::error::{BestEffort, Context, Result};

use super::layout::Layout;
use crate::confinement::Rules;
use crate::programs::{self, Launch, Output};

const ATTEMPT: &str = "cannot prepare an overlay";

struct Mount {
    target: CString,
    options: CString,
}

/// All that the child needs, worked out before the fork.
struct Entry {
    mounts: Vec<Mount>,
    folder: CString,
    user_map: String,
    group_map: String,
    rules: Option<Rules>,
}

/// What is written goes under `layers`, where a later run finds it again.
pub(super) fn run(root: &Path, layout: &Layout, layers: &Path, launch: &Launch) -> Result<Output> {
    let upper_of = |target: &Path| layers.join(Digest::of(target.as_os_str().as_bytes()).short());
    if !upper_of(root).exists() {
        fs::create_dir(upper_of(root))
            .and_then(|()| layout.write_into(&upper_of(root), hide))
            .context(ATTEMPT)?;
    }
    let outside = launch.confinement.declared.iter().filter(|folder| layout.differs() && folder.is_dir());
    let mut targets: Vec<&Path> = outside.map(PathBuf::as_path).chain([root]).collect();
    targets.sort();
    targets.dedup_by(|inner, outer| inner.starts_with(outer) && *inner != root);

    let mut work_folders = Vec::new();
    let mut mount_over = |target: &Path| -> io::Result<Mount> {
        fs::create_dir_all(upper_of(target))?;
        // `volatile` spares the disk a flush, and forbids using the folder twice.
        work_folders.push(tempfile::tempdir_in(layers)?);
        let work = work_folders.last().map_or(layers, |folder| folder.path());
        let layer = |key: &str, path: &Path| [key.as_bytes(), &escaped(path)].concat();
        let options =
            [layer("lowerdir=", target), layer(",upperdir=", &upper_of(target)), layer(",workdir=", work)];
        let options = [options.concat().as_slice(), b",userxattr,volatile"].concat();
        Ok(Mount { target: CString::new(target.as_os_str().as_bytes())?, options: CString::new(options)? })
    };
    let identity = |id: u32| format!("{id} {id} 1");
    let mut entry = Entry {
        mounts: targets.into_iter().map(&mut mount_over).collect::<io::Result<_>>().context(ATTEMPT)?,
        folder: CString::new(launch.folder.as_os_str().as_bytes()).context(ATTEMPT)?,
        user_map: identity(geteuid().as_raw()),
        group_map: identity(getegid().as_raw()),
        rules: Some(launch.confinement.rules()?),
    };
    let output = programs::run_prepared(launch, |command| {
        // SAFETY: `enter` only makes system calls on what was prepared above, and neither allocates nor locks.
        unsafe { command.pre_exec(move || entry.enter()) };
        Ok(())
    });
    for folder in &work_folders {
        // The kernel leaves a folder there that not even its owner can enter.
        fs::set_permissions(folder.path().join("work"), Permissions::from_mode(0o700))
            .or_trace("open a work folder");
    }
    output
}

/// To an overlay, the device 0:0 stands for a file that is not there.
fn hide(file: &Path) -> io::Result<()> {
    Ok(rustix::fs::mknodat(CWD, file, FileType::CharacterDevice, Mode::empty(), 0)?)
}

fn escaped(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_bytes().iter();
    bytes.flat_map(|byte| b",:\\".contains(byte).then_some(b'\\').into_iter().chain([*byte])).collect()
}

impl Entry {
    fn enter(&mut self) -> io::Result<()> {
        // Root needs no user namespace, in which it would lose its rights to other users' files.
        if unshare(libc::CLONE_NEWNS).is_err() {
            unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS)?;
            write(c"/proc/self/setgroups", "deny")?;
            write(c"/proc/self/uid_map", &self.user_map)?;
            write(c"/proc/self/gid_map", &self.group_map)?;
        }
        // Otherwise the mounts would show outside too.
        mount(c"none", c"/", libc::MS_REC | libc::MS_PRIVATE, None)?;
        let mut rules = self.rules.take().ok_or(io::ErrorKind::InvalidInput)?;
        for Mount { target, options } in &self.mounts {
            mount(c"overlay", target, 0, Some(options))?;
            // Landlock's rule for the folder does not reach a file system that is mounted on it.
            rules = rules.also_writing(rustix::fs::open(
                target,
                OFlags::PATH | OFlags::CLOEXEC,
                Mode::empty(),
            )?)?;
        }
        rustix::process::chdir(&self.folder)?;
        rules.enforce()
    }
}

fn checked(status: libc::c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn unshare(flags: libc::c_int) -> io::Result<()> {
    // SAFETY: the call takes no pointers, and the child has one thread.
    checked(unsafe { libc::unshare(flags) })
}

fn mount(kind: &CStr, target: &CStr, flags: libc::c_ulong, options: Option<&CStr>) -> io::Result<()> {
    let options = options.map_or(ptr::null(), |options| options.as_ptr().cast());
    // SAFETY: each pointer is null or that of a C string that outlives the call.
    checked(unsafe { libc::mount(kind.as_ptr(), target.as_ptr(), kind.as_ptr(), flags, options) })
}

fn write(file: &CStr, text: &str) -> io::Result<()> {
    let file = rustix::fs::open(file, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
    Ok(rustix::io::write(file, text.as_bytes()).map(drop)?)
}
