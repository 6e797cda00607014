//! The host's side of the WIT: one file for each thing that a guest can ask for.

mod changes;
mod event;
mod files;
mod http;
mod journal;
mod process;
mod records;
mod settings;
mod state;
mod templates;
pub(crate) mod wasi_files;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use wasmtime::component::ResourceTable;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::activation::Task;
use crate::changes::ChangeSet;
use crate::children::leftovers::ScratchFolder;
use crate::error::Result;
use crate::facts::Facts;
use crate::grants::{Capability, Grant};
use crate::manifest::Handler;
use crate::policy::Plugin;
use crate::runtime::MemoryLimit;

pub(crate) use journal::{Journal, Refusal};

/// All that one running handler can reach.
pub(crate) struct Sandbox {
    pub deadline: Instant,
    pub memory: MemoryLimit,
    pub table: ResourceTable,
    facts: Arc<Facts>,
    task: Task,
    journal: Journal,
    wasi: WasiCtx,
    scratch: Option<ScratchFolder>,
    /// Set by `changes.compare-with`.
    compared: Option<Arc<ChangeSet>>,
    /// Where the folders that the guest has opened through WASI are, by their handles.
    opened_folders: HashMap<u32, PathBuf>,
}

impl Sandbox {
    pub fn new(facts: Arc<Facts>, task: Task, deadline: Instant, journal: Journal, preopen: bool) -> Self {
        // No environment, no input, and output that goes to the journal and never to the agent.
        let mut wasi = WasiCtx::builder();
        wasi.stdout(journal.clone()).stderr(journal.clone()).allow_blocking_current_thread(true);
        wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);

        let scratch = preopen.then(ScratchFolder::create).and_then(Result::ok);
        let (memory, table) = (MemoryLimit::default(), ResourceTable::new());
        Self {
            deadline,
            memory,
            table,
            facts,
            task,
            journal,
            wasi: wasi.build(),
            scratch,
            compared: None,
            opened_folders: HashMap::new(),
        }
    }

    pub fn handler(&self) -> &Handler {
        self.task.handler(&self.facts.workspace.policy)
    }

    fn permissions(&self) -> Permissions<'_> {
        Permissions {
            facts: &self.facts,
            plugin: self.task.plugin(&self.facts.workspace.policy),
            journal: &self.journal,
        }
    }

    fn scratch_folder(&mut self) -> Result<PathBuf> {
        let folder = self.scratch.take().map_or_else(ScratchFolder::create, Ok)?;
        Ok(self.scratch.insert(folder).path().to_owned())
    }
}

impl WasiView for Sandbox {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

/// A plugin's grants for the present event.
#[derive(Clone, Copy)]
struct Permissions<'a> {
    facts: &'a Facts,
    plugin: &'a Plugin,
    journal: &'a Journal,
}

impl<'a> Permissions<'a> {
    fn find<T>(&self, grants: &'a [Grant], test: impl Fn(&'a Capability) -> Option<T>) -> Option<T> {
        grants
            .iter()
            .filter(|grant| grant.event == self.facts.event.kind)
            .find_map(|grant| test(&grant.capability))
    }

    fn has(&self, test: impl Fn(&Capability) -> bool) -> bool {
        self.find(&self.plugin.details().granted, |capability| test(capability).then_some(())).is_some()
    }

    /// The first granted capability that `test` takes. Otherwise refuses to `act`, and says that `request` in
    /// the manifest would allow it.
    fn pick<T>(
        &self,
        act: &str,
        request: &str,
        test: impl Fn(&'a Capability) -> Option<T>,
    ) -> Result<T, String> {
        let details = self.plugin.details();
        if let Some(found) = self.find(&details.granted, &test) {
            return Ok(found);
        }
        if self.find(&details.pending, &test).is_some() {
            return Err(self.defer(act));
        }
        let event = self.facts.event.kind.name();
        Err(self.refuse(&format!("{act}: that takes the grant {request} with `on = [\"{event}\"]`")))
    }

    fn require(&self, act: &str, request: &str, test: impl Fn(&Capability) -> bool) -> Result<(), String> {
        self.pick(act, request, |capability| test(capability).then_some(()))
    }

    /// Refuses something that the plugin has asked for, and that waits for approval.
    fn defer(&self, act: &str) -> String {
        let text =
            format!("`{}` may not {act} until the user approves that with `tenter trust`", self.plugin.name);
        self.journal.refuse(text, true)
    }

    /// Refuses something that no grant allows.
    fn refuse(&self, act: &str) -> String {
        self.journal.refuse(format!("`{}` may not {act}", self.plugin.name), false)
    }
}

/// Does the work for each item in a thread of its own, `width` at a time.
fn side_by_side<In: Sync, Out: Send>(
    items: &[In],
    width: usize,
    work: impl Fn(&In) -> Result<Out, String> + Sync,
) -> Vec<Result<Out, String>> {
    if items.len() > crate::limits::BATCH_SIZE {
        return items
            .iter()
            .map(|_| Err(format!("more than {} requests at once", crate::limits::BATCH_SIZE)))
            .collect();
    }
    let (finished, one_finished) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        let start = |(index, item)| {
            if index >= width {
                let _ = one_finished.recv();
            }
            let (finished, work) = (finished.clone(), &work);
            scope.spawn(move || (work(item), finished.send(())).0)
        };
        let threads: Vec<_> = items.iter().enumerate().map(start).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|_| Err("tenter itself crashed".into())))
            .collect()
    })
}
