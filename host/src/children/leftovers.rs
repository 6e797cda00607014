//! The processes and folders that must not outlive tenter, however it ends.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{fs, io, thread};

use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::disk::real_path;
use crate::error::{Context, Result};

struct Leftovers {
    groups: Vec<Pid>,
    folders: Vec<PathBuf>,
    /// Children that are meant to outlive this process.
    spared: Vec<Pid>,
}

static WATCHING: Once = Once::new();

fn leftovers() -> MutexGuard<'static, Leftovers> {
    static LEFTOVERS: Mutex<Leftovers> =
        Mutex::new(Leftovers { groups: Vec::new(), folders: Vec::new(), spared: Vec::new() });
    LEFTOVERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Call before the first child: from then on a signal cleans up, and orphans come to this process.
pub(super) fn watch() {
    WATCHING.call_once(|| {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM]) {
            thread::spawn(move || signals.forever().next().map(|signal| crate::exit(128 + signal)));
        }
    });
}

/// For the end of the process: afterwards no child can start.
pub(crate) fn clean_up() {
    let all = leftovers();
    for &group in &all.groups {
        let _ = kill_process_group(group, Signal::KILL);
    }
    kill_orphans(&all.spared);
    all.folders.iter().for_each(|folder| drop(fs::remove_dir_all(folder)));
    std::mem::forget(all);
}

/// For a server between calls.
pub(crate) fn kill_orphans_if_idle() {
    let all = leftovers();
    if all.groups.is_empty() {
        kill_orphans(&all.spared);
    }
}

/// Starts a child that goes on when this process ends.
pub(crate) fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    let mut all = leftovers();
    let child =
        command.process_group(0).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    all.spared.push(Pid::from_child(&child));
    Ok(child)
}

/// A daemon escapes its process group, but becomes this process's child when its parent dies.
fn kill_orphans(spared: &[Pid]) {
    const GENERATIONS: usize = 50;
    for _ in 0..GENERATIONS {
        let mut children = if WATCHING.is_completed() { own_children() } else { Vec::new() };
        children.retain(|child| !spared.contains(child));
        if children.is_empty() {
            return;
        }
        for child in children {
            if rustix::process::kill_process(child, Signal::KILL).is_ok() {
                let _ = rustix::process::waitpid(Some(child), rustix::process::WaitOptions::empty());
            }
        }
    }
}

fn own_children() -> Vec<Pid> {
    use rustix::process::{WaitId, WaitIdOptions, waitid};
    if waitid(WaitId::All, WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT).is_err() {
        return Vec::new();
    }
    let child = |entry: fs::DirEntry| {
        let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let status = fs::read_to_string(entry.path().join("stat")).ok()?;
        let parent = status.rsplit_once(") ")?.1.split(' ').nth(1)?;
        (parent.parse() == Ok(std::process::id())).then_some(id)
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
}

/// Killed when dropped.
pub(super) struct ProcessGroup(Pid);

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut all = leftovers();
        let child = command.spawn()?;
        let group = Pid::from_child(&child);
        all.groups.push(group);
        Ok((child, Self(group)))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let _ = kill_process_group(self.0, Signal::KILL);
        // The leader itself may have moved to another group.
        let _ = rustix::process::kill_process(self.0, Signal::KILL);
        leftovers().groups.retain(|group| *group != self.0);
    }
}

/// A private temporary folder, deleted when dropped.
pub(crate) struct ScratchFolder(PathBuf);

impl ScratchFolder {
    pub fn create() -> Result<Self> {
        use std::os::unix::fs::PermissionsExt;
        let mut all = leftovers();
        let created = tempfile::Builder::new()
            .prefix("tenter-")
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir();
        let path = real_path(&created.context("cannot create a scratch folder")?.keep());
        all.folders.push(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
        leftovers().folders.retain(|folder| *folder != self.0);
    }
}
