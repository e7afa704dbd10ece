//! The edits that a reduction tries. Each leaves fewer statements, operands or declarations; most make it invalid, and are then thrown away.

use std::ops::Range;

use super::outline::{Outline, Tokens};

#[derive(Clone, Copy, Debug)]
pub enum Strategy {
    Comments,
    /// Removes so many neighbouring statements.
    Statements(usize),
    /// Removes so many neighbouring lines that are not C-like code: test commands, SPIR-V assembly or NIR.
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

const BINARY_OPERATORS: &[&str] = &["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "&&", "||"];
const MAX_REPLACEMENTS: usize = 3;

/// Replacements of ranges of bytes, in order.
#[derive(Clone, Debug)]
pub struct Edit(pub Vec<(Range<usize>, String)>);

impl Edit {
    fn remove(range: Range<usize>) -> Self {
        Self(vec![(range, String::new())])
    }

    pub fn start(&self) -> usize {
        self.0[0].0.start
    }

    /// A line that a removal leaves blank goes too.
    pub fn apply(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (range, replacement) in self.0.iter().rev() {
            let line_start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
            let line_end =
                text[range.end..].find('\n').map_or(text.len(), |newline| range.end + newline + 1);
            let is_blank =
                [&text[line_start..range.start], replacement, &text[range.end..line_end]]
                    .concat()
                    .trim()
                    .is_empty();
            let is_whole = text[range.clone()].ends_with('\n');
            text.replace_range(
                if is_blank && !is_whole { line_start..line_end } else { range.clone() },
                replacement,
            );
        }
        text
    }
}

/// The parts of a file that are C-like code.
fn code_ranges(text: &str) -> Vec<Range<usize>> {
    match shader_test::parse(text) {
        Ok(test) if shader_test::is_shader_test(text) => test
            .shaders
            .into_iter()
            .filter(|shader| !shader.passthrough)
            .map(|shader| shader.range)
            .collect(),
        _ if text.contains("OpEntryPoint") || text.contains("MESA_SHADER_") => Vec::new(),
        _ => std::iter::once(0..text.len()).collect(),
    }
}

fn line_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split_inclusive('\n')
        .scan(0, |end, line| Some(std::mem::replace(end, *end + line.len())..*end))
}

pub fn list(strategy: Strategy, text: &str) -> Vec<Edit> {
    let code = code_ranges(text);
    let remove_all = |ranges: Vec<Range<usize>>| {
        let edit = Edit(ranges.into_iter().map(|range| (range, String::new())).collect());
        Some(edit).filter(|edit| !edit.0.is_empty()).into_iter().collect()
    };
    let outlines = || code.iter().map(|range| Outline::new(text, range.clone()));
    match strategy {
        Strategy::Comments => remove_all(outlines().flat_map(|outline| outline.comments).collect()),
        Strategy::BlankLines => remove_all(
            line_ranges(text).filter(|line| text[line.clone()].trim().is_empty()).collect(),
        ),
        Strategy::Lines(count) => {
            // Without its header, a section would become part of the one before.
            let is_free = |line: &Range<usize>| {
                !text[line.clone()].starts_with('[')
                    && !code.iter().any(|code| code.contains(&line.start))
            };
            let lines: Vec<_> = line_ranges(text).filter(is_free).collect();
            lines
                .rchunks(count)
                .filter(|chunk| count == 1 || chunk.len() > 1)
                .flat_map(|chunk| remove_all(chunk.to_vec()))
                .collect()
        }
        Strategy::Statements(count) => {
            outlines().flat_map(|outline| outline.remove_statements(count)).collect()
        }
        Strategy::Unwrap => {
            outlines().flat_map(|outline| outline.for_statements(Outline::unwrap_bodies)).collect()
        }
        Strategy::Substitute => {
            outlines().flat_map(|outline| outline.for_statements(Outline::substitute)).collect()
        }
        Strategy::Operands => outlines().flat_map(|outline| outline.drop_operands()).collect(),
        Strategy::Inline => outlines().flat_map(|outline| outline.inline_functions()).collect(),
        Strategy::Structures => {
            outlines().flat_map(|outline| outline.unwrap_structures()).collect()
        }
        Strategy::Indentation => outlines().flat_map(|outline| outline.indent()).collect(),
    }
}

impl Outline<'_> {
    fn remove_statements(&self, count: usize) -> Vec<Edit> {
        let chunks = self
            .blocks
            .iter()
            .flat_map(|block| block.rchunks(count))
            .filter(|chunk| count == 1 || chunk.len() > 1);
        chunks
            .map(|chunk| Edit::remove(self.bytes(&(chunk[0].start..chunk[chunk.len() - 1].end))))
            .collect()
    }

    /// `edits` is given a statement and the end of its block.
    fn for_statements(&self, edits: fn(&Self, &Tokens, usize) -> Vec<Edit>) -> Vec<Edit> {
        let of_block = |block: &Vec<Tokens>| {
            block
                .iter()
                .flat_map(|statement| edits(self, statement, block[block.len() - 1].end))
                .collect::<Vec<_>>()
        };
        self.blocks.iter().flat_map(of_block).collect()
    }

    /// Keeps just `kept` of `whole`.
    fn keep(&self, whole: &Tokens, kept: &Tokens) -> Edit {
        let cuts = [whole.start..kept.start, kept.end..whole.end]
            .into_iter()
            .filter(|cut| !cut.is_empty());
        Edit(cuts.map(|cut| (self.bytes(&cut), String::new())).collect())
    }

    fn unwrap_bodies(&self, statement: &Tokens, _: usize) -> Vec<Edit> {
        if !matches!(
            self.token(statement.start),
            "if" | "for" | "while" | "do" | "switch" | "loop" | "{"
        ) {
            return Vec::new();
        }
        let kept = self.outermost(statement.clone()).filter_map(|at| match self.token(at) {
            "{" => Some(at + 1..self.partners[at]),
            "(" if at == statement.start + 1 => Some(self.partners[at] + 1..statement.end),
            "else" => Some(statement.start..at),
            _ => None,
        });
        kept.filter(|kept| !kept.is_empty()).map(|kept| self.keep(statement, &kept)).collect()
    }

    /// For a statement `type name = value;`.
    fn substitute(&self, statement: &Tokens, block_end: usize) -> Vec<Edit> {
        let equals = self.outermost(statement.clone()).find(|&at| self.token(at) == "=");
        let Some(equals) = equals.filter(|&at| {
            at >= statement.start + 2 && self.is_name(at - 1) && self.is_name(at - 2)
        }) else {
            return Vec::new();
        };
        let (name, value) = (self.token(equals - 1), equals + 1..statement.end - 1);
        let uses: Vec<_> = (statement.end..block_end)
            .filter(|&at| self.token(at) == name && self.token(at - 1) != ".")
            .collect();
        let variables = value.clone().filter(|&at| {
            self.is_name(at) && self.token(at - 1) != "." && self.token(at + 1) != "("
        });
        let mut replacements: Vec<_> = variables.map(|at| self.token(at).to_owned()).collect();
        replacements.dedup();
        replacements.truncate(MAX_REPLACEMENTS);
        if uses.len() <= 2 && !value.is_empty() {
            replacements.insert(0, format!("({})", self.source(&value)));
        }
        replacements.push(format!("{}(1)", self.token(equals - 2)));
        let edit = |replacement: String| {
            let replaced = uses.iter().map(|&at| (self.tokens[at].clone(), replacement.clone()));
            Edit(std::iter::once((self.bytes(statement), String::new())).chain(replaced).collect())
        };
        replacements.into_iter().map(edit).collect()
    }

    /// The end of the name, number, call or bracket at `start`, with its indices and fields.
    fn operand_end(&self, start: usize) -> usize {
        let mut end = self.partners.get(start).map_or(start, |partner| partner + 1);
        loop {
            end = match self.token(end) {
                "(" | "[" => self.partners[end] + 1,
                "." if self.is_name(end + 1) => end + 2,
                _ => return end,
            };
        }
    }

    fn starts_operand(&self, at: usize) -> bool {
        let before = at.checked_sub(1).map_or("", |before| self.token(before));
        let follows_operand = before.ends_with([')', ']', '.'])
            || (at > 0 && self.is_name(at - 1) && before != "return");
        !follows_operand
            && self.token(at).starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == '(')
    }

    fn drop_operands(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for start in (0..self.tokens.len()).filter(|&at| self.starts_operand(at)) {
            let end = self.operand_end(start);
            if BINARY_OPERATORS.contains(&self.token(end)) && self.starts_operand(end + 1) {
                let bytes = |at: usize| &self.tokens[at];
                edits.push(Edit::remove(bytes(start).start..bytes(end + 1).start));
                edits.push(Edit::remove(
                    bytes(end - 1).end..bytes(self.operand_end(end + 1) - 1).end,
                ));
            }
            let open = start + usize::from(self.is_name(start));
            let is_keyword = matches!(
                self.token(start),
                "if" | "for" | "while" | "switch" | "layout" | "return"
            );
            if self.token(open) == "(" && self.partners[open] > open + 1 && !is_keyword {
                let whole = start..self.partners[open] + 1;
                edits.extend(
                    self.arguments(open).iter().map(|argument| self.keep(&whole, argument)),
                );
            }
        }
        edits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn results(strategy: Strategy, text: &str) -> Vec<String> {
        list(strategy, text).iter().map(|edit| edit.apply(text)).collect()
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
        let text = "int f(in int a) {\nint b = a.b;\nreturn b + g;\n}\nvoid main() {\nint b = 1;\nc = f(b) * 2;\n}";
        let inlined = "void main() {\nint b = 1;\nint a = b;\nint b2 = a.b;\nc = (b2 + g) * 2;\n}";
        assert_eq!(results(Strategy::Inline, text), [inlined]);
        assert_eq!(
            results(Strategy::Structures, "struct S { int m; };\nS s = S(1); f(s.m);"),
            ["int s = int(1); f(s);"]
        );
    }

    #[test]
    fn no_prefix_of_a_text_upsets_any_strategy() {
        let text = "#if é\n/* c */ void f() { do { if (a[1].b) { int c = (d) ; } else ; } while (e); }} ) int g = ;";
        let text =
            "struct S { int m; }; int h(int a, b) { return a; }\n void k() { S s;\n h(s.m, ); }"
                .to_owned()
                + text;
        for end in (0..text.len()).filter(|&end| text.is_char_boundary(end)) {
            for &strategy in STRATEGIES {
                assert!(
                    results(strategy, &text[..end]).iter().all(|result| *result != text[..end])
                );
            }
        }
    }
}
