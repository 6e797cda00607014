//! Reading and writing files so that a crash or a parallel hook loses nothing.

use std::fs::{self, DirBuilder, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

use serde::{Serialize, de::DeserializeOwned};

use crate::error::{Context, Error, Result};
use crate::limits;

/// The most links that Linux follows in one path.
const MOST_LINKS: u32 = 40;

/// The bytes of a regular file, or `None` if nothing is there.
pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let attempt = || -> io::Result<Vec<u8>> {
        // Opening a pipe would otherwise wait for a writer.
        let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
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
    };
    match attempt() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some).context(format_args!("cannot read {}", path.display())),
    }
}

/// The text of a file, byte order mark included, or `None` if nothing is there.
pub(crate) fn read_text(path: &Path) -> Result<Option<String>> {
    let not_text = |_| {
        Error::new(format_args!("{} is not UTF-8 text", path.display()))
            .hint("Save it with the encoding UTF-8.")
    };
    read(path)?.map(|bytes| String::from_utf8(bytes).map_err(not_text)).transpose()
}

/// One of tenter's own records. A missing or damaged one reads as `None`, and the next write mends it.
pub(crate) fn read_record<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&read(path).ok()??).ok()
}

pub(crate) fn write_record(path: &Path, record: &impl Serialize) -> Result<()> {
    write_private(path, &serde_json::to_vec(record).context("cannot encode a record")?)
}

/// What `write_checked` stored. A damaged file reads as `None`, and the next write mends it.
pub(crate) fn read_checked(path: &Path) -> Result<Option<Vec<u8>>> {
    Ok(read(path)?.and_then(|mut bytes| {
        let (content, stored) = bytes.split_last_chunk()?;
        let length = (checksum(content) == *stored).then_some(content.len())?;
        bytes.truncate(length);
        Some(bytes)
    }))
}

pub(crate) fn write_checked(path: &Path, bytes: &[u8]) -> Result<()> {
    write_private(path, &[bytes, &checksum(bytes)].concat())
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}

/// Replaces a user's file in one step. Its permissions stay, and a link keeps pointing at it.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || -> io::Result<()> {
        let target = real_path(&std::path::absolute(path)?);
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        let mut file =
            builder.prefix(".tenter-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        if let Ok(metadata) = fs::metadata(&target) {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    attempt().context(format_args!("cannot write {}", path.display()))
}

/// Replaces a file in one of tenter's own folders in one step. Only the user can read it.
pub(crate) fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_private_folder(folder)?;
    let attempt = || -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    attempt().context(format_args!("cannot write {}", path.display()))
}

pub(crate) fn create_private_folder(path: &Path) -> Result<()> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(path);
    created.context(format_args!("cannot create {}", path.display()))
}

/// Waits for an exclusive lock, which lasts until the file is dropped or the process dies.
pub(crate) fn lock(path: &Path) -> Result<File> {
    create_private_folder(path.parent().unwrap_or(path))?;
    let file = File::options().create(true).append(true).mode(0o600).open(path);
    file.and_then(|file| file.lock().map(|()| file)).context(format_args!("cannot lock {}", path.display()))
}

/// Text that changes whenever the file does, without reading it.
pub(crate) fn stamp(metadata: &Metadata) -> String {
    format!("{}-{}.{}", metadata.len(), metadata.mtime(), metadata.mtime_nsec())
}

/// Resolves `.` and `..` as text.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}

/// Follows the links of an absolute path as the system would, also where its end does not exist yet.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    real_path_below(Path::new("/"), path)
}

/// `real_path` for a path that may start with a folder known to be free of links, which is faster.
pub(crate) fn real_path_below(known: &Path, path: &Path) -> PathBuf {
    fn follow(real: &mut PathBuf, path: &Path, links_left: &mut u32) {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::Normal(name) => {
                    real.push(name);
                    if *links_left > 0
                        && let Ok(target) = fs::read_link(&*real)
                    {
                        *links_left -= 1;
                        real.pop();
                        follow(real, &target, links_left);
                    }
                }
                root => real.push(root),
            }
        }
    }
    let mut real = known.to_owned();
    follow(&mut real, path.strip_prefix(known).unwrap_or(path), &mut { MOST_LINKS });
    real
}

pub(crate) fn expand_home(path: &str, home: &Path) -> PathBuf {
    Path::new(path).strip_prefix("~").map_or_else(|_| path.into(), |rest| home.join(rest))
}

/// A path as plugins see it.
pub(crate) fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

/// The way from one absolute folder to an absolute path: `.` if they are the same.
pub(crate) fn relative_path(from: &Path, to: &Path) -> String {
    let shared = from.components().zip(to.components()).take_while(|(left, right)| left == right).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(to.components().skip(shared)).collect();
    if path.as_os_str().is_empty() { ".".into() } else { path_text(&path) }
}
