//! One budget for all of a guest's memories and tables.

use tenter_core::limits::GUEST_MEMORY_BYTES;
use wasmtime::{ResourceLimiter, Result, bail};

#[derive(Default)]
pub struct MemoryLimit {
    used: usize,
}

impl MemoryLimit {
    /// Traps, where a plain refusal would leave the guest to abort without saying why.
    fn take(&mut self, bytes: usize) -> Result<bool> {
        self.used = self.used.saturating_add(bytes);
        if self.used > GUEST_MEMORY_BYTES {
            bail!("it asked for more than {} MB of memory", GUEST_MEMORY_BYTES >> 20);
        }
        Ok(true)
    }
}

impl ResourceLimiter for MemoryLimit {
    fn memory_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.take(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.take(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        256
    }

    fn memories(&self) -> usize {
        16
    }
}
