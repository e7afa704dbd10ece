//! Runs the code of one shader in a log of RADV, and compares it with the log's SPIR-V.

use core_source::Diagnostic;
use model::Shared;
use model::protocol::Reply;
use run_data::DriverRunRequest;
use shaderscope::run::LogRunner;

use crate::Send;
use crate::run::in_slices;

pub fn answer(text: String, request: DriverRunRequest, send: Send) -> Result<Reply, Diagnostic> {
    let mut runner = LogRunner::new(foreign::read_log_code(&text)?, text, request)?;
    Ok(in_slices(send, || {
        let run = runner.advance().map(Shared::new);
        (run.is_some(), Reply::RanLog { progress: runner.progress(), run })
    }))
}
