//! Each language's real toolchain, which turns a plugin's folder into a component.
//!
//! A driver's `build` returns the component without a manifest. The caller embeds and checks that.

mod c;
mod python;
mod rust;
mod typescript;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::cli::console;
use crate::error::{Context, Error, Result};
use crate::folders::Folders;
use crate::manifest::{HandlerKind, Manifest};
use crate::{disk, wit};

/// The world that [`Build::write_wit`] writes, in the package `tenter:build`.
const WORLD: &str = "this-plugin";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Language {
    Rust,
    #[value(name = "ts", alias = "typescript")]
    TypeScript,
    Python,
    C,
}

/// What a driver works from.
pub(super) struct Build<'a> {
    /// The plugin's folder, absolute.
    pub folder: &'a Path,
    pub manifest: &'a Manifest,
    /// Build tools that several plugins can share go under `folders.cache`.
    pub folders: &'a Folders,
    /// An empty folder for what is made on the way, absolute, and deleted after the build.
    pub work: &'a Path,
}

impl Language {
    /// Its folder among the templates and the SDKs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::TypeScript => "ts",
            Self::Python => "python",
            Self::C => "c",
        }
    }

    /// Recognised by the folder's files.
    pub(super) fn of_folder(folder: &Path) -> Option<Self> {
        let markers = [
            ("Cargo.toml", Self::Rust),
            ("package.json", Self::TypeScript),
            ("pyproject.toml", Self::Python),
        ];
        let marked =
            markers.into_iter().find(|(file, _)| folder.join(file).is_file()).map(|(_, language)| language);
        let places = [folder.to_owned(), folder.join("src")];
        let mut entries = places.iter().flat_map(fs::read_dir).flatten().flatten();
        marked.or_else(|| {
            entries.any(|entry| entry.path().extension().is_some_and(|end| end == "c")).then_some(Self::C)
        })
    }

    pub(super) fn build(self, build: &Build) -> Result<Vec<u8>> {
        match self {
            Self::Rust => rust::build(build),
            Self::TypeScript => typescript::build(build),
            Self::Python => python::build(build),
            Self::C => c::build(build),
        }
    }
}

impl Build<'_> {
    /// The kinds that the manifest has handlers of, which the component must export.
    fn kinds(&self) -> Vec<HandlerKind> {
        HandlerKind::ALL.into_iter().filter(|kind| !self.manifest.handlers_of(*kind).is_empty()).collect()
    }

    /// Writes a WIT folder under `work` and returns it. Its one world, [`WORLD`], imports everything and exports
    /// just the manifest's kinds.
    fn write_wit(&self) -> Result<PathBuf> {
        let (package, version) = (wit::PACKAGE, wit::VERSION);
        let mut lines = vec![format!("package tenter:build;\n\nworld {WORLD} {{")];
        lines.push(format!("    include {package}/imports@{version};"));
        lines.extend(
            self.kinds().iter().map(|kind| format!("    export {package}/{}@{version};", kind.name())),
        );
        let folder = self.work.join("wit");
        disk::write(&folder.join("world.wit"), format!("{}\n}}\n", lines.join("\n")).as_bytes())?;
        disk::write(&folder.join("deps/tenter-plugin/plugin.wit"), wit::SOURCE.as_bytes())?;
        Ok(folder)
    }
}

/// Runs an outside tool to its end and returns its standard output, and passes its warnings on. If it fails, the
/// error has all that it printed. If it is not installed, the error's hint is `install`, a sentence with the
/// command that installs it.
fn run(command: &mut Command, install: &str) -> Result<Vec<u8>> {
    let program = name_of(command);
    let progress = console::progress(&format!("Running {program}"));
    let output = output_of(command, install)?;
    drop(progress);
    if output.status.success() {
        if !output.stderr.trim_ascii().is_empty() {
            console::warn(String::from_utf8_lossy(output.stderr.trim_ascii()));
        }
        return Ok(output.stdout);
    }
    let printed = [output.stdout, output.stderr].concat();
    let printed = String::from_utf8_lossy(&printed);
    Err(Error::new(format_args!("{program} failed ({}):\n{}", output.status, printed.trim_end())))
}

/// Like [`run`], but a failure is the caller's to judge.
fn output_of(command: &mut Command, install: &str) -> Result<Output> {
    let program = name_of(command);
    match command.stdin(Stdio::null()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err(Error::new(format_args!("this build needs {program}, which is not installed")).hint(install))
        }
        result => result.context(format_args!("cannot run {program}")),
    }
}

fn name_of(command: &Command) -> String {
    let program = command.get_program();
    Path::new(program).file_name().unwrap_or(program).display().to_string()
}

/// The component that a tool has just written.
fn read_product(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).context(format_args!("the toolchain did not write {}", path.display()))
}
