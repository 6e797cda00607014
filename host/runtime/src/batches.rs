//! Doing a guest's batch of requests side by side.

use std::sync::mpsc;
use std::thread;

use tenter_core::error::BestEffort;
use tenter_core::limits;

/// Does the work for each item in a thread of its own, `width` at a time. The results are in the items' order.
pub(crate) fn side_by_side<In: Sync, Out: Send>(
    items: &[In],
    width: usize,
    work: impl Fn(&In) -> Result<Out, String> + Sync,
) -> Vec<Result<Out, String>> {
    if items.len() > limits::BATCH_SIZE {
        return items
            .iter()
            .map(|_| Err(format!("more than {} requests at once", limits::BATCH_SIZE)))
            .collect();
    }
    let (finished, one_finished) = mpsc::channel();
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for (index, item) in items.iter().enumerate() {
            if index >= width {
                one_finished.recv().or_trace("wait for a free thread");
            }
            let (finished, work, span) = (finished.clone(), &work, tracing::Span::current());
            threads.push(scope.spawn(move || {
                let result = span.in_scope(|| work(item));
                finished.send(()).or_trace("free a thread");
                result
            }));
        }
        let crashed = |_| Err("tenter itself crashed".into());
        threads.into_iter().map(|thread| thread.join().unwrap_or_else(crashed)).collect()
    })
}
