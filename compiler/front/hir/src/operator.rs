//! The operators. They print and parse as they do in all C-like languages.

use strum::{Display, EnumString};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum UnaryOp {
    #[strum(to_string = "+")]
    Plus,
    #[strum(to_string = "-")]
    Negate,
    #[strum(to_string = "!")]
    Not,
    #[strum(to_string = "~")]
    BitNot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString)]
pub enum BinaryOp {
    #[strum(to_string = "||")]
    Or,
    #[strum(to_string = "^^")]
    Xor,
    #[strum(to_string = "&&")]
    And,
    #[strum(to_string = "|")]
    BitOr,
    #[strum(to_string = "^")]
    BitXor,
    #[strum(to_string = "&")]
    BitAnd,
    #[strum(to_string = "==")]
    Equal,
    #[strum(to_string = "!=")]
    NotEqual,
    #[strum(to_string = "<")]
    Less,
    #[strum(to_string = ">")]
    Greater,
    #[strum(to_string = "<=")]
    LessEqual,
    #[strum(to_string = ">=")]
    GreaterEqual,
    #[strum(to_string = "<<")]
    Shl,
    #[strum(to_string = ">>")]
    Shr,
    #[strum(to_string = "+")]
    Add,
    #[strum(to_string = "-")]
    Sub,
    #[strum(to_string = "*")]
    Mul,
    #[strum(to_string = "/")]
    Div,
    #[strum(to_string = "%")]
    Rem,
}

impl BinaryOp {
    /// The higher it is, the more tightly the operator binds.
    pub fn precedence(self) -> u8 {
        use BinaryOp::*;
        match self {
            Or => 1,
            Xor => 2,
            And => 3,
            BitOr => 4,
            BitXor => 5,
            BitAnd => 6,
            Equal | NotEqual => 7,
            Less | Greater | LessEqual | GreaterEqual => 8,
            Shl | Shr => 9,
            Add | Sub => 10,
            Mul | Div | Rem => 11,
        }
    }
}

/// The components that up to four letters name, which must all be from one of the `alphabets`.
pub fn parse_swizzle(text: &str, alphabets: &[&str]) -> Option<Vec<u8>> {
    if text.len() > 4 {
        return None;
    }
    let in_alphabet = |alphabet: &&str| {
        text.chars().map(|letter| alphabet.find(letter).map(|index| index as u8)).collect()
    };
    alphabets.iter().find_map(in_alphabet)
}
