//! The debugger's jobs. The wave stays in the worker between them, so that a step is quick.

use std::cell::RefCell;

use core_source::Diagnostic;
use model::Shared;
use model::lazy_listing::LazyListing;
use model::protocol::{DebugJob, DebuggedCode, Reply};
use run_data::{RunRequest, Watch};
use runner::Debugger;
use shaderscope::Dump;

use crate::run::machine_code;

thread_local! {
    static OPEN: RefCell<Option<(RunRequest, Watch, Debugger)>> = const { RefCell::new(None) };
}

pub fn answer(job: DebugJob) -> Result<Reply, Diagnostic> {
    let DebugJob { request, watch, seek, wants_code } = job;
    // Another wave's record is dropped before this one's is made.
    let open = OPEN.take().filter(|open| open.0 == request && open.1 == watch);
    let mut debugger = match open {
        Some((.., debugger)) => debugger,
        None => runner::debug(&request, watch)?,
    };
    let code = if wants_code { Some(code_of(&request, &debugger)?) } else { None };
    let debugged = debugger.seek(&seek);
    OPEN.set(Some((request, watch, debugger)));
    Ok(Reply::Debugged(Shared::new(debugged), code))
}

fn code_of(request: &RunRequest, debugger: &Debugger) -> Result<DebuggedCode, Diagnostic> {
    let listing = |dump: Dump| {
        Shared::new(LazyListing { parts: dump.parts, ..LazyListing::new(&dump.listing) })
    };
    let dumps = machine_code(&request.sources, &request.options, request.target)?;
    Ok(DebuggedCode {
        listings: dumps.into_iter().map(listing).collect(),
        declarations: Shared::new(debugger.declarations().to_vec()),
    })
}
