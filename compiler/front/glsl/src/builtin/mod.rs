//! Tables of what every shader has without declaring it.

pub mod constants;
pub mod functions;
mod hardware;
mod images;
pub mod mesh;
mod overload;
pub mod rays;
mod scoped;
mod signature;
mod textures;
pub mod variables;

use core_pipeline::Stage;
use hir::Type;

use crate::language::Language;
pub use overload::{Overload, Stages};

/// The signatures of the built-in function `name`. Texture and image functions have hundreds, so
/// only those are made that suit the type of the `first` argument.
pub fn overloads(
    name: &str,
    first: Option<&Type>,
    language: &Language,
    stage: Stage,
) -> Vec<Overload> {
    scoped::overloads(name, language, |name| {
        let Some(&Type::Image(image)) = first else { return functions::overloads(name, language) };
        match images::overload(name, image) {
            Some(overload) => vec![overload],
            None => textures::overloads(name, image, language, stage),
        }
    })
}

pub fn image_function_names() -> impl Iterator<Item = &'static str> {
    textures::names().chain(images::names())
}
