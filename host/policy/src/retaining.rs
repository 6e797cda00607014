//! Keeping in force what an earlier policy enforced and the present one does not.

use tenter_core::digest::Digest;

use crate::catalog::Catalog;
use crate::config::RuleVerdict;
use crate::manifest::{Handler, HandlerKind};
use crate::project_files::Owner;
use crate::resolved::{Plugin, Policy};

impl Policy {
    /// Adds the guards and checks of `earlier` that may stop more than this policy's, and names their plugins.
    /// Where neither of two configurations is plainly the stricter, both run.
    pub fn retain(&mut self, earlier: Self, owner: Owner, catalog: &Catalog) -> Vec<String> {
        let mut retained: Vec<String> =
            earlier.unavailable.iter().map(|missing| missing.name.clone()).collect();
        for mut plugin in earlier.plugins {
            plugin.handlers.retain(|(kind, _)| kind.enforces());
            if plugin.observe
                || plugin.handlers.is_empty()
                || self.plugins.iter().any(|now| now.covers(&plugin, catalog))
            {
                continue;
            }
            for looser in
                self.plugins.iter_mut().filter(|now| now.name == plugin.name && plugin.covers(now, catalog))
            {
                looser.handlers.retain(|(kind, _)| !kind.enforces());
            }
            retained.push(plugin.name.clone());
            self.plugins.push(plugin);
        }
        if earlier.configured && earlier.max_blocks > self.max_blocks {
            self.max_blocks = earlier.max_blocks;
            retained.push("the gate's max-blocks".into());
        }
        if !retained.is_empty() {
            self.unavailable.extend(earlier.unavailable);
            self.configured |= earlier.configured;
            self.inputs.include(&earlier.inputs, owner);
            let [then, now] = [&earlier.inputs, &self.inputs].map(|inputs| inputs.digest().0);
            self.fingerprint = self.fingerprint.map(|own| Digest::of_parts([own.0, then, now]));
        }
        retained
    }
}

impl Plugin {
    /// Whether this is sure to stop all that `other` stops.
    fn covers(&self, other: &Self, catalog: &Catalog) -> bool {
        let (ours, theirs) = (self.details(), other.details());
        let has = |(kind, wanted): &(HandlerKind, Handler)| {
            self.handlers
                .iter()
                .any(|(its_kind, had)| its_kind == kind && had.name == wanted.name && had.on == wanted.on)
        };
        // Without a configured verdict the plugin's own holds, which may be any.
        let is_as_strict = |rule: &String| match (ours.verdicts.get(rule), theirs.verdicts.get(rule)) {
            (Some(ours), Some(theirs)) => ours >= theirs,
            (ours, theirs) => ours == Some(&RuleVerdict::Deny) || theirs == Some(&RuleVerdict::Off),
        };
        (&self.name, self.digest, &ours.settings) == (&other.name, other.digest, &theirs.settings)
            && (other.observe || !self.observe)
            && self.on_error >= other.on_error
            && (self.on_error == crate::config::OnError::Deny
                || self.timeout_seconds == other.timeout_seconds)
            && other.handlers.iter().filter(|(kind, _)| kind.enforces()).all(has)
            && ours.verdicts.keys().chain(theirs.verdicts.keys()).all(is_as_strict)
            && catalog.widening(&ours.granted, &theirs.granted).is_empty()
            && ours.pending.iter().all(|grant| theirs.pending.contains(grant))
    }
}
