//! Draws which lane and register holds which element of a matrix instruction's operands.

use leptos::prelude::*;
use model::matrix_picture::MatrixPicture;

const HINT: &str = "A number is the lane that holds the element, and a colour the register. \
                    Point at one for more.";

pub fn matrices(pictures: [MatrixPicture; 3]) -> AnyView {
    let pointed_at = RwSignal::new(HINT.to_owned());
    let figure = |picture: MatrixPicture| {
        let mut cells = Vec::new();
        for element in picture.elements {
            let point = move |_| pointed_at.set(element.description.clone());
            cells.push(view! {
                <span style=colour(element.register) on:pointerenter=point>{element.lane}</span>
            });
        }
        let key = |(index, name)| view! { <span style=colour(index)>{name}</span> };
        let legend = (0..).zip(picture.registers).map(key).collect_view();
        let label = format!("{}: {}", picture.title, picture.caption);
        view! {
            <figure>
                <figcaption><b>{picture.title}</b>{legend}</figcaption>
                <div role="img" aria-label=label>{cells}</div>
                <small>{picture.caption}</small>
            </figure>
        }
    };
    view! {
        <div class="matrices" on:pointerleave=move |_| pointed_at.set(HINT.to_owned())>
            <p>{pointed_at}</p>
            {pictures.map(figure)}
        </div>
    }
    .into_any()
}

/// A single property, since the page's security policy refuses a whole `style` attribute.
fn colour(register: u8) -> (&'static str, String) {
    ("--register", register.to_string())
}
