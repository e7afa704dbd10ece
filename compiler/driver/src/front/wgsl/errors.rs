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

use super::depth;
use super::gaps::Completed;
use super::tokens::tokens;

/// naga's own limits, which its errors don't name.
const MAX_NESTING: usize = 199;
const MAX_BRACES: usize = 127;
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

pub struct Reporter<'a> {
    pub source: &'a Completed,
    pub file: FileId,
}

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

/// Turns what Rust prints of a value, such as `Storage { access: StorageAccess(LOAD) }`, into its first word.
fn without_dumps(message: &str) -> String {
    let mut plain = String::new();
    let mut depth = 0;
    for character in message.replace("Some(", "(").chars() {
        let word = plain.trim_end().rsplit(' ').next().unwrap_or_default();
        let follows_name =
            word.starts_with(char::is_uppercase) && (character == '{' || !plain.ends_with(' '));
        match character {
            '(' | '{' if depth > 0 || follows_name => depth += 1,
            ')' | '}' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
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
    let name = |ty: &TypeInner| {
        module.to_ctx().type_resolution_to_string(&TypeResolution::Value(ty.clone()))
    };
    // naga names a structure only by its handle.
    let name = |ty: &TypeInner| match ty {
        TypeInner::Struct { .. } => "a structure".to_owned(),
        _ => format!("`{}`", name(ty)),
    };
    match cause.downcast_ref() {
        Some(ExpressionError::InvalidBinaryOperandTypes { lhs_type, rhs_type, .. }) => {
            return Some(format!(
                "this operator does not take {} and {}",
                name(lhs_type),
                name(rhs_type)
            ));
        }
        Some(ExpressionError::SelectValuesTypeMismatch { accept, reject }) => {
            return Some(format!(
                "`select` needs two values of one type, not {} and {}",
                name(reject),
                name(accept)
            ));
        }
        _ => {}
    }
    if let Some(GlobalVariableError::MissingTypeFlags { .. }) = cause.downcast_ref() {
        return Some("a variable of this type is not allowed in this address space".to_owned());
    }
    let in_function = match cause.downcast_ref() {
        Some(EntryPointError::Function(error)) => error,
        Some(EntryPointError::OutOfRangeWorkgroupSize) => {
            return Some("a workgroup must have from 1 invocation to the limit of 1024".to_owned());
        }
        _ => cause.downcast_ref()?,
    };
    Some(match in_function {
        FunctionError::InvalidArgumentPointerSpace { name, .. } => format!(
            "the parameter `{name}` is a pointer outside `function` and `private`; \
             `unrestricted_pointer_parameters` is not supported, so pass an index or a value"
        ),
        FunctionError::InvalidReturnType { expected_ty: Some(ty), .. } => {
            format!(
                "the function must return `{}` on every path",
                module.to_ctx().type_to_string(*ty)
            )
        }
        FunctionError::InvalidReturnType { .. } => {
            "the function has no return type, but returns a value".to_owned()
        }
        _ => return None,
    })
}

impl Reporter<'_> {
    pub fn labelled<'a>(
        &self,
        message: String,
        labels: impl Iterator<Item = (naga::Span, &'a str)>,
    ) -> Diagnostic {
        let mut labels = labels.filter_map(|(span, label)| {
            Some((Span::new(self.file, self.source.place(span)?), label))
        });
        let Some((span, label)) = labels.next() else { return Diagnostic::error(message) };
        let help = (!label.is_empty() && !message.contains(label)).then(|| label.into());
        let error = Diagnostic { help, ..Diagnostic::error(message) };
        labels.fold(error.at(span), |error, (span, label)| error.with_related(span, label))
    }

    pub fn unparsed(&self, error: &ParseError) -> Diagnostic {
        if error.notes().any(|note| note.contains("recursion limit")) {
            let excess = format!(
                "statements and expressions nest deeper than the limit of {MAX_NESTING} levels"
            );
            let deepest = self.source.place(depth::deepest_bracket(&self.source.text).into());
            return Diagnostic::error(excess).at(deepest.map(|range| Span::new(self.file, range)));
        }
        let first = error.labels().next().map(|(span, _)| span);
        let named = first.and_then(|span| self.source.text.get(span.to_range()?));
        match named.filter(|name| {
            MISSING_BUILT_INS.contains(name) && error.message().contains("no definition")
        }) {
            Some(name) => self.labelled(
                format!("`{name}` is not supported"),
                first.into_iter().map(|span| (span, "")),
            ),
            None if error.message().contains("brace nesting") => self.labelled(
                format!("braces nest deeper than the limit of {MAX_BRACES}"),
                error.labels(),
            ),
            // Those that come from its type checker have no place, and quote nothing of the user's.
            None if first.is_none() => Diagnostic::error(without_dumps(error.message())),
            None => self.labelled(error.message().into(), error.labels()),
        }
    }

    /// `module` is the one that was validated, if that is at hand.
    pub fn invalid(
        &self,
        error: &WithSpan<ValidationError>,
        module: Option<&Module>,
    ) -> Diagnostic {
        let message = causes(error.as_inner()).find_map(|cause| reworded(cause, module?));
        let message =
            message.unwrap_or_else(|| self.with_handles_quoted(&describe(error.as_inner()), error));
        let is_internal = |label: &str| label.starts_with("naga::");
        let labels: Vec<_> = error
            .spans()
            .map(|(span, label)| (*span, if is_internal(label) { "" } else { label }))
            .collect();
        // The innermost comes last. One that has no label and only encloses it would add nothing.
        let innermost = labels.last().copied();
        let others = labels.into_iter().rev().skip(1).filter(|(_, label)| !label.is_empty());
        let function = self.function_name(error.as_inner()).filter(|_| innermost.is_none());
        self.labelled(
            message,
            innermost.or(function.map(|span| (span, ""))).into_iter().chain(others),
        )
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
        let (_, found) = pairs.find(|(first, second)| {
            &text[first.clone()] == "fn" && text[second.clone()] == **name
        })?;
        Some(found.into())
    }

    /// Replaces each handle, such as `[3]`, by the text that the error's label for it points at.
    fn with_handles_quoted(&self, message: &str, error: &WithSpan<ValidationError>) -> String {
        let mut quoted = String::new();
        let mut rest = message;
        while let Some(handle) = first_handle(rest) {
            let spans = error.spans().filter(|(_, label)| label.ends_with(&rest[handle.clone()]));
            let text = spans.last().and_then(|(span, _)| self.source.text.get(span.to_range()?));
            quoted += &rest[..handle.start];
            match text.filter(|text| text.len() <= MAX_QUOTED_BYTES && !text.contains('\n')) {
                Some(text) => quoted += &format!("`{text}`"),
                None => quoted += "(here)",
            }
            rest = &rest[handle.end..];
        }
        quoted + rest
    }
}

fn first_handle(message: &str) -> Option<Range<usize>> {
    message.match_indices('[').find_map(|(start, _)| {
        let (number, _) = message[start + 1..].split_once(']')?;
        number.parse::<u32>().is_ok().then_some(start..start + number.len() + 2)
    })
}
