//! Files reached through folder handles, with no link followed on the way.
//!
//! Callers decide on a path whose links are resolved, and open that very name here. If a link is left in it,
//! or one appears meanwhile, the open fails: so the file that was judged is the file that is opened.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, OpenOptions};

use crate::error::{Context, Result};
use crate::limits;

#[derive(Clone, Copy, PartialEq)]
enum IfMissing {
    Fail,
    Create,
}

pub fn open_folder(real: &Path) -> io::Result<Dir> {
    walk(real, IfMissing::Fail)
}

fn walk(real: &Path, if_missing: IfMissing) -> io::Result<Dir> {
    let not_resolved = || io::Error::other("the path is not absolute, or has `..` in it");
    let top = real.ancestors().last().filter(|top| top.has_root()).ok_or_else(not_resolved)?;
    let mut folder = Dir::open_ambient_dir(top, cap_std::ambient_authority())?;
    for part in real.components().skip(top.components().count()) {
        let Component::Normal(name) = part else { return Err(not_resolved()) };
        folder = match folder.open_dir_nofollow(name) {
            Err(error) if error.kind() == ErrorKind::NotFound && if_missing == IfMissing::Create => {
                match folder.create_dir(name) {
                    Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
                    _ => folder.open_dir_nofollow(name)?,
                }
            }
            Err(error) => return Err(refuse_link(&folder, name).err().unwrap_or(error)),
            Ok(next) => next,
        };
    }
    Ok(folder)
}

fn folder_and_name(real: &Path, if_missing: IfMissing) -> io::Result<(Dir, &OsStr)> {
    let (parent, name) = real.parent().zip(real.file_name()).ok_or(ErrorKind::IsADirectory)?;
    let folder = walk(parent, if_missing)?;
    refuse_link(&folder, name)?;
    Ok((folder, name))
}

fn refuse_link(folder: &Dir, name: &OsStr) -> io::Result<()> {
    match folder.symlink_metadata(name) {
        Ok(entry) if entry.is_symlink() => Err(io::Error::other("its links form a loop, or are too many")),
        _ => Ok(()),
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// For a path that a child program will open by name. It need not exist.
pub fn check_free_of_links(real: &Path) -> io::Result<()> {
    match folder_and_name(real, IfMissing::Fail) {
        Err(error) if !is_absence(&error) => Err(error),
        _ => Ok(()),
    }
}

/// The bytes of a regular file, or `None` if nothing is there.
pub fn read(real: &Path) -> Result<Option<Vec<u8>>> {
    read_opened(open(real), real)
}

/// As `read`, but only the first bytes. None also for what is not a regular file.
pub fn read_start(real: &Path, most: u64) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let read = open(real).and_then(|file| match file.metadata()?.is_file() {
        true => file.take(most.min(limits::FILE_BYTES)).read_to_end(&mut bytes).map(Some),
        false => Ok(None),
    });
    match read {
        Err(error) if is_absence(&error) => Ok(None),
        read => Ok(read.context(format_args!("cannot read {}", real.display()))?.map(|_| bytes)),
    }
}

fn open(real: &Path) -> io::Result<std::fs::File> {
    let (folder, name) = folder_and_name(real, IfMissing::Fail)?;
    let opened =
        folder.open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true));
    opened.map(cap_std::fs::File::into_std)
}

/// The file must have been opened without blocking, since a pipe would wait for a writer.
pub(crate) fn read_opened(opened: io::Result<std::fs::File>, path: &Path) -> Result<Option<Vec<u8>>> {
    let content = opened.and_then(|file| {
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > limits::FILE_BYTES {
            return Err(io::Error::other(format!("it is larger than {} MB", limits::FILE_BYTES >> 20)));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        file.take(limits::FILE_BYTES).read_to_end(&mut bytes)?;
        Ok(bytes)
    });
    match content {
        Err(error) if is_absence(&error) => Ok(None),
        result => result.map(Some).context(format_args!("cannot read {}", path.display())),
    }
}

/// Replaces the file in one step, and creates its folders. Its permissions stay.
pub fn write(real: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || -> io::Result<()> {
        let (folder, name) = folder_and_name(real, IfMissing::Create)?;
        let draft = format!(".tenter-{:016x}", fastrand::u64(..));
        let mut file = folder.open_with(&draft, OpenOptions::new().write(true).create_new(true))?;
        let mut fill = || {
            if let Ok(present) = folder.symlink_metadata(name) {
                file.set_permissions(present.permissions())?;
            }
            file.write_all(bytes)?;
            file.sync_all()?;
            folder.rename(&draft, &folder, name)
        };
        fill().or_else(|error| folder.remove_file(&draft).and(Err(error)))
    };
    attempt().context(format_args!("cannot write {}", real.display()))
}

/// Writes over the file's own blocks, which works on a disk that has no room for a second copy.
pub fn write_in_place(real: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || -> io::Result<()> {
        let (folder, name) = folder_and_name(real, IfMissing::Create)?;
        let mut options = OpenOptions::new();
        let mut file = folder
            .open_with(name, options.write(true).create(true).follow(FollowSymlinks::No).nonblock(true))?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)
    };
    attempt().context(format_args!("cannot write {}", real.display()))
}

/// Deletes the file, or the link itself, and then the folders below `base` that this has emptied.
pub fn remove(path: &Path, base: &Path) -> Result<()> {
    let entry = |path: &Path| -> io::Result<_> {
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::IsADirectory)?;
        Ok((open_folder(parent)?, name.to_owned()))
    };
    let removed = entry(path).and_then(|(folder, name)| folder.remove_file(name));
    removed.context(format_args!("cannot remove {}", path.display()))?;
    for parent in path.ancestors().skip(1).take_while(|parent| *parent != base && parent.starts_with(base)) {
        if entry(parent).and_then(|(folder, name)| folder.remove_dir(name)).is_err() {
            break;
        }
    }
    Ok(())
}
