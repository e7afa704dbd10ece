//! A compiler that the user has changed: their own rules, rules that are off, and passes that have
//! moved.

mod orders;
mod rules;

use shaderscope::{
    Diagnostic, DumpRequest, IrKind, Options, Report, Request, Source, Target, explore,
};

/// A compute shader in which `body` can use `x`, `y`, `i` and `j`, and sets `f` or `n`.
fn kernel(body: &str) -> Vec<Source> {
    let text = format!(
        "#version 450
        layout(local_size_x = 64) in;
        struct Item {{ float x, y, f; int i, j, n; }};
        layout(binding = 0) buffer Items {{ Item items[]; }};
        void main() {{
            Item item = items[gl_GlobalInvocationID.x];
            float x = item.x, y = item.y, f = 0.0;
            int i = item.i, j = item.j, n = 0;
            {body}
            items[gl_GlobalInvocationID.x].f = f;
            items[gl_GlobalInvocationID.x].n = n;
        }}"
    );
    vec![Source::text("a.comp", text)]
}

/// With the validator, the timeline and the last NIR.
fn compile(body: &str, target: Target, options: &Options) -> Report {
    explore(&Request {
        sources: kernel(body),
        targets: vec![target],
        options: Options { validate: true, ..options.clone() },
        dumps: vec![DumpRequest::new(target, IrKind::Nir)],
        timeline: true,
        ..Request::default()
    })
}

fn diagnostics(report: &Report) -> Vec<&Diagnostic> {
    let of_chips = report.targets.iter().flat_map(|chip| &chip.diagnostics);
    report.diagnostics.iter().chain(of_chips).collect()
}

#[track_caller]
fn nir(body: &str, options: &Options) -> String {
    let report = compile(body, Target::Gfx1030, options);
    assert_eq!(diagnostics(&report), [] as [&Diagnostic; 0]);
    report.dumps[0][0].listing.to_string()
}

#[track_caller]
fn refusal(body: &str, options: &Options) -> String {
    let report = compile(body, Target::Gfx1030, options);
    assert!(report.targets.iter().all(|chip| chip.executables.is_empty()));
    diagnostics(&report)[0].message.clone()
}
