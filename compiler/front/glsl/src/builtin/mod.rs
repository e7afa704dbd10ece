//! Tables of what every shader has without declaring it.

pub mod constants;
pub mod functions;
pub mod images;
pub mod intrinsic;
mod signature;
pub mod textures;
pub mod variables;

use std::rc::Rc;

use core_pipeline::Stage;

use crate::hir::Signature;
use crate::language::{Gate, Language};
use crate::types::Type;
use intrinsic::Intrinsic;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Stages: u8 {
        const VERT = 1 << Stage::Vertex as u8;
        const TESC = 1 << Stage::TessControl as u8;
        const TESE = 1 << Stage::TessEval as u8;
        const GEOM = 1 << Stage::Geometry as u8;
        const FRAG = 1 << Stage::Fragment as u8;
        const COMP = 1 << Stage::Compute as u8;
    }
}

impl Stages {
    pub fn includes(self, stage: Stage) -> bool {
        self.bits() >> stage as u8 & 1 != 0
    }

    /// "vertex and geometry shaders"
    pub fn describe(self) -> String {
        let names: Vec<_> = Stage::ALL
            .into_iter()
            .filter(|&stage| self.includes(stage))
            .map(Stage::long_name)
            .collect();
        match &names[..] {
            [others @ .., last] if !others.is_empty() => {
                format!("{} and {last} shaders", others.join(", "))
            }
            _ => format!("{} shaders", names.concat()),
        }
    }
}

/// One signature of a built-in function, whether or not this shader may call it.
#[derive(Clone)]
pub struct Overload {
    pub signature: Rc<Signature>,
    pub intrinsic: Intrinsic,
    pub gate: Gate,
    pub stages: Stages,
}

impl Overload {
    pub fn is_available(&self, language: &Language, stage: Stage) -> bool {
        language.has(self.gate) && self.stages.includes(stage)
    }
}

/// The signatures of the built-in function `name`. Those of texture and image functions follow from the first argument.
pub fn overloads(
    name: &str,
    first: Option<&Type>,
    language: &Language,
    stage: Stage,
) -> Vec<Overload> {
    match first {
        Some(Type::Image(image)) => {
            let mut overloads = textures::overloads(name, *image, language, stage);
            overloads.extend(images::overloads(name, *image));
            overloads
        }
        _ => functions::overloads(name, language),
    }
}

pub fn image_function_names() -> impl Iterator<Item = &'static str> {
    textures::names().chain(images::names())
}
