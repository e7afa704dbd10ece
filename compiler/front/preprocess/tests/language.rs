//! The preprocessor under a made-up language, which has one directive and one macro of its own.

use core_source::{FileId, SourceFile, Span};
use shaderscope_preprocess::{Budget, Language, Preprocessor, Report, Token, tokenize};

/// `#mark` records how many tokens come before it.
#[derive(Default)]
struct Marked {
    marks: Vec<usize>,
}

impl Language for Marked {
    fn predefined_macros(&self) -> Vec<(String, String)> {
        vec![("MARKED".into(), "7".into())]
    }

    fn directives(&self) -> &'static [&'static str] {
        &["mark"]
    }

    fn obey(&mut self, _directive: &Token, _rest: &[Token], preprocessor: &mut Preprocessor) {
        self.marks.push(preprocessor.flush().len());
    }
}

/// The tokens with spaces between them, or else the first error and its help.
fn preprocess(text: &str, language: &mut Marked) -> String {
    let files = [SourceFile::new("main", text), SourceFile::new("lib/h", "#pragma once\nheader")];
    let mut budget = Budget::new("Marked");
    let mut report = Report::default();
    let tokens = tokenize(text, FileId(0), 0..text.len(), &mut budget, &mut report);
    let mut preprocessor = Preprocessor::new(&files, &mut budget, &mut report);
    preprocessor.predefine(&[], Span::default(), language);
    preprocessor.run(&tokens, language);
    let output = preprocessor.finish();
    if let Some(error) = report.finish().into_iter().next() {
        return format!("{}; {}", error.message, error.help.unwrap_or_default());
    }
    let words: Vec<&str> = output.iter().map(|token| &*token.text).collect();
    words.join(" ")
}

#[test]
fn the_shared_directives_need_nothing_of_a_language() {
    let cases = [
        ("#define x x + 1\nx", "x + 1"),
        ("#define CAT(a, b) a ## b\nCAT(x, 1) CAT(, y)", "x1 y"),
        ("#define F(a) [a]\nF F(\n#if 1\n2\n#endif\n)", "F [ 2 ]"),
        ("#if NOTHING || 0 && 1 / 0\na\n#elif 2 + 3 * 4 == 14\nb\n#else\nc\n#endif", "b"),
        ("#include <h>\n#include \"lib/h\"", "header"),
        ("#line 40 2\n__LINE__ __FILE__", "40 2"),
    ];
    for (text, expected) in cases {
        assert_eq!(preprocess(text, &mut Marked::default()), expected, "{text}");
    }
}

#[test]
fn a_language_brings_its_macros_and_directives() {
    let mut language = Marked::default();
    assert_eq!(preprocess("a MARKED\n#mark\n#if 0\n#mark\n#endif\nb", &mut language), "a 7 b");
    assert_eq!(language.marks, [2]);
    assert_eq!(
        preprocess("#mrak", &mut language),
        "`#mrak` is not a directive; did you mean `mark`?"
    );
    assert_eq!(preprocess("#version 450", &mut language), "`#version` is not a directive; ");
}
