//! Starting the programs that a manifest declares.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tenter_core::disk::{path_text, stays_inside};
use tenter_core::error::Context;
use tenter_core::event::EventKind;
use tenter_core::patterns::{Pattern, one_or_many};
use tenter_core::{disk, handles};
use tenter_policy::{
    Capability, CapabilityKind, Limit, Manifest, Mistake, PluginConfig, Request as Access, read_table,
};
use tenter_system::confinement::Confinement;
use tenter_system::programs;
use tenter_system::programs::Launch;
use wasmtime::component::HasSelf;

use crate::batches::side_by_side;
use crate::capabilities::interface::Interface;
use crate::capabilities::templates::{SlotType, SlotValue, Slots, objection};
use crate::capabilities::values::{is_listed, is_subset, names_outside_file, outside_paths, strings};
use crate::sandbox::Sandbox;
use crate::wit;
use crate::wit::process::{Output, Request};

/// Hooks inherit the agent's API key, so a child gets these and what its grant names.
const ALWAYS_PASSED: [&str; 9] =
    ["PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_*", "TZ", "TMPDIR", "XDG_CACHE_HOME"];
/// Children end this long before their plugin's deadline, so that it can still report them.
const TIME_TO_REPORT: Duration = Duration::from_millis(500);
const AT_ONCE: usize = 8;

pub(crate) const INTERFACE: Interface = Interface {
    name: "process",
    capabilities: &[CapabilityKind::of::<Run>()],
    link: |linker| wit::process::add_to_linker::<_, HasSelf<_>>(linker, |sandbox| sandbox),
};

/// A command, under the name that the plugin calls it by.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Run(String, Program);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Program {
    #[serde(deserialize_with = "one_or_many")]
    on: Vec<EventKind>,
    #[serde(deserialize_with = "one_or_many")]
    program: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    search: Vec<String>,
    args: Vec<String>,
    slots: BTreeMap<String, SlotType>,
    env: BTreeMap<String, String>,
    pass_env: Vec<String>,
    writes: Vec<String>,
    network: bool,
}

impl Capability for Run {
    const NAME: &str = "run";
    const REQUEST_KEYS: &[&str] = &["run-from"];
    const FROM_SETTINGS: Option<(&str, &str)> = Some(("run-from", "run the commands"));
    const LIMIT: Option<Limit> = Some(Limit::Globs("run"));

    fn requested(access: &Access) -> Result<Vec<Self>, Mistake> {
        let entries = access.settings_at("run-from")?.into_iter().filter_map(Value::as_object).flatten();
        Ok(entries
            .filter_map(|(name, entry)| Some(Self(name.clone(), Program::in_setting(entry)?)))
            .collect())
    }

    fn declared(manifest: &Manifest) -> Result<Vec<(Vec<EventKind>, Self)>, Mistake> {
        let declared = manifest.run.iter().map(|(name, table)| {
            let mut program = Program::in_manifest(table).map_err(|mistake| mistake.under(["run", name]))?;
            Ok((std::mem::take(&mut program.on), Self(name.clone(), program)))
        });
        declared.collect()
    }

    fn narrowed(mut self, limit: Option<&[Pattern]>, config: &PluginConfig) -> Option<Self> {
        self.1.pass_env.extend(config.pass_env.iter().cloned());
        self.1.writes.extend(config.writable.iter().cloned());
        is_listed(limit, &self.0).then_some(self)
    }

    fn covers(&self, Self(_, narrow): &Self) -> bool {
        let Self(_, wide) = self;
        (&wide.args, &wide.slots, &wide.env) == (&narrow.args, &narrow.slots, &narrow.env)
            && is_subset(&narrow.program, &wide.program)
            && is_subset(&narrow.search, &wide.search)
            && is_subset(&narrow.pass_env, &wide.pass_env)
            && is_subset(&narrow.writes, &wide.writes)
            && (wide.network || !narrow.network)
    }

    fn in_plain_words(&self) -> String {
        let Self(_, program) = self;
        let quoted = |word: &String| {
            if word.contains(char::is_whitespace) { format!("{word:?}") } else { word.clone() }
        };
        let settings = program.env.iter().map(|(name, value)| format!("{name}={}", quoted(value)));
        let words: Vec<_> =
            settings.chain([program.program.join("|")]).chain(program.args.iter().map(quoted)).collect();
        let mut phrase = format!("run `{}`", words.join(" "));
        for (label, items) in
            [("also from", &program.search), ("seeing", &program.pass_env), ("writing", &program.writes)]
        {
            if !items.is_empty() {
                phrase += &format!(", {label} {}", items.join(" "));
            }
        }
        if program.network {
            phrase += ", with the network";
        }
        phrase
    }

    fn is_routine(&self, manifest: &Manifest) -> bool {
        manifest.run.contains_key(&self.0)
    }

    fn summary(all: &[&Self], manifest: &Manifest) -> Vec<String> {
        let [mut offline, mut online, mut variables, mut folders]: [BTreeSet<&String>; 4] =
            Default::default();
        for Self(name, program) in all {
            let names = if program.network { &mut online } else { &mut offline };
            names.extend(&program.program);
            let own =
                manifest.run.get(name).and_then(|table| Program::in_manifest(table).ok()).unwrap_or_default();
            variables.extend(program.pass_env.iter().filter(|name| !own.pass_env.contains(name)));
            folders.extend(program.writes.iter().filter(|folder| !own.writes.contains(folder)));
        }
        let lists = [
            ("run these tools, also the project's own copies, in fixed ways:", offline),
            ("run these, and so the project's code, with the network and their caches:", online),
            ("let them see the variables", variables),
            ("let them write", folders),
        ];
        let filled = lists.into_iter().filter(|(_, items)| !items.is_empty());
        filled
            .map(|(lead, items)| items.iter().fold(lead.to_owned(), |text, item| text + " " + item))
            .collect()
    }
}

impl Program {
    fn in_manifest(table: &Map<String, Value>) -> Result<Self, Mistake> {
        let program: Self = read_table(table)?;
        if program.on.is_empty() || program.program.is_empty() {
            return Err(Mistake::new("a command needs `on`, the events in which it may run, and `program`"));
        }
        if let Some(folder) = program.search.iter().find(|folder| !stays_inside(folder)) {
            return Err(Mistake::new(format_args!("`{folder}` in `search` is not inside the project")));
        }
        if let Some(folder) = program.writes.iter().find(|folder| !names_outside_file(folder)) {
            return Err(Mistake::new(format_args!(
                "`{folder}` in `writes` must start with `/`, `~/` or `$NAME`"
            )));
        }
        Ok(program)
    }

    fn in_setting(entry: &Value) -> Option<Self> {
        let words = strings(entry.get("run")?);
        let (program, args) = words.split_first()?;
        let variables = entry["env"].as_object().into_iter().flatten();
        Some(Self {
            program: vec![program.clone()],
            args: args.to_vec(),
            slots: ["file", "files"].map(|slot| (slot.into(), SlotType::Path)).into(),
            env: variables.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into()))).collect(),
            pass_env: strings(&entry["pass-env"]),
            writes: strings(&entry["writes"]),
            network: entry["network"] == true,
            ..Self::default()
        })
    }
}

impl Sandbox {
    fn granted_program(&self, name: &str) -> Result<&Program, String> {
        let is_it = |granted: &Run| granted.0 == name;
        Ok(&self.permissions().require(&format!("run `{name}`"), &format!("`[run.{name}]`"), is_it)?.1)
    }

    /// A path that a child may be given, with no link left in it: the child opens what was checked.
    fn child_path(&self, path: &str, role: &str) -> Result<PathBuf, String> {
        let (named, real) = self.name_and_target(path);
        let inside =
            |path: &Path| path.starts_with(&self.workspace().project.root) || self.is_in_scratch(path);
        if path.starts_with('-') && !real.exists() {
            return Err(self
                .permissions()
                .refuse(&format!("pass `{path}` as {role}: it is an option, not a path")));
        }
        if !inside(&named) || !inside(&real) {
            return Err(self
                .permissions()
                .refuse(&format!("pass `{path}` as {role}: it leads outside the project")));
        }
        match handles::check_free_of_links(&real) {
            Ok(()) => Ok(real),
            Err(error) => Err(self.permissions().refuse(&format!("pass `{path}` as {role}: {error}"))),
        }
    }

    fn working_folder(&self, folder: Option<&str>) -> Result<PathBuf, String> {
        self.child_path(folder.unwrap_or("."), "a working folder")
    }

    /// The program's file, and the folders of `search` that exist.
    fn find_program(&self, program: &Program, folder: &Path) -> (Option<PathBuf>, Vec<PathBuf>) {
        let root = &self.workspace().project.root;
        // Never in the scratch folder, where the plugin could give any program the granted name with a link.
        let start = if folder.starts_with(root) { folder } else { root };
        let parents = start.ancestors().take_while(|parent| parent.starts_with(root));
        let local = parents.flat_map(|parent| program.search.iter().map(|name| parent.join(name)));
        let local: Vec<_> = local.filter(|folder| folder.is_dir()).collect();
        let system = env::var_os("PATH").unwrap_or_default();
        let system: Vec<_> = env::split_paths(&system).filter(|folder| folder.is_absolute()).collect();

        let among = |folders: &[PathBuf]| {
            let folders = env::join_paths(folders).ok().filter(|folders| !folders.is_empty());
            program.program.iter().find_map(|name| which::which_in(name, folders.as_ref(), root).ok())
        };
        (among(&local).or_else(|| among(&system)), local)
    }

    fn slot_values<'a>(
        &self,
        program: &'a Program,
        request: &Request,
    ) -> Result<BTreeMap<&'a str, Vec<SlotValue>>, String> {
        let mut filled: BTreeMap<_, Vec<_>> =
            program.slots.keys().map(|name| (name.as_str(), Vec::new())).collect();
        for (slot, values) in &request.slots {
            let role = format!("`{{{slot}}}` of `{}`", request.name);
            let (Some(&kind), Some(list)) = (program.slots.get(slot), filled.get_mut(slot.as_str())) else {
                return Err(self.permissions().refuse(&format!("fill {role}: the command has no such slot")));
            };
            for value in values {
                list.push(match objection(kind, value) {
                    Some(why) => {
                        return Err(self.permissions().refuse(&format!("pass `{value}` as {role}: {why}")));
                    }
                    None if kind == SlotType::Path => SlotValue::Path(self.child_path(value, &role)?),
                    None => SlotValue::Text(value.clone()),
                });
            }
        }
        Ok(filled)
    }

    fn launch_for(&mut self, request: Request) -> Result<Launch, String> {
        self.granted_program(&request.name)?;
        let scratch = self.scratch_folder()?;
        let program = self.granted_program(&request.name)?;
        let (root, folders) = (&self.workspace().project.root, &self.workspace().folders);
        let folder = self.working_folder(request.folder.as_deref())?;
        let slots = Slots { values: self.slot_values(program, &request)?, project: root, scratch: &scratch };
        let arguments = slots.arguments(&program.args, &folder)?;
        let (file, local) = self.find_program(program, &folder);
        let file = file.ok_or_else(|| format!("`{}` is not installed", program.program.join("` or `")))?;

        let declared = program.writes.iter().flat_map(|entry| outside_paths(entry, &folders.home));
        // The project is writable anyway, and a link in it must not stand for a folder that nobody approved.
        let declared =
            declared.map(|path| disk::normalise(&root.join(path))).filter(|path| !path.starts_with(root));
        let confinement = Confinement::new(
            [root.clone(), scratch.clone()].into_iter().chain(declared),
            program.network,
            folders,
        );
        let mut variables = passed_variables(&program.pass_env);
        // What the program starts in turn should be the project's own tools too.
        let system = variables.get(&OsString::from("PATH")).cloned().unwrap_or_default();
        variables.extend(
            env::join_paths(local.into_iter().chain(env::split_paths(&system)))
                .map(|path| ("PATH".into(), path)),
        );
        if confinement.splits_temp_folder() {
            variables.insert("TMPDIR".into(), scratch.clone().into());
        }
        for (name, template) in &program.env {
            variables.insert(name.into(), slots.fill(template, None)?.into());
        }
        Ok(Launch {
            file,
            arguments,
            variables,
            folder: handles::open_folder(&folder)
                .context(format_args!("cannot enter {}", folder.display()))?,
            input: request.input,
            timeout: request.timeout_ms.map(|milliseconds| Duration::from_millis(milliseconds.into())),
            deadline: self.deadline.checked_sub(TIME_TO_REPORT).unwrap_or_else(Instant::now),
            confinement,
        })
    }
}

fn passed_variables(named: &[String]) -> BTreeMap<OsString, OsString> {
    let is_passed = |name: &str| {
        let mut entries = ALWAYS_PASSED.into_iter().chain(named.iter().map(String::as_str));
        entries.any(|entry| entry.strip_suffix('*').map_or(name == entry, |start| name.starts_with(start)))
    };
    env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_passed)).collect()
}

impl wit::process::Host for Sandbox {
    fn locate(
        &mut self,
        name: String,
        folder: Option<String>,
    ) -> Result<Option<wit::process::Program>, String> {
        let (file, _) =
            self.find_program(self.granted_program(&name)?, &self.working_folder(folder.as_deref())?);
        Ok(file.map(|file| wit::process::Program {
            stamp: file.metadata().map(|metadata| disk::stamp(&metadata)).unwrap_or_default(),
            path: path_text(&file),
        }))
    }

    fn run(&mut self, requests: Vec<Request>) -> Vec<Result<Output, String>> {
        let launches: Vec<_> = requests.into_iter().map(|request| self.launch_for(request)).collect();
        side_by_side(&launches, AT_ONCE, |launch| {
            let programs::Output { status, timed_out, stdout, stderr, duration } =
                programs::run_on_this_thread(launch.as_ref()?)?;
            let duration_ms = u32::try_from(duration.as_millis()).unwrap_or(u32::MAX);
            Ok(Output { status, timed_out, stdout, stderr, duration_ms })
        })
    }
}
