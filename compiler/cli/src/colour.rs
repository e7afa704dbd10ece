//! Colour on standard output, where that is a terminal that wants it.

use std::sync::LazyLock;

use anstream::ColorChoice;
use anstyle::{AnsiColor, Style};
use core_listing::{Line, TokenKind};

pub const HEADING: Style = Style::new().bold();
pub const COMMENT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// anstream heeds `NO_COLOR`, `CLICOLOR_FORCE` and `TERM`, as it does for diagnostics.
static IS_WANTED: LazyLock<bool> =
    LazyLock::new(|| anstream::stdout().current_choice() == ColorChoice::AlwaysAnsi);

pub fn paint(style: Style, text: &str) -> String {
    if *IS_WANTED { format!("{style}{text}{style:#}") } else { text.to_owned() }
}

/// A line of a listing, with each token in the colour of its role.
pub fn paint_line(line: &Line) -> String {
    let mut painted = String::new();
    let mut plain_start = 0;
    for token in &line.tokens {
        let start = token.start as usize;
        let end = token.end as usize;
        painted += &line.text[plain_start..start];
        painted += &paint(style_of(token.kind), &line.text[start..end]);
        plain_start = end;
    }
    painted + &line.text[plain_start..]
}

fn style_of(kind: TokenKind) -> Style {
    match kind {
        TokenKind::Keyword | TokenKind::BlockKind => AnsiColor::Magenta.on_default(),
        TokenKind::Opcode => AnsiColor::BrightBlue.on_default(),
        TokenKind::Def(_) | TokenKind::Use(_) | TokenKind::Register => {
            AnsiColor::Green.on_default()
        }
        TokenKind::ClauseLocal => AnsiColor::Red.on_default(),
        TokenKind::Constant => AnsiColor::Yellow.on_default(),
        TokenKind::Type | TokenKind::Modifier => AnsiColor::Cyan.on_default(),
        TokenKind::Block(_) => HEADING,
        TokenKind::Comment => COMMENT,
        TokenKind::Name => Style::new(),
    }
}
