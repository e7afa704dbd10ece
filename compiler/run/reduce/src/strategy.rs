//! The kinds of edit that a reduction tries, and their order.

use std::ops::Range;

use crate::edit::Edit;
use crate::outline::Outline;
use crate::{declarations, expressions, statements};

#[derive(Clone, Copy, Debug)]
pub enum Strategy {
    Comments,
    /// Removes so many neighbouring statements.
    Statements(usize),
    /// Removes so many neighbouring lines that are not C-like code: test commands, SPIR-V assembly
    /// or NIR.
    Lines(usize),
    /// Puts a branch's or a loop's body in its place.
    Unwrap,
    /// Removes a variable, and puts something from its initialiser where it was used.
    Substitute,
    /// Puts an argument in place of a call, or drops one side of an operator.
    Operands,
    /// Puts a function's body in place of its only call.
    Inline,
    /// Puts a structure's only member in its place.
    Structures,
    BlankLines,
    Indentation,
}

/// Large removals come first: each that is kept saves many small attempts. Tidying comes last.
pub const STRATEGIES: &[Strategy] = &[
    Strategy::Comments,
    Strategy::Statements(32),
    Strategy::Statements(8),
    Strategy::Statements(3),
    Strategy::Statements(1),
    Strategy::Lines(64),
    Strategy::Lines(8),
    Strategy::Lines(2),
    Strategy::Lines(1),
    Strategy::Unwrap,
    Strategy::Substitute,
    Strategy::Operands,
    Strategy::Inline,
    Strategy::Structures,
    Strategy::BlankLines,
    Strategy::Indentation,
];

impl Strategy {
    /// All edits of this kind that `text` offers.
    pub fn edits(self, text: &str) -> Vec<Edit> {
        let code = code_ranges(text);
        let outlines = code.iter().map(|range| Outline::new(text, range.clone()));
        let of_code = |edits: &dyn Fn(&Outline) -> Vec<Edit>| {
            outlines.clone().flat_map(|outline| edits(&outline)).collect()
        };
        let mut edits = match self {
            Self::Comments => vec![Edit::removing(outlines.flat_map(|outline| outline.comments))],
            Self::Statements(count) => of_code(&|outline| statements::remove(outline, count)),
            Self::Lines(count) => remove_lines(text, &code, count),
            Self::Unwrap => of_code(&statements::unwrap),
            Self::Substitute => of_code(&expressions::substitute_variables),
            Self::Operands => of_code(&expressions::drop_operands),
            Self::Inline => of_code(&declarations::inline_functions),
            Self::Structures => of_code(&declarations::unwrap_structures),
            Self::BlankLines => vec![remove_blank_lines(text)],
            Self::Indentation => of_code(&statements::indent),
        };
        // An edit that changes nothing would always be kept, and the rounds would never end.
        edits.retain(|edit| !edit.is_empty());
        edits
    }
}

/// The parts of a file that are C-like code.
fn code_ranges(text: &str) -> Vec<Range<usize>> {
    if shader_test::is_shader_test(text)
        && let Ok(test) = shader_test::parse(text)
    {
        let written = test.shaders.into_iter().filter(|shader| !shader.passthrough);
        return written.map(|shader| shader.range).collect();
    }
    let is_spirv_or_nir = text.contains("OpEntryPoint") || text.contains("MESA_SHADER_");
    let whole = 0..text.len();
    if is_spirv_or_nir { Vec::new() } else { vec![whole] }
}

/// Each line with its line break.
fn line_ranges(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        ranges.push(start..start + line.len());
        start += line.len();
    }
    ranges
}

fn remove_lines(text: &str, code: &[Range<usize>], count: usize) -> Vec<Edit> {
    let mut lines = line_ranges(text);
    lines.retain(|line| !code.iter().any(|code| code.contains(&line.start)));
    // Without its header, a section would become part of the one before.
    lines.retain(|line| !text[line.clone()].starts_with('['));
    statements::groups(&lines, count).map(|group| Edit::removing(group.iter().cloned())).collect()
}

fn remove_blank_lines(text: &str) -> Edit {
    let mut lines = line_ranges(text);
    lines.retain(|line| text[line.clone()].trim().is_empty());
    Edit::removing(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn results(strategy: Strategy, text: &str) -> Vec<String> {
        strategy.edits(text).iter().map(|edit| edit.apply(text)).collect()
    }

    #[test]
    fn statements_go_with_their_lines() {
        let text = "a;\nif (b) {\n  c;\n} else d;\nuniform U { int e; } u;\n";
        let results = results(Strategy::Statements(1), text);
        assert!(results.contains(&"a;\nuniform U { int e; } u;\n".to_owned()));
        assert!(results.contains(&"a;\nif (b) {\n  c;\n} else d;\n".to_owned()));
    }

    #[test]
    fn variables_and_operands_give_way() {
        assert_eq!(
            results(Strategy::Substitute, "int a = b * 2;\nf(a);"),
            ["f((b * 2));", "f(b);", "f(int(1));"]
        );
        let without_spaces = results(Strategy::Operands, "x = g(y.z, 1) + w;")
            .into_iter()
            .map(|it| it.replace(' ', ""));
        assert_eq!(
            without_spaces.collect::<Vec<_>>(),
            ["x=w;", "x=g(y.z,1);", "x=y.z+w;", "x=1+w;"]
        );
    }

    #[test]
    fn a_function_moves_into_its_caller_with_names_of_its_own() {
        let text = "int f(in int a) {\nint b = a.b;\nreturn b + g;\n}\n\
                    void main() {\nint b = 1;\nc = f(b) * 2;\n}";
        let inlined = "void main() {\nint b = 1;\nint a = b;\nint b2 = a.b;\nc = (b2 + g) * 2;\n}";
        assert_eq!(results(Strategy::Inline, text), [inlined]);
        assert_eq!(
            results(Strategy::Structures, "struct S { int m; };\nS s = S(1); f(s.m);"),
            ["int s = int(1); f(s);"]
        );
    }

    #[test]
    fn no_prefix_of_a_text_upsets_any_strategy() {
        let text = "struct S { int m; }; int h(int a, b) { return a; }\n \
                    void k() { S s;\n h(s.m, ); }#if é\n/* c */ \
                    void f() { do { if (a[1].b) { int c = (d) ; } else ; } while (e); }} ) \
                    int g = ;";
        for end in (0..text.len()).filter(|&end| text.is_char_boundary(end)) {
            for &strategy in STRATEGIES {
                assert!(
                    results(strategy, &text[..end]).iter().all(|result| *result != text[..end])
                );
            }
        }
    }
}
