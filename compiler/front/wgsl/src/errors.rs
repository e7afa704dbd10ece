//! Puts naga's errors in WGSL's words. As they come, many print naga's own handles and types.

use std::error::Error;
use std::ops::Range;

use core_source::{Diagnostic, FileId, Span};
use naga::common::wgsl::TypeContext;
use naga::front::wgsl::ParseError;
use naga::proc::TypeResolution;
use naga::valid::{
    EntryPointError, ExpressionError, FunctionError, GlobalVariableError, ValidationError,
};
use naga::{Module, TypeInner, WithSpan};

use crate::depth;
use crate::gaps::Completed;
use crate::tokens::tokens;

/// naga's own limits, which its errors don't name.
const MAX_NESTING: usize = 199;
const MAX_BRACES: usize = 127;
/// A longer piece of the source is not quoted within a message.
const MAX_QUOTED_BYTES: usize = 40;
/// What WGSL and its extensions have and naga does not. It would call these undefined.
const MISSING_BUILT_INS: [&str; 10] = [
    "atomicStoreMax",
    "atomicStoreMin",
    "bufferArrayView",
    "bufferLength",
    "bufferView",
    "subgroupMatrixLoad",
    "subgroupMatrixMultiply",
    "subgroupMatrixMultiplyAccumulate",
    "subgroupMatrixStore",
    "texel_buffer",
];

/// Turns naga's errors into diagnostics with places in the user's file.
pub struct Reporter<'a> {
    pub source: &'a Completed,
    pub file: FileId,
}

/// The error itself, then what caused it, and so on.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| error.source())
}

/// An error and its causes, without those that only say which item is invalid.
pub fn describe(error: &(dyn Error + 'static)) -> String {
    let says_why = |cause: &&(dyn Error + 'static)| {
        cause.source().is_none() || !cause.to_string().ends_with(" invalid")
    };
    let parts: Vec<String> = causes(error).filter(says_why).map(ToString::to_string).collect();
    without_dumps(&parts.join(": "))
}

/// Turns what Rust prints of a value, such as `Storage { access: StorageAccess(LOAD) }`, into its
/// first word.
fn without_dumps(message: &str) -> String {
    let mut plain = String::new();
    // How many brackets of a value that is being left out are open.
    let mut depth = 0;
    for character in message.replace("Some(", "(").chars() {
        // Rust prints `Name(..)` without a space and `Name { .. }` with one.
        let last_word = plain.trim_end().rsplit(' ').next().unwrap_or_default();
        let follows_name = last_word.starts_with(char::is_uppercase)
            && (character == '{' || !plain.ends_with(' '));
        match character {
            '(' | '{' if depth > 0 || follows_name => depth += 1,
            ')' | '}' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            // What was left out may leave a space behind.
            ' ' | ',' if plain.ends_with(' ') => {
                plain.pop();
                plain.push(character);
            }
            _ => plain.push(character),
        }
    }
    plain.trim_end().to_owned()
}

/// Our own words for the common errors whose point is in the types that they print.
fn reworded(cause: &(dyn Error + 'static), module: &Module) -> Option<String> {
    if let Some(error) = cause.downcast_ref() {
        return reworded_expression(error, module);
    }
    if let Some(GlobalVariableError::MissingTypeFlags { .. }) = cause.downcast_ref() {
        return Some("a variable of this type is not allowed in this address space".to_owned());
    }
    match cause.downcast_ref() {
        Some(EntryPointError::OutOfRangeWorkgroupSize) => {
            Some("a workgroup must have from 1 invocation to the limit of 1024".to_owned())
        }
        Some(EntryPointError::Function(error)) => reworded_function(error, module),
        _ => reworded_function(cause.downcast_ref()?, module),
    }
}

fn reworded_expression(error: &ExpressionError, module: &Module) -> Option<String> {
    match error {
        ExpressionError::InvalidBinaryOperandTypes { lhs_type, rhs_type, .. } => {
            let left = type_name(lhs_type, module);
            let right = type_name(rhs_type, module);
            Some(format!("this operator does not take {left} and {right}"))
        }
        ExpressionError::SelectValuesTypeMismatch { accept, reject } => {
            // WGSL's `select` takes the value for false first.
            let first = type_name(reject, module);
            let second = type_name(accept, module);
            Some(format!("`select` needs two values of one type, not {first} and {second}"))
        }
        _ => None,
    }
}

fn reworded_function(error: &FunctionError, module: &Module) -> Option<String> {
    match error {
        FunctionError::InvalidArgumentPointerSpace { name, .. } => Some(format!(
            "the parameter `{name}` is a pointer outside `function` and `private`; \
             `unrestricted_pointer_parameters` is not supported, so pass an index or a value"
        )),
        FunctionError::InvalidReturnType { expected_ty: Some(ty), .. } => {
            let name = module.to_ctx().type_to_string(*ty);
            Some(format!("the function must return `{name}` on every path"))
        }
        FunctionError::InvalidReturnType { .. } => {
            Some("the function has no return type, but returns a value".to_owned())
        }
        _ => None,
    }
}

fn type_name(ty: &TypeInner, module: &Module) -> String {
    // naga names a structure only by its handle.
    if matches!(ty, TypeInner::Struct { .. }) {
        return "a structure".to_owned();
    }
    let name = module.to_ctx().type_resolution_to_string(&TypeResolution::Value(ty.clone()));
    format!("`{name}`")
}

impl Reporter<'_> {
    fn place(&self, span: naga::Span) -> Option<Span> {
        Some(Span::new(self.file, self.source.place(span)?))
    }

    fn text_at(&self, span: naga::Span) -> Option<&str> {
        self.source.text.get(span.to_range()?)
    }

    /// The first label gives the error its place and its help. The others become related places.
    pub fn labelled<'a>(
        &self,
        message: String,
        labels: impl IntoIterator<Item = (naga::Span, &'a str)>,
    ) -> Diagnostic {
        let mut error = Diagnostic::error(message);
        for (span, label) in labels {
            let Some(span) = self.place(span) else { continue };
            if error.span.is_some() {
                error = error.with_related(span, label);
                continue;
            }
            error = error.at(span);
            if !label.is_empty() && !error.message.contains(label) {
                error = error.with_help(label);
            }
        }
        error
    }

    /// naga does not tell the kind of a parse error, so those that we reword go by their wording.
    pub fn unparsed(&self, error: &ParseError) -> Diagnostic {
        if error.notes().any(|note| note.contains("recursion limit")) {
            let message = format!(
                "statements and expressions nest deeper than the limit of {MAX_NESTING} levels"
            );
            let deepest = depth::deepest_bracket(&self.source.text);
            return Diagnostic::error(message).at(self.place(deepest.into()));
        }
        if error.message().contains("brace nesting") {
            let message = format!("braces nest deeper than the limit of {MAX_BRACES}");
            return self.labelled(message, error.labels());
        }
        let Some((span, _)) = error.labels().next() else {
            // Those that come from its type checker have no place, and quote nothing of the user's.
            return Diagnostic::error(without_dumps(error.message()));
        };
        if error.message().contains("no definition")
            && let Some(name) = self.text_at(span)
            && MISSING_BUILT_INS.contains(&name)
        {
            return self.labelled(format!("`{name}` is not supported"), [(span, "")]);
        }
        self.labelled(error.message().to_owned(), error.labels())
    }

    /// `module` is the one that was validated, if that is at hand.
    pub fn invalid(
        &self,
        error: &WithSpan<ValidationError>,
        module: Option<&Module>,
    ) -> Diagnostic {
        let own_words = causes(error.as_inner()).find_map(|cause| reworded(cause, module?));
        let message = own_words.unwrap_or_else(|| self.with_handles_quoted(error));

        // naga lists the places from the outermost in, and labels some with its own types' names.
        let mut places: Vec<(naga::Span, &str)> = Vec::new();
        for (span, label) in error.spans() {
            places.push((*span, if label.starts_with("naga::") { "" } else { label }));
        }
        let Some(innermost) = places.pop() else {
            let function = self.function_name(error.as_inner());
            return self.labelled(message, function.map(|span| (span, "")));
        };
        // A place that has no label and only encloses the innermost would add nothing.
        let others = places.into_iter().rev().filter(|(_, label)| !label.is_empty());
        self.labelled(message, std::iter::once(innermost).chain(others))
    }

    /// Where the function that an error is about is declared.
    fn function_name(&self, error: &ValidationError) -> Option<naga::Span> {
        let (ValidationError::EntryPoint { name, .. } | ValidationError::Function { name, .. }) =
            error
        else {
            return None;
        };
        let text = &self.source.text;
        let mut pairs = tokens(text).zip(tokens(text).skip(1));
        let (_, found) = pairs.find(|(keyword, next)| keyword.text == "fn" && next.text == name)?;
        Some(found.range().into())
    }

    /// Describes the error, and replaces each handle, such as `[3]`, by the text that the error's
    /// label for it points at.
    fn with_handles_quoted(&self, error: &WithSpan<ValidationError>) -> String {
        let message = describe(error.as_inner());
        let mut quoted = String::new();
        let mut rest = message.as_str();
        while let Some(range) = first_handle(rest) {
            let handle = &rest[range.clone()];
            let label = error.spans().filter(|(_, label)| label.ends_with(handle)).last();
            quoted += &rest[..range.start];
            match label.and_then(|(span, _)| self.text_at(*span)) {
                Some(text) if text.len() <= MAX_QUOTED_BYTES && !text.contains('\n') => {
                    quoted += &format!("`{text}`");
                }
                _ => quoted += "(here)",
            }
            rest = &rest[range.end..];
        }
        quoted + rest
    }
}

/// The first number in square brackets, with its brackets.
fn first_handle(message: &str) -> Option<Range<usize>> {
    for (open, _) in message.match_indices('[') {
        let close = open + message[open..].find(']')?;
        if message[open + 1..close].parse::<u32>().is_ok() {
            return Some(open..close + 1);
        }
    }
    None
}
