//! The types and traits that wasmtime generates from the WIT.

wasmtime::component::bindgen!({
    path: "wit",
    world: "plugin",
    imports: { "tenter:plugin/event.edits": trappable },
    additional_derives: [Clone, PartialEq, serde::Serialize],
});

pub(crate) use self::tenter::plugin::{
    changes, event, files, http, paths, process, records, settings, shell, state, terminal,
};
pub(crate) use exports::tenter::plugin::{check, guard, tool};

pub(crate) const PACKAGE: &str = "tenter:plugin";
pub(crate) const VERSION: &str = "1.0.0";
pub(crate) const SOURCE: &str = include_str!("../wit/plugin.wit");
