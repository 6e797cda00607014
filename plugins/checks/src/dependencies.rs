//! Whether a project's dependencies are installed, and how to install them.

use serde::Deserialize;
use tenter_sdk::{Finding, paths, process};

use crate::folders::{ancestors, join, matching, parent, working};
use crate::settings::Settings;
use crate::tools::Tool;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Dependencies {
    /// Globs for folders whose time changes when a package is installed. `{prefix}` is the one above the program's.
    installed: Vec<String>,
    /// A folder of sources that only an editable install brings onto the import path.
    editable: Option<String>,
    /// The first whose file is there is the project's.
    managers: Vec<Manager>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manager {
    file: String,
    /// If none of these is beside the file, nothing is installed.
    #[serde(default)]
    creates: Vec<String>,
    run: String,
}

impl Dependencies {
    fn manager<'a>(&self, folder: &'a str) -> Option<(&Manager, &'a str)> {
        let place_of =
            |manager: &Manager| ancestors(folder).find(|place| !matching(place, &manager.file).is_empty());
        self.managers.iter().find_map(|manager| Some((manager, place_of(manager)?)))
    }

    fn advice(&self, folder: &str) -> Option<String> {
        let (manager, place) = self.manager(folder)?;
        Some(format!(
            "Run `{}`{}.",
            manager.run,
            working(place).map(|place| format!(" in {place}")).unwrap_or_default()
        ))
    }

    /// The advice, if the lock file shows that nothing is installed.
    pub fn absence(&self, folder: &str) -> Option<String> {
        let (manager, place) = self.manager(folder)?;
        let is_absent = !manager.creates.is_empty()
            && manager.creates.iter().all(|name| matching(place, name).is_empty());
        self.advice(folder).filter(|_| is_absent)
    }
}

fn of<'a>(settings: &'a Settings, tool: &Tool) -> Option<&'a Dependencies> {
    settings.dependencies.get(tool.dependencies.as_ref()?)
}

/// A tool from elsewhere would check another copy of the code, or fail on every import.
pub fn absent(settings: &Settings, tool: &Tool, folder: &str) -> Option<Finding> {
    let advice = of(settings, tool)?.absence(folder)?;
    Some(
        Finding::skipped(
            "no-dependencies",
            "The project's dependencies are not installed in this work tree.",
        )
        .fix(advice),
    )
}

/// Whether an environment outside the project may lead a copy of it back to the project itself.
pub fn may_lead_back(settings: &Settings, tool: &Tool, folder: &str) -> bool {
    of(settings, tool).is_some_and(|Dependencies { installed, editable, .. }| {
        let is_inside = |glob: &String| ancestors(folder).any(|place| !matching(place, glob).is_empty());
        editable.as_ref().is_some_and(|sources| !matching(folder, sources).is_empty())
            && !installed.iter().any(is_inside)
    })
}

pub fn advice(settings: &Settings, tool: &Tool, folder: &str) -> Option<String> {
    of(settings, tool)?.advice(folder)
}

/// Changes when something is installed or built, or a file of variables is edited, none of which git sees.
pub fn stamps(settings: &Settings, tool: &Tool, folder: &str) -> Vec<(String, String)> {
    let program = process::locate(&tool.name, working(folder)).ok().flatten().map(|program| program.path);
    let prefix = program.as_deref().map_or("", |path| parent(parent(path)));
    let installed = of(settings, tool).into_iter().flat_map(|dependencies| &dependencies.installed);
    let mut globs = Vec::new();
    for glob in installed.map(String::as_str).chain(["vendor", "dist", ".env*"]) {
        match glob.strip_prefix("{prefix}") {
            Some(rest) => globs.push(format!("{prefix}{rest}")),
            None => globs.extend(ancestors(folder).map(|place| join(place, glob))),
        }
    }
    globs.iter().flat_map(|glob| paths::stamps(glob)).collect()
}
