//! The log, and what a person sees while a command runs.

use tenter_core::event::EventKind;
use tenter_core::text::{one_line, shorten};
use wasmtime::component::HasSelf;

use crate::capabilities::interface::Interface;
use crate::sandbox::Sandbox;
use crate::wit;

pub(crate) const INTERFACE: Interface = Interface {
    name: "terminal",
    capabilities: &[],
    link: |linker| wit::terminal::add_to_linker::<_, HasSelf<_>>(linker, |sandbox| sandbox),
};

impl wit::terminal::Host for Sandbox {
    fn log(&mut self, message: String) {
        self.journal.append((message + "\n").as_bytes());
    }

    fn progress(&mut self, message: String) {
        if let Some(terminal) = &self.occasion.terminal {
            terminal.progress(one_line(&shorten(&message, 200)));
        }
    }

    fn print(&mut self, text: String) {
        match &self.occasion.terminal {
            Some(terminal) if self.occasion.event().kind == EventKind::Command => terminal.print(&text),
            _ => self.journal.append(text.as_bytes()),
        }
    }
}
