//! How a command ends, and how diagnostics look on a terminal.

use std::io::{self, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use shaderscope::{Diagnostic, Position, Report, Source, Span};

/// Longer lines, such as a minifier writes, are named and not shown.
const MAX_QUOTED_BYTES: usize = 16 << 10;
/// The exit status for wrong usage, which is also clap's.
const WRONG_USAGE: u8 = 2;

pub enum Failure {
    /// The input was refused or a test failed, and the user has been told why.
    Refused,
    /// The arguments make no sense.
    Usage(String),
    /// The results could not be written.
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
        show_message(error);
        Self::Refused
    }
}

/// Tells the user what they have not been told yet.
pub fn exit_code(outcome: Outcome) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Refused) => ExitCode::FAILURE,
        Err(Failure::Output(error)) => {
            show_message(Diagnostic::error(format!("cannot write the output: {error}")));
            ExitCode::FAILURE
        }
        Err(Failure::Usage(message)) => {
            show_message(Diagnostic::error(message));
            ExitCode::from(WRONG_USAGE)
        }
    }
}

/// Shows all of a report's diagnostics, and fails if the front ends or a chip refused the input.
pub fn show_report(report: &Report, sources: &[Source]) -> Outcome {
    let of_chips = report.targets.iter().flat_map(|target| &target.diagnostics);
    for diagnostic in report.diagnostics.iter().chain(of_chips) {
        show(diagnostic, |span| report.file(sources, span.file));
    }
    let chip_refuses = report.targets.iter().any(|target| target.executables.is_empty());
    if report.is_refused() || chip_refuses { Err(Failure::Refused) } else { Ok(()) }
}

/// Shows a diagnostic without its places.
pub fn show_message(diagnostic: Diagnostic) {
    show(&diagnostic, |_| None);
}

/// Shows a diagnostic whose places are all in one file.
pub fn show_in_source(diagnostic: &Diagnostic, source: &Source) {
    show(diagnostic, |_| Some((source.name.as_str(), source.content.text())));
}

/// `file_of` gives the name and the text of a span's file.
fn show<'a>(diagnostic: &'a Diagnostic, file_of: impl Fn(Span) -> Option<(&'a str, &'a str)>) {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message));
    if let Some(span) = diagnostic.span
        && let Some(file) = file_of(span)
    {
        group = point_at(group, file, span, AnnotationKind::Primary, "");
    }
    for (span, note) in &diagnostic.related {
        if let Some(file) = file_of(*span) {
            group = point_at(group, file, *span, AnnotationKind::Context, note);
        }
    }
    if let Some(help) = &diagnostic.help {
        group = group.element(Level::HELP.message(help));
    }
    // There is nowhere left to report a failure to write to standard error.
    let _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[group]));
}

/// Quotes the lines of the span, and underlines it.
fn point_at<'a>(
    group: Group<'a>,
    (name, text): (&'a str, &'a str),
    span: Span,
    kind: AnnotationKind,
    label: &'a str,
) -> Group<'a> {
    if span.is_whole_file() {
        return group.element(Origin::path(name));
    }
    let start = text.floor_char_boundary(span.start as usize);
    let end = text.floor_char_boundary(span.end as usize);
    let quote_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let quote_end = text[end..].find('\n').map_or(text.len(), |newline| end + newline);
    let quote = &text[quote_start..quote_end];

    let Position { line, column } = Position::in_text(text, span.start);
    if quote.len() > MAX_QUOTED_BYTES {
        return group.element(Origin::path(name).line(line as usize).char_column(column as usize));
    }
    let label = (!label.is_empty()).then_some(label);
    let underline = kind.span(start - quote_start..end - quote_start).label(label);
    group.element(Snippet::source(quote).line_start(line as usize).path(name).annotation(underline))
}
