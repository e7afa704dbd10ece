//! Supplies the parts of WGSL that naga lacks: `texture_external`, and what goes with `enable
//! subgroups`.
//!
//! Edits to the text leave everything at its offset, so that naga's places are those of the user's
//! file.

use std::ops::Range;

use core_source::{Diagnostic, FileId, Span};
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Expression, GatherMode, ImageClass, Literal, Module, ScalarKind, Statement, Type, TypeInner,
};

use crate::tokens::{Token, tokens};
use crate::walk::{each_block, each_statement, functions};

/// naga has the functions of these extensions without being asked, and refuses the names.
const IMPLIED_EXTENSIONS: [&str; 2] = ["subgroups", "subgroup_id"];
const ELECT: &str = "subgroupElect";
/// The first active lane is the one that has no active lanes before it.
const ELECT_DEFINITION: &str =
    "\nfn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0u; }";

/// The text that naga gets.
pub struct Completed {
    pub text: String,
    /// How much of it is the user's.
    own_length: usize,
    /// The first call of the function that has been added after the user's text.
    added_for: Option<Range<usize>>,
}

impl Completed {
    pub fn new(own: &str) -> Self {
        let tokens: Vec<Token> = tokens(own).collect();
        let mut text = own.to_owned();
        // Directives come before all declarations.
        for directive in tokens.split_inclusive(|token| token.text == ";") {
            match directive[0].text {
                "enable" | "requires" => {}
                "diagnostic" => continue,
                _ => break,
            }
            for token in implied_part(directive) {
                text.replace_range(token.range(), &" ".repeat(token.text.len()));
            }
        }
        let added_for = first_call_of_built_in_elect(&tokens);
        if added_for.is_some() {
            text += ELECT_DEFINITION;
        }
        Self { text, own_length: own.len(), added_for }
    }

    /// Where in the user's text a place of naga's lies.
    pub fn place(&self, span: naga::Span) -> Option<Range<usize>> {
        let range = span.to_range()?;
        if range.end <= self.own_length { Some(range) } else { self.added_for.clone() }
    }

    /// Gives the statements of the added function the place of its call.
    pub fn move_added_statements(&self, module: &mut Module) {
        each_statement(module, &mut |_, span| {
            if let Some(span) = span {
                *span = self.place(*span).map_or(naga::Span::UNDEFINED, Into::into);
            }
        });
    }
}

/// `None` if there is no call, or if the user has declared that name.
fn first_call_of_built_in_elect(tokens: &[Token]) -> Option<Range<usize>> {
    let is_declared = tokens.array_windows().any(|[keyword, name]| {
        name.text == ELECT && matches!(keyword.text, "fn" | "const" | "struct" | "alias")
    });
    if is_declared {
        return None;
    }
    let mut pairs = tokens.array_windows();
    let [name, _] = pairs.find(|[name, next]| name.text == ELECT && next.text == "(")?;
    Some(name.range())
}

/// The tokens of a directive that name implied extensions, with their commas; all of its tokens if
/// it names no others.
fn implied_part<'a>(directive: &[Token<'a>]) -> Vec<Token<'a>> {
    let [_keyword, list @ .., end] = directive else { return Vec::new() };
    let items: Vec<&[Token]> = list.split_inclusive(|token| token.text == ",").collect();
    let is_implied = |item: &&[Token]| {
        IMPLIED_EXTENSIONS.contains(&item[0].text) && item[1..].iter().all(|it| it.text == ",")
    };
    if end.text == ";" && !items.is_empty() && items.iter().all(is_implied) {
        return directive.to_vec();
    }
    items.into_iter().filter(is_implied).flatten().copied().collect()
}

/// WGSL takes a signed lane number, as in `subgroupBroadcast(x, 0)`, and naga only an unsigned one.
pub fn unsign_lane_numbers(module: &mut Module) {
    for naga::Function { body, expressions, .. } in functions(module) {
        each_block(body, &mut |block| {
            for statement in block.iter_mut() {
                let Statement::SubgroupGather { mode, .. } = statement else { continue };
                let (GatherMode::Broadcast(lane)
                | GatherMode::Shuffle(lane)
                | GatherMode::ShuffleDown(lane)
                | GatherMode::ShuffleUp(lane)
                | GatherMode::ShuffleXor(lane)
                | GatherMode::QuadBroadcast(lane)) = mode
                else {
                    continue;
                };
                if let Expression::Literal(Literal::I32(number @ 0..)) = expressions[*lane] {
                    let unsigned = Expression::Literal(Literal::U32(number.unsigned_abs()));
                    *lane = expressions.append(unsigned, expressions.get_span(*lane));
                }
            }
        });
    }
}

/// An external texture becomes a 2D texture, which is what a video frame with one plane of RGBA is.
pub fn lower_external_textures(
    module: &mut Module,
    info: &ModuleInfo,
    file: FileId,
) -> Result<(), Diagnostic> {
    for (handle, function) in module.functions.iter() {
        refuse_external_loads(module, function, &info[handle], file)?;
    }
    for (index, point) in module.entry_points.iter().enumerate() {
        refuse_external_loads(module, &point.function, info.get_entry_point(index), file)?;
    }

    let external = module.types.iter().filter(|(_, ty)| is_external(&ty.inner));
    let handles: Vec<_> = external.map(|(handle, _)| handle).collect();
    for handle in handles {
        let class = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
        let inner = TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class };
        // The arena holds each type once, and the module may have a 2D texture already. The name
        // keeps the two apart.
        let name = Some(format!("texture_external {}", handle.index()));
        module.types.replace(handle, Type { name, inner });
    }
    Ok(())
}

fn is_external(ty: &TypeInner) -> bool {
    matches!(ty, TypeInner::Image { class: ImageClass::External, .. })
}

/// A load from a 2D texture needs a level, and an expression for that can't be put in before it.
fn refuse_external_loads(
    module: &Module,
    function: &naga::Function,
    types: &FunctionInfo,
    file: FileId,
) -> Result<(), Diagnostic> {
    for (handle, expression) in function.expressions.iter() {
        if let Expression::ImageLoad { image, .. } = *expression
            && is_external(types[image].ty.inner_with(&module.types))
        {
            let range = function.expressions.get_span(handle).to_range();
            let message = "`textureLoad` from a `texture_external` is not supported";
            let help = "declare a `texture_2d<f32>` instead, and load from level 0";
            let error = Diagnostic::error(message).with_help(help);
            return Err(error.at(range.map(|range| Span::new(file, range))));
        }
    }
    Ok(())
}
