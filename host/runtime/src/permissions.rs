//! A plugin's grants for the present event, and the refusal of all else.

use tenter_core::event::EventKind;
use tenter_policy::{Capability, Grant, Plugin};

use crate::journal::Journal;

#[derive(Clone, Copy)]
pub(crate) struct Permissions<'a> {
    pub event: EventKind,
    pub plugin: &'a Plugin,
    pub(crate) journal: &'a Journal,
}

impl<'a> Permissions<'a> {
    fn among<C: Capability>(self, grants: &'a [Grant]) -> impl Iterator<Item = &'a C> {
        grants
            .iter()
            .filter(move |grant| grant.event == self.event)
            .filter_map(|grant| C::in_terms(&grant.capability))
    }

    pub(crate) fn granted<C: Capability>(self) -> impl Iterator<Item = &'a C> {
        self.among(&self.plugin.details().granted)
    }

    /// Asked for, and waiting for approval.
    pub(crate) fn pending<C: Capability>(self) -> impl Iterator<Item = &'a C> {
        self.among(&self.plugin.details().pending)
    }

    /// The first granted capability that `test` takes. Otherwise refuses to `act`, and says that `request` in
    /// the manifest would allow it.
    pub(crate) fn require<C: Capability>(
        self,
        act: &str,
        request: &str,
        test: impl Fn(&C) -> bool,
    ) -> Result<&'a C, String> {
        if let Some(found) = self.granted().find(|one| test(one)) {
            return Ok(found);
        }
        if self.pending().any(test) {
            return Err(self.defer(act));
        }
        let event = self.event.name();
        Err(self.refuse(&format!("{act}: that takes the grant {request} with `on = [\"{event}\"]`")))
    }

    /// Refuses something that the plugin has asked for, and that waits for approval.
    pub(crate) fn defer(self, act: &str) -> String {
        let text =
            format!("`{}` may not {act} until the user approves that with `tenter trust`", self.plugin.name);
        self.journal.refuse(text, true)
    }

    /// Refuses something that no grant allows.
    pub(crate) fn refuse(self, act: &str) -> String {
        self.journal.refuse(format!("`{}` may not {act}", self.plugin.name), false)
    }
}
