//! Pairs the brackets of a text that may have some missing.

use preprocess::Token;

/// All by the index of a token.
pub struct Brackets {
    /// For a bracket, the other of its pair.
    partners: Vec<Option<usize>>,
    /// The opening bracket of the innermost pair around the token.
    enclosing: Vec<Option<usize>>,
}

impl Brackets {
    pub fn of(tokens: &[Token]) -> Self {
        let mut partners = vec![None; tokens.len()];
        let mut enclosing = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            // A call that is not yet typed in full ends with its statement or its block. Only the
            // head of a `for` loop has semicolons in parentheses.
            let is_unfinished = |&mut bracket: &mut usize| match &*token.text {
                "}" => !tokens[bracket].is("{"),
                ";" => {
                    let is_loop_head = tokens[..bracket].last().is_some_and(|it| it.is("for"));
                    !tokens[bracket].is("{") && !is_loop_head
                }
                _ => false,
            };
            while open.pop_if(is_unfinished).is_some() {}

            let is_its_pair = |&mut bracket: &mut usize| {
                matches!(
                    (&*tokens[bracket].text, &*token.text),
                    ("(", ")") | ("[", "]") | ("{", "}")
                )
            };
            if let Some(opening) = open.pop_if(is_its_pair) {
                partners[opening] = Some(index);
                partners[index] = Some(opening);
            }
            enclosing.push(open.last().copied());
            if matches!(&*token.text, "(" | "[" | "{") {
                open.push(index);
            }
        }
        Self { partners, enclosing }
    }

    pub fn partner(&self, bracket: usize) -> Option<usize> {
        self.partners[bracket]
    }

    pub fn enclosing(&self, token: usize) -> Option<usize> {
        self.enclosing[token]
    }
}
