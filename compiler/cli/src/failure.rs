//! How a command ends, and how diagnostics look on a terminal.

use std::io::{self, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use shaderscope::{Diagnostic, FileId, Position, Report, Source, SourceFile, Span};

/// Longer lines, such as a minifier writes, are named and not shown.
const MAX_QUOTED_BYTES: usize = 16 << 10;

pub enum Failure {
    /// The input was refused or a test failed, and the user has been told why.
    Refused,
    Usage(String),
    Output(io::Error),
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

/// Tells the user of an error that has no place in a file.
impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        show(&[error], &[]);
        Self::Refused
    }
}

pub fn exit_code(outcome: Outcome) -> ExitCode {
    let (code, message) = match outcome {
        Ok(()) => (0, None),
        Err(Failure::Output(error)) => (1, Some(format!("cannot write the output: {error}"))),
        Err(Failure::Refused) => (1, None),
        Err(Failure::Usage(message)) => (2, Some(message)),
    };
    show(message.map(Diagnostic::error).as_slice(), &[]);
    ExitCode::from(code)
}

/// Shows all of a report's diagnostics, and fails if the front ends or a chip refused the input.
pub fn show_report(report: &Report, sources: &[Source]) -> Outcome {
    let files = (0..).map_while(|index| report.file(sources, FileId(index)));
    let files: Vec<_> = files.map(|(name, text)| SourceFile::new(name, text)).collect();
    show(&report.diagnostics, &files);
    report.targets.iter().for_each(|target| show(&target.diagnostics, &files));
    let is_refused =
        report.is_refused() || report.targets.iter().any(|target| target.executables.is_empty());
    if is_refused { Err(Failure::Refused) } else { Ok(()) }
}

pub fn show(diagnostics: &[Diagnostic], files: &[SourceFile]) {
    for diagnostic in diagnostics {
        let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&diagnostic.message));
        if let Some(span) = diagnostic.span {
            group = point_at(group, files, span, AnnotationKind::Primary, "");
        }
        for (span, note) in &diagnostic.related {
            group = point_at(group, files, *span, AnnotationKind::Context, note);
        }
        if let Some(help) = &diagnostic.help {
            group = group.element(Level::HELP.message(help));
        }
        // There is nowhere left to report a failure to write to standard error.
        let _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[group]));
    }
}

fn point_at<'a>(
    group: Group<'a>,
    files: &'a [SourceFile],
    span: Span,
    kind: AnnotationKind,
    label: &'a str,
) -> Group<'a> {
    let Some(file) = files.get(span.file.index()) else { return group };
    if span.end == 0 {
        return group.element(Origin::path(&file.name));
    }
    let [start, end] =
        [span.start, span.end].map(|offset| file.text.floor_char_boundary(offset as usize));
    let first = file.text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let last = file.text[end..].find('\n').map_or(file.text.len(), |newline| end + newline);
    let Position { line, column } = file.position(span.start);
    if last - first > MAX_QUOTED_BYTES {
        return group
            .element(Origin::path(&file.name).line(line as usize).char_column(column as usize));
    }
    let annotation =
        kind.span(start - first..end - first).label((!label.is_empty()).then_some(label));
    let lines = Snippet::source(&file.text[first..last]).line_start(line as usize);
    group.element(lines.path(&file.name).annotation(annotation))
}
