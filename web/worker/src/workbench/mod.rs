//! The jobs that only the `workbench` module has the code for.

mod driver_code;
mod exercises;
mod inspection;
mod log_pair;
mod rules;

use core_source::Diagnostic;
use model::protocol::{Reply, WorkbenchJob};

use crate::Send;

pub fn run(job: WorkbenchJob, send: Send) -> Result<Reply, Diagnostic> {
    match job {
        WorkbenchJob::MakeCopy(variant, wanted, extra) => {
            let copy = shaderscope::copy::make(&variant.sources, &variant.options, &wanted, extra)?;
            Ok(Reply::OpenedSource(copy))
        }
        WorkbenchJob::Inspect(job) => Ok(Reply::Inspected(inspection::answer(&job))),
        WorkbenchJob::Lesson(job) => exercises::answer(job, send),
        WorkbenchJob::LogPair(job) => Ok(Reply::LogPair(log_pair::answer(job)?)),
        WorkbenchJob::Rules(job) => Ok(Reply::Rules(rules::answer(job))),
        WorkbenchJob::RunLog(text, request) => driver_code::answer(text, request, send),
    }
}
