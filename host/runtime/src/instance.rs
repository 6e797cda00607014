//! One instance of a component, and the calls into its exports.

use std::time::Instant;

use tenter_core::error::{Error, Result};
use tenter_core::limits;
use tenter_core::release::{WIT_PACKAGE, WIT_VERSION};
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, ComponentNamedList, Instance, Lift, Lower};
use wasmtime::{Store, Trap, UpdateDeadline};

use crate::linking;
use crate::linking::Linked;
use crate::sandbox::Sandbox;
use crate::wit::check::Finding;
use crate::wit::guard::Decision;
use crate::wit::tool::Description;

type Returned<T> = (Result<T, String>,);

/// Why a handler has no result.
#[derive(Debug)]
pub enum Failure {
    /// It returned this error.
    Reported(String),
    /// It crashed, ran into a limit, or could not start.
    Broke(Error),
}

impl Failure {
    pub fn is_reported(&self) -> bool {
        matches!(self, Self::Reported(_))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Broke(error)
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Reported(message) => out.write_str(message),
            Self::Broke(error) => error.fmt(out),
        }
    }
}

pub struct Guest {
    store: Store<Sandbox>,
    instance: Instance,
}

impl Guest {
    pub fn start(linked: &Linked, sandbox: Sandbox) -> Result<Self> {
        let mut store = Store::new(linked.ready.engine(), sandbox);
        store.limiter(|sandbox| &mut sandbox.memory);
        store.set_hostcall_fuel(limits::GUEST_TRANSFER_BYTES);
        // The supervisor advances the epoch when any guest's time is up.
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| match Instant::now() < store.data().deadline {
            true => Ok(UpdateDeadline::Continue(1)),
            false => Ok(UpdateDeadline::Interrupt),
        });
        let instance = linked.ready.instantiate(&mut store).map_err(cause_of)?;
        Ok(Self { store, instance })
    }

    pub fn guard(&mut self) -> Result<Vec<Decision>, Failure> {
        let decisions: Vec<Decision> = self.call("guard", "run", (self.handler(),))?;
        let size =
            |one: &Decision| one.rule.len() + one.reason.len() + one.instead.as_ref().map_or(0, String::len);
        check_size(decisions.iter().map(|one| size(one) + size_of::<Decision>()).sum())?;
        Ok(decisions)
    }

    /// A whole repository can have many findings, and the report is cut to size later.
    pub fn check(&mut self, retries: u32) -> Result<Vec<Finding>, Failure> {
        self.store.data_mut().retries = retries;
        self.call("check", "run", (self.handler(),))
    }

    pub fn context(&mut self) -> Result<String, Failure> {
        let text: String = self.call("context", "run", (self.handler(),))?;
        check_size(text.len()).map(|()| text)
    }

    pub fn describe_tool(&mut self) -> Result<Description, Failure> {
        let description: Description = self.call("tool", "describe", (self.handler(),))?;
        check_size(description.summary.len() + description.input_schema.len()).map(|()| description)
    }

    pub fn tool(&mut self, input: &str) -> Result<String, Failure> {
        let output: String = self.call("tool", "run", (self.handler(), input))?;
        check_size(output.len()).map(|()| output)
    }

    pub fn command(&mut self, arguments: &[String]) -> Result<u8, Failure> {
        self.call("command", "run", (self.handler(), arguments))
    }

    fn handler(&self) -> String {
        self.store.data().handler().name.clone()
    }

    fn call<Parameters, T>(
        &mut self,
        interface: &str,
        function: &str,
        parameters: Parameters,
    ) -> Result<T, Failure>
    where
        Parameters: ComponentNamedList + Lower,
        T: Lift + 'static,
    {
        let Self { store, instance } = self;
        let id = interface_id(interface);
        let export = instance.get_export_index(&mut *store, None, &id);
        let export =
            export.and_then(|export| instance.get_export_index(&mut *store, Some(&export), function));
        let export =
            export.ok_or_else(|| Error::new(format_args!("it does not export `{function}` of {id}")))?;
        let function =
            instance.get_typed_func::<Parameters, Returned<T>>(&mut *store, export).map_err(cause_of)?;
        let (result,) = function.call(store, parameters).map_err(cause_of)?;
        result.map_err(|message| Failure::Reported(tenter_core::text::excerpt(&message, 4000).into()))
    }
}

fn interface_id(interface: &str) -> String {
    format!("{}/{interface}@{}", WIT_PACKAGE, WIT_VERSION)
}

fn check_size(bytes: usize) -> Result<(), Failure> {
    match bytes > limits::ANSWER_BYTES {
        true => {
            Err(Error::new(format_args!("its answer is larger than {} MB", limits::ANSWER_BYTES >> 20))
                .into())
        }
        false => Ok(()),
    }
}

fn cause_of(error: wasmtime::Error) -> Error {
    if let Some(wasmtime_wasi::I32Exit(status)) = error.downcast_ref() {
        return Error::new(format_args!("it exited with status {status} and gave no answer"));
    }
    match error.downcast_ref() {
        Some(Trap::Interrupt) => Error::new("it ran out of time"),
        Some(Trap::StackOverflow) => Error::new("it ran out of stack"),
        Some(trap) => Error::new(format_args!("it crashed ({trap})")),
        None => Error::caused_by(error),
    }
}

/// Whether a component's imports and exports are those of the WIT, without running any of it.
pub(crate) fn check_fit(component: &Component) -> Result<()> {
    let ready = linking::link(component)?.ready;
    macro_rules! expect {
        ($interface:literal, $function:literal, $parameters:ty, $result:ty) => {
            if let Some(export) = component.get_export_index(None, interface_id($interface)) {
                let fits = match component.get_export(Some(&export), $function) {
                    Some((ComponentItem::ComponentFunc(function), _)) => {
                        function.typecheck::<$parameters, Returned<$result>>(&ready.instance_type()).is_ok()
                    }
                    _ => false,
                };
                if !fits {
                    let message = format!("its `{}` is not that of {}", $function, interface_id($interface));
                    return Err(Error::new(message).hint("Build it against this tenter's WIT."));
                }
            }
        };
    }
    expect!("guard", "run", (String,), Vec<Decision>);
    expect!("check", "run", (String,), Vec<Finding>);
    expect!("context", "run", (String,), String);
    expect!("tool", "describe", (String,), Description);
    expect!("tool", "run", (String, String), String);
    expect!("command", "run", (String, Vec<String>), u8);
    Ok(())
}
