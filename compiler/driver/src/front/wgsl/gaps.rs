//! Supplies the parts of WGSL that naga lacks: `texture_external`, and what goes with `enable subgroups`.
//!
//! Edits to the text leave everything at its offset, so that naga's places are those of the user's file.

use std::ops::Range;

use core_source::{Diagnostic, FileId, Span};
use naga::valid::ModuleInfo;
use naga::{
    Expression, GatherMode, ImageClass, Literal, Module, ScalarKind, Statement, Type, TypeInner,
};

use super::tokens::tokens;
use super::walk::{each_block, each_statement, functions};

/// naga has the functions of these extensions without being asked, and refuses the names.
const IMPLIED_EXTENSIONS: [&str; 2] = ["subgroups", "subgroup_id"];
const ELECT: &str = "subgroupElect";
const ELECT_DEFINITION: &str =
    "\nfn subgroupElect() -> bool { return subgroupExclusiveAdd(1u) == 0u; }";

/// The text that naga gets.
pub struct Completed {
    pub text: String,
    own_length: usize,
    /// The first call of the function that has been added after the user's text.
    added_for: Option<Range<usize>>,
}

impl Completed {
    pub fn new(own: &str) -> Self {
        let tokens: Vec<Range<usize>> = tokens(own).collect();
        let mut text = own.to_owned();
        for directive in tokens.split_inclusive(|token| &own[token.clone()] == ";") {
            match &own[directive[0].clone()] {
                "enable" | "requires" => {}
                "diagnostic" => continue,
                _ => break,
            }
            for token in implied_part(own, directive) {
                text.replace_range(token.clone(), &" ".repeat(token.len()));
            }
        }
        let mentions = || tokens.windows(2).filter(|pair| &own[pair[1].clone()] == ELECT);
        let is_declared = mentions()
            .any(|pair| matches!(&own[pair[0].clone()], "fn" | "const" | "struct" | "alias"));
        let is_call =
            |pair: &&[Range<usize>]| &own[pair[0].clone()] == ELECT && &own[pair[1].clone()] == "(";
        let added_for =
            tokens.windows(2).find(is_call).filter(|_| !is_declared).map(|pair| pair[0].clone());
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

/// The tokens of a directive that name implied extensions, with their commas; all of them if it names no others.
fn implied_part(text: &str, directive: &[Range<usize>]) -> Vec<Range<usize>> {
    let word = |token: &Range<usize>| &text[token.clone()];
    let [_keyword, list @ .., end] = directive else { return Vec::new() };
    let items: Vec<_> = list.split_inclusive(|token| word(token) == ",").collect();
    let is_implied = |item: &&[Range<usize>]| {
        IMPLIED_EXTENSIONS.contains(&word(&item[0]))
            && item[1..].iter().all(|token| word(token) == ",")
    };
    if word(end) == ";" && !items.is_empty() && items.iter().all(is_implied) {
        return directive.to_vec();
    }
    items.into_iter().filter(is_implied).flatten().cloned().collect()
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
    let is_external =
        |ty: &TypeInner| matches!(ty, TypeInner::Image { class: ImageClass::External, .. });
    let helpers = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let points = module
        .entry_points
        .iter()
        .enumerate()
        .map(|(at, it)| (&it.function, info.get_entry_point(at)));
    for (function, types) in helpers.chain(points) {
        for (handle, expression) in function.expressions.iter() {
            // A load from a 2D texture needs a level, and an expression can't be put in before it.
            if let Expression::ImageLoad { image, .. } = *expression
                && is_external(types[image].ty.inner_with(&module.types))
            {
                let place = function
                    .expressions
                    .get_span(handle)
                    .to_range()
                    .map(|range| Span::new(file, range));
                let error =
                    Diagnostic::error("`textureLoad` from a `texture_external` is not supported");
                return Err(error
                    .with_help("declare a `texture_2d<f32>` instead, and load from level 0")
                    .at(place));
            }
        }
    }
    let external = module.types.iter().filter(|(_, ty)| is_external(&ty.inner));
    let handles: Vec<_> = external.map(|(handle, _)| handle).collect();
    for handle in handles {
        let class = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
        let inner = TypeInner::Image { dim: naga::ImageDimension::D2, arrayed: false, class };
        // The arena holds each type once, and the module may have a 2D texture already.
        module.types.replace(
            handle,
            Type { name: Some(format!("texture_external {}", handle.index())), inner },
        );
    }
    Ok(())
}
