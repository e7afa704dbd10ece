//! Makes a copy of a listing for the editor.

use core_pipeline::Part;
use core_source::Diagnostic;
use link::Variant;
use model::protocol::Reply;
use request::DumpRequest;

#[cfg(feature = "workbench")]
pub fn make(of: &Variant, wanted: &DumpRequest, extra: Option<Part>) -> Result<Reply, Diagnostic> {
    shaderscope::copy::make(&of.sources, &of.options, wanted, extra).map(Reply::OpenedSource)
}

#[cfg(not(feature = "workbench"))]
pub fn make(_: &Variant, _: &DumpRequest, _: Option<Part>) -> Result<Reply, Diagnostic> {
    Err(Diagnostic::error("this worker cannot make copies"))
}
