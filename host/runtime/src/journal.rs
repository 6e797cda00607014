//! What a handler logged and what was refused to it. It outlives a guest that crashes or hangs.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};

use tenter_core::error::Error;
use tenter_core::limits::GUEST_LOG_BYTES;
use tenter_core::text::shorten;
use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};

const MOST_REFUSALS: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    pub text: String,
    /// The plugin did ask for this, and the user has not approved it yet.
    pub awaits_approval: bool,
}

#[derive(Clone, Default)]
pub struct Journal(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    log: Vec<u8>,
    refusals: Vec<Refusal>,
    fault: Option<Error>,
}

impl Journal {
    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps the end, where a crash is explained.
    pub fn append(&self, bytes: &[u8]) {
        let log = &mut self.entries().log;
        log.extend(&bytes[bytes.len().saturating_sub(GUEST_LOG_BYTES)..]);
        if log.len() > 2 * GUEST_LOG_BYTES {
            log.drain(..log.len() - GUEST_LOG_BYTES);
        }
    }

    pub fn refuse(&self, text: String, awaits_approval: bool) -> String {
        let refusal = Refusal { text: shorten(&text, 1000).into_owned(), awaits_approval };
        let refusals = &mut self.entries().refusals;
        // Counted by kind, since a verdict depends on whether any of them awaits approval.
        let alike = refusals.iter().filter(|earlier| earlier.awaits_approval == awaits_approval).count();
        if alike < MOST_REFUSALS && !refusals.contains(&refusal) {
            refusals.push(refusal.clone());
        }
        refusal.text
    }

    /// Something is wrong with the machine, and the handler runs all the same.
    pub(crate) fn note_fault(&self, fault: Option<Error>) {
        self.entries().fault = fault;
    }

    pub fn fault(&self) -> Option<Error> {
        self.entries().fault.clone()
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&self.entries().log).into_owned()
    }

    pub fn refusals(&self) -> Vec<Refusal> {
        self.entries().refusals.clone()
    }
}

impl IsTerminal for Journal {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Journal {
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }

    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Journal {
    async fn ready(&mut self) {}
}

impl OutputStream for Journal {
    fn write(&mut self, bytes: bytes::Bytes) -> StreamResult<()> {
        self.append(&bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(GUEST_LOG_BYTES)
    }
}

impl AsyncWrite for Journal {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.append(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
