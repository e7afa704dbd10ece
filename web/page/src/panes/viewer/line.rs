//! One line's tokens as coloured text, and the tooltips on them.

use core_listing::{Block, Line, TokenKind};
use leptos::prelude::*;
use model::lazy_listing::LazyListing;
use web_sys::{Element, MouseEvent};

use super::Viewer;
use crate::widgets::{Tip, Tooltip};

fn class_of(kind: TokenKind) -> &'static str {
    match kind {
        TokenKind::Keyword => "t-keyword",
        TokenKind::Opcode => "t-opcode",
        TokenKind::Def(_) | TokenKind::Use(_) | TokenKind::Register => "t-value",
        TokenKind::ClauseLocal => "t-local",
        TokenKind::Constant => "t-constant",
        TokenKind::Type => "t-type",
        TokenKind::Block(_) => "t-block",
        TokenKind::BlockKind => "t-kind",
        TokenKind::Modifier => "t-modifier",
        TokenKind::Comment => "t-comment",
        _ => "t-name",
    }
}

fn value_of(kind: TokenKind) -> Option<u32> {
    if let TokenKind::Def(value) | TokenKind::Use(value) = kind { Some(value) } else { None }
}

/// Our own instructions have ids. Those of a log are known only by their opcodes.
pub fn is_instruction(line: &Line) -> bool {
    line.id.is_some() || line.opcode().is_some()
}

/// What the listing's glossary has to say of a word.
pub fn term(listing: &LazyListing, word: &str) -> Option<Tip> {
    let about = listing.glossary.get(word)?;
    Some(Tip::Term { name: word.to_owned(), about: about.to_string() })
}

fn push_escaped(html: &mut String, text: &str) {
    for character in text.chars() {
        match character {
            '&' => *html += "&amp;",
            '<' => *html += "&lt;",
            _ => html.push(character),
        }
    }
}

/// The line as `drawLine` takes it. Tokens of the value `marked` stand out.
pub fn pieces(line: &Line, marked: Option<u32>) -> String {
    let mut joined = String::with_capacity(4 * line.text.len());
    let mut done = 0;
    // A log may hold the character that parts the pieces.
    let text = line.text.replace('\0', " ");
    for token in &line.tokens {
        let class = if marked.is_some() && value_of(token.kind) == marked {
            "t-marked"
        } else {
            class_of(token.kind)
        };
        let before = text.get(done as usize..token.start as usize).unwrap_or_default();
        let own = text.get(token.start as usize..token.end as usize).unwrap_or_default();
        joined.extend([before, "\0", class, "\0", own, "\0"]);
        done = token.end;
    }
    joined + text.get(done as usize..).unwrap_or_default()
}

/// The line's text from byte `start` on, as HTML.
pub fn html(line: &Line, start: usize) -> String {
    let mut html = String::new();
    let mut done = start;
    for (index, &token) in line.tokens.iter().enumerate() {
        if (token.start as usize) < start {
            continue;
        }
        push_escaped(&mut html, line.text.get(done..token.start as usize).unwrap_or_default());
        html += &format!(r#"<span class="{}" data-token="{index}">"#, class_of(token.kind));
        push_escaped(&mut html, line.text_of(token));
        html += "</span>";
        done = token.end as usize;
    }
    push_escaped(&mut html, line.text.get(done..).unwrap_or_default());
    html
}

/// A block's kinds, each with its explanation.
pub fn badges(listing: &LazyListing, block: &Block) -> AnyView {
    let badge = |kind: &str| {
        let about = listing.glossary.get(kind).map(ToString::to_string);
        view! { <span class="badge" title=about>{kind.to_owned()}</span> }
    };
    block.kinds.iter().map(|kind| badge(kind)).collect_view().into_any()
}

impl Viewer {
    /// Follows the pointer within a row: lights its relatives, marks the value under it, and
    /// explains the term.
    pub(super) fn point_at(self, row: usize, event: &MouseEvent) {
        self.hover(Some(row..row + 1));
        let listing = self.listing.get_untracked();
        let Some(line) = listing.line(row) else { return };
        let target = event_target::<Element>(event);
        let token = target
            .get_attribute("data-token")
            .and_then(|index| line.tokens.get(index.parse::<usize>().ok()?).copied());
        let value = token.and_then(|token| value_of(token.kind));
        if self.value.get_untracked() != value {
            self.value.set(value);
        }
        let is_on_words = target.class_name() == "words" && !line.fields.is_empty();
        let tip = match token {
            Some(token) => term(&listing, line.text_of(token)),
            None => is_on_words.then(|| Tip::Fields(line.fields.clone())),
        };
        let bounds = target.get_bounding_client_rect();
        let anchor = (bounds.left(), bounds.top(), bounds.bottom());
        self.pane.app.tooltip.set(tip.map(|tip| Tooltip { tip, anchor }));
    }

    pub(super) fn point_away(self) {
        self.hover(None);
        self.value.set(None);
        self.pane.app.tooltip.set(None);
    }
}
