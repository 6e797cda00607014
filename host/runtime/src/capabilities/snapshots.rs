//! The project before the changes and now. Reading is under the `read` grant, and running under a command's.

use std::collections::btree_map::Entry;
use std::sync::Mutex;

use tenter_core::disk::path_text;
use tenter_core::handles;
use tenter_core::patterns::{Pattern, any_matches};
use tenter_policy::is_private;
use tenter_system::views::View;
use wasmtime::component::HasSelf;

use crate::batches::side_by_side;
use crate::capabilities::interface::Interface;
use crate::sandbox::Sandbox;
use crate::wit;
use crate::wit::process::Request;
use crate::wit::snapshots::{Moment, Outcome};

pub(crate) const INTERFACE: Interface = Interface {
    name: "snapshots",
    capabilities: &[],
    link: |linker| wit::snapshots::add_to_linker::<_, HasSelf<_>>(linker, |sandbox| sandbox),
};

fn in_history(moment: Moment) -> tenter_history::Moment {
    match moment {
        Moment::Start => tenter_history::Moment::Start,
        Moment::Now => tenter_history::Moment::Now,
    }
}

impl Sandbox {
    fn relative_name(&self, path: &str) -> String {
        tenter_core::disk::relative_path(&self.workspace().project.root, &self.name_and_target(path).0)
    }
}

impl wit::snapshots::Host for Sandbox {
    fn has_start(&mut self) -> bool {
        self.changes().is_ok_and(|changes| changes.has_start())
    }

    fn name_at_start(&mut self, path: String) -> Result<Option<String>, String> {
        Ok(self.changes()?.name_at_start(&self.relative_name(&path)).map(String::from))
    }

    fn read_at_start(&mut self, path: String) -> Result<Option<Vec<u8>>, String> {
        let file = self.readable_file(&path)?;
        Ok(self
            .changes()?
            .content_at_start(&self.relative_name(&path))
            .unwrap_or_else(|| handles::read(&file))?)
    }

    fn fingerprint(&mut self, moment: Moment, globs: Vec<String>) -> Result<String, String> {
        let globs = globs.iter().map(|glob| Pattern::parse(glob)).collect::<Result<Vec<_>, _>>()?;
        let (root, is_stranger) = (&self.workspace().project.root, self.is_stranger());
        let is_wanted = |path: &str| {
            any_matches(&globs, path)
                && self.is_readable(&root.join(path))
                && !(is_stranger && is_private(path.as_ref()))
        };
        Ok(self.changes()?.fingerprint_at(in_history(moment), is_wanted)?.hex())
    }

    fn run(&mut self, moment: Moment, request: Request) -> Result<Outcome, String> {
        let (changes, root) = (self.changes()?, self.workspace().project.root.clone());
        if moment == Moment::Start && !changes.has_start() {
            return Err("every file counts as new, so there is no start".into());
        }
        // What a tool caches there about one moment must not pass for the other's.
        let launch = self.launch_for(request, (moment == Moment::Start).then_some("at-start"))?;
        let view = match self.views.entry(in_history(moment)) {
            Entry::Occupied(view) => view.into_mut(),
            Entry::Vacant(place) => place.insert(View::new(&root, changes.layout(in_history(moment))?)?),
        };
        let run = |view: &Mutex<&mut View>| {
            Ok(view.lock().map_err(|error| error.to_string())?.run_on_this_thread(&launch)?)
        };
        let (output, root) =
            side_by_side(&[Mutex::new(view)], 1, run).pop().ok_or("the program did not run")??;
        Ok(Outcome { output: output.into(), root: path_text(&root) })
    }
}
