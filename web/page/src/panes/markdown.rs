//! Markdown as views. A lesson may come from anyone's link, so its HTML stays text and its images are not fetched.

use leptos::prelude::*;
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

/// A link with this scheme holds commands for the page.
const SCRIPT_SCHEME: &str = "do:";
/// Deeper quotes and lists are flattened, since dropping a view is recursive.
const DEEPEST: usize = 24;

pub fn first_script(markdown: &str) -> Option<String> {
    Parser::new(markdown).find_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => dest_url.strip_prefix(SCRIPT_SCHEME).map(str::to_owned),
        _ => None,
    })
}

pub fn render(markdown: &str, follow: Callback<String>) -> AnyView {
    // The children so far, and for each open element its tag and its elder siblings.
    let (mut children, mut open): (Vec<AnyView>, Vec<(Tag, Vec<AnyView>)>) = Default::default();
    for event in Parser::new(markdown) {
        match event {
            Event::Start(tag) => open.push((tag, std::mem::take(&mut children))),
            Event::End(_) => {
                let Some((tag, siblings)) = open.pop() else { break };
                let inner = std::mem::replace(&mut children, siblings);
                if open.len() < DEEPEST { children.push(element(&tag, inner, follow)) } else { children.extend(inner) }
            }
            Event::Code(text) => children.push(view! { <code>{text.to_string()}</code> }.into_any()),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                children.push(text.to_string().into_any())
            }
            Event::Rule => children.push(view! { <hr /> }.into_any()),
            _ => children.push(" ".into_any()),
        }
    }
    children.into_any()
}

fn element(tag: &Tag, children: Vec<AnyView>, follow: Callback<String>) -> AnyView {
    match tag {
        Tag::Link { dest_url, .. } => link(dest_url, children, follow),
        Tag::Heading { level: HeadingLevel::H1, .. } => view! { <h3>{children}</h3> }.into_any(),
        Tag::Heading { .. } => view! { <h4>{children}</h4> }.into_any(),
        Tag::Paragraph | Tag::HtmlBlock => view! { <p>{children}</p> }.into_any(),
        Tag::BlockQuote(_) => view! { <blockquote>{children}</blockquote> }.into_any(),
        Tag::CodeBlock(_) => view! { <pre>{children}</pre> }.into_any(),
        Tag::List(Some(_)) => view! { <ol>{children}</ol> }.into_any(),
        Tag::List(None) => view! { <ul>{children}</ul> }.into_any(),
        Tag::Item => view! { <li>{children}</li> }.into_any(),
        Tag::Emphasis => view! { <em>{children}</em> }.into_any(),
        Tag::Strong => view! { <strong>{children}</strong> }.into_any(),
        _ => children.into_any(),
    }
}

fn link(address: &str, children: Vec<AnyView>, follow: Callback<String>) -> AnyView {
    if let Some(commands) = address.strip_prefix(SCRIPT_SCHEME).map(str::to_owned) {
        let shown = commands.clone();
        let press = move |event: web_sys::MouseEvent| {
            event.prevent_default();
            follow.run(commands.clone());
        };
        // Unlike a button, an anchor can break across lines.
        view! { <a href="./" role="button" class="action" data-script=shown on:click=press>{children}</a> }.into_any()
    } else if address.starts_with("https://") || address.starts_with("http://") {
        view! { <a href=address.to_owned() target="_blank" rel="noopener noreferrer">{children}</a> }.into_any()
    } else {
        children.into_any()
    }
}
