//! The jobs that the `compiler` module does not do: running, triage, opening files, exporting and
//! reading logs.

use core_pipeline::{Options, Target};
use core_session::IrKind;
use core_source::{Diagnostic, Source, SourceFile};
use link::Variant;
use model::Shared;
use model::lazy_listing::name_parts;
use model::protocol::{Reply, RunJob};
use request::{DumpRequest, Request};
use run_data::{Predicate, RunRequest};
use shaderscope::run::{Reducer, bisect, export_shader_test};
use shaderscope::{Content, Dump};

use crate::{Send, assistance, data, debug, folder, log, measuring, sharing};

/// The page hears of a long job's progress about this often.
pub(crate) const PROGRESS_MILLISECONDS: f64 = 60.0;

pub fn run(packed: Vec<u8>, send: Send) -> Result<Reply, Diagnostic> {
    let mut job: RunJob = model::unpack(&packed);
    drop(packed);
    if let Some(inputs) = job.inputs_mut() {
        data::attach(inputs);
    }
    match job {
        RunJob::Assist(enquiry) => Ok(Reply::Assisted(assistance::answer(&enquiry))),
        RunJob::Data(job) => data::answer(job, send),
        RunJob::Debug(job) => debug::answer(job),
        RunJob::Paint(request, painted) => {
            Ok(Reply::Painted(Shared::new(runner::paint(&request, &painted)?)))
        }
        RunJob::Measure(request, task) => Ok(measuring::answer(request, task, send)),
        RunJob::Share(request, task) => sharing::answer(request, task, send),
        RunJob::Verify(request) => Ok(Reply::Verified(Shared::new(bisect(&request)?))),
        RunJob::Reduce(request, predicate) => reduce(request, predicate, send),
        RunJob::ExportShaderTest(request) => {
            let text = export_shader_test(&request)?;
            Ok(Reply::Exported(vec![("repro.shader_test".to_owned(), text.into_bytes())]))
        }
        RunJob::ExportSpirv(variant) => export_spirv(&variant),
        RunJob::ExportAssembly(variant, family) => {
            export_assembly(&variant, variant.chips.of(family))
        }
        RunJob::Open(name, bytes) => open(&name, bytes),
        RunJob::OpenFolder(job) => Ok(Reply::Folder(folder::answer(&job))),
        RunJob::Reorder(job) => Ok(Reply::Reorderings(Shared::new(crate::reorder::answer(&job)))),
        RunJob::ReadLog(question) => log::answer(question),
        #[cfg(feature = "workbench")]
        RunJob::Workbench(job) => crate::workbench::run(*job, send),
        #[cfg(not(feature = "workbench"))]
        RunJob::Workbench(_) => Err(Diagnostic::error("this job is for the workbench")),
    }
}

/// Calls `advance` until it says that the job is done. The first result is sent at once, later ones
/// now and then.
pub(crate) fn in_slices(send: Send, mut advance: impl FnMut() -> (bool, Reply)) -> Reply {
    let mut last_sent = f64::NEG_INFINITY;
    loop {
        let (is_done, reply) = advance();
        if is_done {
            return reply;
        }
        if js_sys::Date::now() - last_sent > PROGRESS_MILLISECONDS {
            send(reply);
            last_sent = js_sys::Date::now();
        }
    }
}

fn reduce(request: RunRequest, predicate: Predicate, send: Send) -> Result<Reply, Diagnostic> {
    let mut reducer = Reducer::new(request, predicate)?;
    Ok(in_slices(send, || {
        let reduction = reducer.advance();
        (reduction.done, Reply::Reduced(Shared::new(reduction)))
    }))
}

/// The listing of every executable.
pub(crate) fn machine_code(
    sources: &[Source],
    options: &Options,
    target: Target,
) -> Result<Vec<Dump>, Diagnostic> {
    let dumps = vec![DumpRequest::new(target, IrKind::Isa)];
    let request = Request {
        sources: sources.to_vec(),
        targets: vec![target],
        options: options.clone(),
        dumps,
        ..Request::default()
    };
    let report = shaderscope::explore(&request);
    let dumps: Vec<Dump> = report.dumps.into_iter().flatten().collect();
    let of_chip = report.targets.into_iter().flat_map(|chip| chip.diagnostics);
    match report.diagnostics.into_iter().chain(of_chip).find(Diagnostic::is_error) {
        Some(error) if dumps.is_empty() => Err(error),
        _ => Ok(dumps),
    }
}

fn export_assembly(variant: &Variant, target: Target) -> Result<Reply, Diagnostic> {
    let dumps = machine_code(&variant.sources, &variant.options, target)?;
    let file = |(index, dump): (usize, &Dump)| {
        let name = format!("{target}-{index}-{}.s", name_parts(&dump.parts).replace(' ', ""));
        (name, dump.listing.to_string().into_bytes())
    };
    Ok(Reply::Exported(dumps.iter().enumerate().map(file).collect()))
}

fn export_spirv(variant: &Variant) -> Result<Reply, Diagnostic> {
    let first_error = |all: Vec<Diagnostic>| all.into_iter().find(Diagnostic::is_error);
    let modules = shaderscope::to_spirv(&variant.sources, &variant.options)
        .map_err(|all| first_error(all).unwrap_or(Diagnostic::error("this input has no SPIR-V")))?;
    let file = |(stage, words): (_, Vec<u32>)| {
        (format!("shader.{stage}.spv"), words.into_iter().flat_map(u32::to_le_bytes).collect())
    };
    Ok(Reply::Exported(modules.into_iter().map(file).collect()))
}

fn open(name: &str, bytes: Vec<u8>) -> Result<Reply, Diagnostic> {
    // Only a log may be larger than a source.
    if bytes.len() > shaderscope::MAX_SOURCE_BYTES
        && let Some(log) = log::open_large(name, &bytes)?
    {
        return Ok(Reply::OpenedLog(log));
    }
    let source = shaderscope::open_file(name, bytes)?;
    if let Content::Text(text) = &source.content
        && log::is_log(&source)?
    {
        return Ok(Reply::OpenedLog(SourceFile::new(name, text)));
    }
    if name.ends_with(".log") {
        return Err(Diagnostic::error(format!("no shader from Mesa was found in {name}")));
    }
    Ok(Reply::OpenedSource(shaderscope::to_editable(source)))
}
