//! Tells keywords, types and names apart before parsing starts. Which is which depends on the
//! version and the extensions: `sample` is a name in GLSL 3.30, and a keyword in 4.00.

use preprocess::TokenKind;
use rustc_hash::FxHashMap;

use super::keywords::{self, Word};
use crate::language::Language;
use crate::source::Preprocessed;

/// What each word of a unit means. Each spelling is looked up only once.
pub struct Words {
    meanings: Vec<Word>,
    /// For each token that is a word, the index of its meaning.
    indices: Vec<Option<usize>>,
}

impl Words {
    pub fn classify(source: &Preprocessed) -> Words {
        let mut meanings = Vec::new();
        let mut indices = Vec::with_capacity(source.tokens.len());
        // A word is a keyword only after the `#extension` that makes it one.
        for (change, &(start, extensions)) in source.extension_changes.iter().enumerate() {
            let next_change = source.extension_changes.get(change + 1);
            let end = next_change.map_or(source.tokens.len(), |&(start, _)| start);
            let language = Language { extensions, ..source.language };
            let mut known = FxHashMap::default();
            for token in &source.tokens[start..end] {
                if token.kind != TokenKind::Word {
                    indices.push(None);
                    continue;
                }
                let index = *known.entry(&*token.text).or_insert_with(|| {
                    meanings.push(keywords::classify(&token.text, &language));
                    meanings.len() - 1
                });
                indices.push(Some(index));
            }
        }
        Words { meanings, indices }
    }

    /// What the token with this index means, if it is a word.
    pub fn meaning(&self, token: usize) -> Option<&Word> {
        let index = (*self.indices.get(token)?)?;
        Some(&self.meanings[index])
    }
}
