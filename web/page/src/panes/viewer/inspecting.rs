//! Keeps a worker's picture or explanation in step with a listing.

use core_session::IrKind;
use leptos::prelude::*;
use model::Shared;
use model::inspection::{InspectJob, Inspected, Task};
use model::lazy_listing::LazyListing;
use model::protocol::{Reply, WorkbenchJob};

use crate::panes::Handle;
use crate::state::Status;
use crate::worker::Worker;

/// The newest result. No worker starts until there is a task.
pub fn inspect(
    pane: Handle,
    listing: Memo<Shared<LazyListing>>,
    task: Memo<Option<(IrKind, Task)>>,
) -> RwSignal<Option<Inspected>> {
    let app = pane.app;
    let result = RwSignal::new(None);
    let worker = Worker::runner(app, move |reply| {
        if let Reply::Inspected(inspected) = reply {
            result.try_set(Some(inspected));
        }
    });
    let job = Memo::new(move |last: Option<&Option<InspectJob>>| {
        // Until the compiler has answered, the listing is not that of the variant.
        if app.status.get() != Status::Ready {
            return last.cloned().flatten();
        }
        let (kind, task) = task.get()?;
        let family = pane.config.read().effective_family();
        let parts = listing.get().parts.clone();
        Some(InspectJob { variant: app.compiled.get()?, family, kind, parts, task })
    });
    Effect::new(move || match job.get() {
        Some(job) => worker.run(WorkbenchJob::Inspect(Box::new(job)).into()),
        None => {
            worker.supersede();
            result.set(None);
        }
    });
    result
}
