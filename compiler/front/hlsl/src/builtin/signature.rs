//! Reads the declarations in the table of built-in functions, and fits them to a call.
//!
//! A declaration is HLSL without the parameters' names, as in `F* lerp(F*, F*, F*)`. A capital
//! stands for the scalar type that the call's arguments have in common:
//!
//! | Letter | Takes | Others become |
//! |---|---|---|
//! | `F` | floats, and in some functions doubles | `float` |
//! | `I` | integers | `int` |
//! | `N` | numbers | `int` |
//! | `A` | booleans too | |
//!
//! A `*` stands for the shape that they have in common. A `const` parameter takes only a constant.

use hir::{Mode, Scalar};

use super::type_names;
use crate::types::{Element, Numeric, Shape, Ty};

/// The functions of `F` that keep double precision. The others work on a double as a float.
const WITH_DOUBLES: &str = "rcp saturate fma";
const WITH_DOUBLES_IN_SLANG: &str = "sqrt rsqrt floor ceil trunc round frac fmod modf frexp lerp \
    step smoothstep isnan isinf isfinite cross length distance normalize reflect refract faceforward";

pub struct Declaration {
    result: &'static str,
    pub name: &'static str,
    pub parameters: Vec<(&'static str, Mode)>,
}

/// A declaration with the types that it has in one call.
pub struct Fitted {
    pub result: Ty,
    pub parameters: Vec<(Numeric, Mode)>,
    /// The shape that `*` stands for.
    pub shape: Shape,
}

impl Declaration {
    pub fn parse(text: &'static str) -> Declaration {
        let (head, list) = text.trim_end_matches(')').split_once('(').unwrap_or((text, ""));
        let (result, name) = head.split_once(' ').unwrap_or(("void", head));
        let parameter = |text: &'static str| match text.split_once(' ') {
            Some(("out", ty)) => (ty, Mode::Out),
            Some((_, ty)) => (ty, Mode::Constant),
            None => (text, Mode::In),
        };
        Declaration {
            result,
            name,
            parameters: list.split_terminator(", ").map(parameter).collect(),
        }
    }

    /// Whether the result, if there is one, has the arguments' shape, so that a matrix can be
    /// worked on row by row.
    pub fn is_componentwise(&self) -> bool {
        self.result.ends_with('*') || self.result == "void"
    }

    fn takes_doubles(&self, is_slang: bool) -> bool {
        let is_in = |names: &str| names.split(' ').any(|name| name == self.name);
        let is_for_floats = self.parameters.iter().any(|(pattern, _)| pattern.starts_with('F'));
        !is_for_floats || is_in(WITH_DOUBLES) || (is_slang && is_in(WITH_DOUBLES_IN_SLANG))
    }

    /// `None` if the arguments cannot be converted to the parameters.
    pub fn fit(&self, arguments: &[Numeric], is_slang: bool) -> Option<Fitted> {
        if arguments.len() != self.parameters.len() {
            return None;
        }
        let mut element: Option<Element> = None;
        let mut shape = Shape::Scalar;
        for (&(pattern, mode), argument) in self.parameters.iter().zip(arguments) {
            if mode.writes() {
                continue;
            }
            if pattern.starts_with(char::is_uppercase) {
                element = Some(element.map_or(argument.element, |it| it.common(argument.element)));
            }
            if pattern.ends_with('*') {
                shape = shape.common(argument.shape)?;
            }
        }
        if element == Some(Scalar::Double.into()) && !self.takes_doubles(is_slang) {
            element = Some(Element::FLOAT);
        }
        let resolve = |pattern| resolve(pattern, element.unwrap_or(Element::FLOAT), shape);
        let mut parameters = Vec::new();
        for (&(pattern, mode), argument) in self.parameters.iter().zip(arguments) {
            let ty = resolve(pattern)?;
            let (from, to) = if mode.writes() { (ty, *argument) } else { (*argument, ty) };
            if !from.shape.converts_to(to.shape) {
                return None;
            }
            parameters.push((ty, mode));
        }
        if matches!(shape, Shape::Matrix(2.., 2..)) && !self.is_componentwise() {
            return None;
        }
        Some(Fitted { result: resolve(self.result).map_or(Ty::Void, Ty::from), parameters, shape })
    }

    /// As a user would read it.
    pub fn spell(&self) -> String {
        let spell = |pattern: &str| match pattern.split_at(1) {
            ("F", size) => format!("float{size}"),
            ("I", size) => format!("int{size}"),
            ("N" | "A", size) => format!("T{size}"),
            _ => pattern.to_owned(),
        };
        let parameter = |&(pattern, mode): &(&str, Mode)| {
            format!("{}{}", if mode.writes() { "out " } else { "" }, spell(pattern))
        };
        let parameters: Vec<String> = self.parameters.iter().map(parameter).collect();
        format!("{}({})", self.name, parameters.join(", ")).replace('*', "N")
    }
}

/// `None` for `void`.
fn resolve(pattern: &str, common: Element, shape: Shape) -> Option<Numeric> {
    let (letter, size) = pattern.split_at(1);
    let is_float = common.scalar.is_float();
    let element = match letter {
        "F" if is_float => common,
        "F" if common.is_literal() => Element::LITERAL_FLOAT,
        "F" => Element::FLOAT,
        "I" if is_float => Element::INT,
        "I" | "N" => common.promoted(),
        "A" => common,
        _ => {
            let named = type_names::numeric(pattern.trim_end_matches('*'))?;
            return Some(if pattern.ends_with('*') { named.element.shaped(shape) } else { named });
        }
    };
    Some(if size == "*" {
        element.shaped(shape)
    } else {
        element.vector(size.parse().unwrap_or(1))
    })
}
