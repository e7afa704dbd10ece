//! The C-like preprocessor that shading languages share: text in, tokens for a parser out.
//!
//! 1. [`tokenize`] splits a text into [`Token`]s, and drops its comments.
//! 2. A [`Preprocessor`] reads the tokens line by line. It obeys `#define`, `#undef`, `#if` and its
//!    family, `#include`, `#line`, `#error` and `#pragma once`, and expands macros in the rest.
//!
//! What is particular to one language, such as its own directives and predefined macros, comes
//! through the trait [`Language`]. Errors go to a [`Report`], which the front end goes on to use
//! for its later steps. Its parser reads the tokens through the trait [`Parse`].

mod arithmetic;
mod conditional;
mod cursor;
mod expand;
mod include;
mod lexer;
pub mod limits;
mod macros;
mod preprocessor;
mod report;
mod token;

pub use cursor::{Cursor, Parse, Parsed};
pub use include::{find_file, module_paths};
pub use lexer::{tokenize, tokenize_synthetic};
pub use limits::Budget;
pub use preprocessor::{Language, Preprocessor};
pub use report::{Report, Reported, check_all, count};
pub use token::{Token, TokenKind, lines, parse_integer, spell};
