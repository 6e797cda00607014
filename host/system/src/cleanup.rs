//! The processes and folders that must not outlive tenter, however it ends.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::{fs, io, thread};

use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tenter_core::disk::real_path;
use tenter_core::error::{BestEffort, Context, Result};

struct Owned {
    groups: Vec<Pid>,
    folders: Vec<PathBuf>,
    /// Children that are meant to outlive this process.
    spared: Vec<Pid>,
}

static WATCHING: Once = Once::new();

fn owned() -> MutexGuard<'static, Owned> {
    static OWNED: Mutex<Owned> =
        Mutex::new(Owned { groups: Vec::new(), folders: Vec::new(), spared: Vec::new() });
    OWNED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Call before the first child: from then on a signal cleans up, and orphans come to this process.
pub(crate) fn watch_signals_and_orphans() {
    WATCHING.call_once(|| {
        #[cfg(target_os = "linux")]
        rustix::process::set_child_subreaper(Some(rustix::process::getpid())).or_trace("adopt orphans");
        if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGTERM]) {
            thread::spawn(move || signals.forever().next().map(|signal| exit(128 + signal)));
        }
    });
}

/// Ends the process and everything that plugins left behind. Guests that are still running end with it.
pub fn exit(status: i32) -> ! {
    // Held to the end, so that no further child can start.
    let all = owned();
    for &group in &all.groups {
        kill_process_group(group, Signal::KILL).or_trace("kill a process group");
    }
    kill_orphans(&all.spared);
    for folder in &all.folders {
        fs::remove_dir_all(folder).or_trace("delete a scratch folder");
    }
    std::process::exit(status)
}

/// For a server between calls.
pub fn kill_orphans_if_idle() {
    let all = owned();
    if all.groups.is_empty() {
        kill_orphans(&all.spared);
    }
}

/// Starts a child that goes on when this process ends.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    let mut all = owned();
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
                rustix::process::waitpid(Some(child), rustix::process::WaitOptions::empty())
                    .or_trace("reap an orphan");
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
pub struct ProcessGroup(Pid);

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let mut all = owned();
        let child = command.spawn()?;
        let group = Pid::from_child(&child);
        all.groups.push(group);
        Ok((child, Self(group)))
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        kill_process_group(self.0, Signal::KILL).or_trace("kill a process group");
        // The leader itself may have moved to another group.
        rustix::process::kill_process(self.0, Signal::KILL).or_trace("kill a program");
        owned().groups.retain(|group| *group != self.0);
    }
}

/// A private temporary folder, deleted when dropped.
pub struct ScratchFolder(PathBuf);

impl ScratchFolder {
    pub fn create() -> Result<Self> {
        use std::os::unix::fs::PermissionsExt;
        let mut all = owned();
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
        fs::remove_dir_all(&self.0).or_trace("delete a scratch folder");
        owned().folders.retain(|folder| *folder != self.0);
    }
}
