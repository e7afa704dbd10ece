//! Selecting from a value: `[i]`, `.member`, `.xyz` and `.length()`.

use core_pipeline::Stage;
use core_source::Span;
use hir::{
    BinaryOp, Dimension, ExprId, ExprKind, ImageKind, Length, MatrixOp, Numeric, Scalar, Storage,
    Struct, Type, VariableId, parse_swizzle,
};
use preprocess::Reported;

use super::mesh::PRIMITIVE_BLOCK;
use super::{Checked, Checker};
use crate::builtin::variables::max_length;
use crate::extension::Extension::ARB_shading_language_420pack;
use crate::gate::{GPU_SHADER5, Gate, NEVER, PACK_420, STORAGE_BLOCKS, V120, since};
use crate::limits::MAX_TYPE_SCALARS;
use crate::syntax::ast::{self, Name};
use crate::type_names::spell;

const VECTOR_LENGTH: Gate = since(420, 300).or(&[ARB_shading_language_420pack]);

impl Checker<'_> {
    pub(super) fn index(
        &mut self,
        base: &ast::Expr,
        index: &ast::Expr,
        span: Span,
    ) -> Checked<ExprId> {
        let base = self.expression(base);
        let index = self.expression(index);
        self.element(base?, index?, span)
    }

    pub(super) fn element(&mut self, base: ExprId, index: ExprId, span: Span) -> Checked<ExprId> {
        let ty = self.type_of(base);
        let index_span = self.program[index].span;
        if !self.is_integer(index) {
            let message =
                format!("an index must be an integer, not a `{}`", self.spell_type_of(index));
            return self.fail(index_span, message);
        }
        if let Type::Reference(referent, _) = ty {
            return self.offset_reference(BinaryOp::Add, referent, base, index, span);
        }
        let has_elements = matches!(ty, Type::Array(..) | Type::CooperativeMatrix(_));
        if !has_elements && ty.numeric().is_none_or(Numeric::is_scalar) {
            let message = format!("a `{}` cannot be indexed", spell(&ty));
            return self.fail(self.program[base].span, message);
        }
        self.check_range(base, self.program[index].folded_integer(), index_span)?;
        if ty.is_array() && self.program[index].constant.is_none() {
            self.check_variable_index(base, index_span);
        }
        Ok(self.node(ExprKind::Index, vec![base, index], ty.part(0), span))
    }

    /// `index` is `None` if it is not a constant.
    fn check_range(&mut self, base: ExprId, index: Option<i128>, span: Span) -> Checked<()> {
        let ty = &self.program[base].ty;
        match (ty, index, ty.part_count()) {
            (_, Some(..0), _) => self.fail(span, "an index cannot be negative"),
            (Type::Array(_, Length::Unsized), ..) => self.index_unsized(base, index, span),
            // Its length is only a default.
            (Type::Array(_, Length::Specialised(..)), ..) => Ok(()),
            (_, Some(index), Some(count)) if index >= count.into() => {
                let ty = spell(ty);
                let last = count - 1;
                let message =
                    format!("the index {index} is out of range: a `{ty}` has indices 0 to {last}");
                self.fail(span, message)
            }
            _ => Ok(()),
        }
    }

    /// The variable and the dimension of it that the unsized array `expr` is.
    fn unsized_dimension(&self, expr: ExprId) -> Option<(VariableId, Dimension)> {
        let id = self.program.root_variable(expr)?;
        let dimension = match self.program[expr].kind {
            ExprKind::Member(index) => Dimension::Member(index),
            ExprKind::Variable(_) if self.program[id].per_vertex => Dimension::Vertices,
            _ => Dimension::Own,
        };
        Some((id, dimension))
    }

    /// Whether only the run knows the length of this unsized array: it ends a buffer, or is one of
    /// Vulkan's arrays of descriptors.
    fn is_runtime_array(&self, id: VariableId, dimension: Dimension) -> bool {
        let storage = self.program[id].storage;
        match dimension {
            Dimension::Member(_) => storage == Storage::Buffer,
            Dimension::Own => storage.is_resource() && self.language.is_vulkan(),
            Dimension::Vertices => false,
        }
    }

    /// An array without a size is made as long as its highest constant index needs.
    fn index_unsized(&mut self, base: ExprId, index: Option<i128>, span: Span) -> Checked<()> {
        // An array behind a buffer reference is in no variable.
        let Some((id, dimension)) = self.unsized_dimension(base) else { return Ok(()) };
        if self.is_runtime_array(id, dimension) {
            return Ok(());
        }
        let Some(index) = index else {
            // `gl_out[gl_InvocationID]` may come before the size of the patch is given.
            if dimension == Dimension::Vertices && self.stage.shares_outputs() {
                return Ok(());
            }
            let message =
                "an array without a size can only be indexed by constants; declare it with a size";
            return self.fail(span, message);
        };
        let max = match self.program[id].builtin {
            Some(builtin) if dimension == Dimension::Own => max_length(builtin).into(),
            _ => MAX_TYPE_SCALARS / self.program[base].ty.summary().scalars.max(1),
        };
        if index >= max.into() {
            return self.fail(span, format!("this array can have at most {max} elements"));
        }
        self.program[id].need_length(dimension, index as u32 + 1);
        Ok(())
    }

    /// Older versions let some arrays be indexed by constants only.
    fn check_variable_index(&mut self, array: ExprId, span: Span) {
        let ty = &self.program[array].ty;
        let image = match ty.without_arrays() {
            Type::Image(image) => Some(image.kind),
            _ => None,
        };
        let is_desktop_image = image == Some(ImageKind::Storage) && !self.language.is_es();
        if self.language.is_vulkan() || is_desktop_image {
            return;
        }
        let storage = self.program.root_variable(array).map(|id| self.program[id].storage);
        let is_color = self.stage == Stage::Fragment && storage == Some(Storage::Output);
        if image.is_some() && self.language.since(130, 300) {
            self.require(GPU_SHADER5, span, "indexing samplers by a variable");
        } else if ty.block().is_some() && storage.is_some_and(Storage::is_resource) {
            self.require(GPU_SHADER5, span, "indexing blocks by a variable");
        } else if is_color && self.language.since(NEVER, 300) {
            self.error(span, "in GLSL ES, fragment outputs can only be indexed by constants");
        }
    }

    pub(super) fn field(&mut self, base: &ast::Expr, name: &Name, span: Span) -> Checked<ExprId> {
        let base = self.expression(base)?;
        self.select_field(base, name, span)
    }

    fn select_field(&mut self, base: ExprId, name: &Name, span: Span) -> Checked<ExprId> {
        match self.type_of(base) {
            Type::Struct(structure)
                if matches!(&*structure.name, "gl_PerVertex" | PRIMITIVE_BLOCK) =>
            {
                self.vertex_field(base, name, span)
            }
            Type::Struct(structure) => self.member(base, &structure, name, span),
            Type::Reference(id, block_name) => {
                let Some(referent) = &self.program[id] else {
                    let message =
                        format!("`{block_name}` is declared, but its members are not yet");
                    return self.fail(span, message);
                };
                let structure = referent.block.clone();
                let base_span = self.program[base].span;
                let block = self.node(ExprKind::Dereference, vec![base], referent.ty(), base_span);
                self.member(block, &structure, name, span)
            }
            Type::Numeric(vector) if !vector.is_matrix() => self.swizzle(base, vector, name, span),
            ty => self.fail(name.span, format!("a `{}` has no member `{}`", spell(&ty), name.text)),
        }
    }

    /// Turns `gl_in[i].gl_Position` into `gl_Position[i]`.
    fn vertex_field(&mut self, vertex: ExprId, name: &Name, span: Span) -> Checked<ExprId> {
        let (Some(array), &[_, index]) =
            (self.program.root_variable(vertex), &self.program[vertex].operands[..])
        else {
            return self.fail(span, "this is not an element of `gl_in` or `gl_out`");
        };
        let member = if self.program[array].qualifiers.is_per_primitive() {
            self.primitive_member(name)?
        } else {
            self.vertex_member(self.program[array].storage, name)?
        };
        let member = self.program.add_use(member, span);
        Ok(self.node(ExprKind::Index, vec![member, index], self.program[member].ty.part(0), span))
    }

    fn member(
        &mut self,
        base: ExprId,
        structure: &Struct,
        name: &Name,
        span: Span,
    ) -> Checked<ExprId> {
        let Some(index) = structure.member_named(&name.text) else {
            let message = format!("`{}` has no member `{}`", self.spell_type_of(base), name.text);
            let known = structure.members.iter().map(|member| &*member.name);
            self.report.unknown(name.span, message, &name.text, known);
            return Err(Reported);
        };
        match structure.members[index].ty.clone() {
            Type::Error => Err(Reported),
            ty => Ok(self.node(ExprKind::Member(index as u32), vec![base], ty, span)),
        }
    }

    fn swizzle(
        &mut self,
        base: ExprId,
        vector: Numeric,
        name: &Name,
        span: Span,
    ) -> Checked<ExprId> {
        let Some(components) = parse_swizzle(&name.text, &["xyzw", "rgba", "stpq"]) else {
            let message = format!("a `{}` has no member `{}`", self.spell_type_of(base), name.text);
            let help = "a swizzle is up to four letters, all from one of `xyzw`, `rgba` and `stpq`";
            self.report.error_with_help(name.span, message, help);
            return Err(Reported);
        };
        for (letter, &component) in name.text.chars().zip(&components) {
            if component >= vector.rows {
                let message =
                    format!("a `{}` has no component `{letter}`", self.spell_type_of(base));
                return self.fail(name.span, message);
            }
        }
        if vector.is_scalar() {
            self.require(PACK_420, name.span, "a swizzle on a scalar");
        }
        let ty = Type::vector(vector.scalar, components.len() as u8);
        Ok(self.node(ExprKind::Swizzle(components), vec![base], ty, span))
    }

    pub(super) fn method(
        &mut self,
        base: &ast::Expr,
        name: &Name,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Checked<ExprId> {
        let base = self.expression(base)?;
        if &*name.text != "length" || !arguments.is_empty() {
            let message = "the only method in GLSL is `length()`, which takes no arguments";
            return self.fail(name.span, message);
        }
        self.require(V120, name.span, "`length()`");
        self.length(base, span)
    }

    fn length(&mut self, base: ExprId, span: Span) -> Checked<ExprId> {
        let ty = self.type_of(base);
        match ty {
            Type::Array(_, Length::Fixed(_)) => {}
            Type::Array(_, Length::Specialised(_, size)) => {
                return Ok(self.with_scalar(size, Scalar::Int));
            }
            Type::Array(_, Length::Unsized) => return self.late_length(base, span),
            Type::CooperativeMatrix(_) => {
                return Ok(self.matrix_node(MatrixOp::Length, vec![base], Type::INT, span));
            }
            Type::Numeric(numeric) if !numeric.is_scalar() => {
                self.require(VECTOR_LENGTH, span, "`length()` on a vector or a matrix");
            }
            _ => return self.fail(span, format!("a `{}` has no `length()`", spell(&ty))),
        }
        let length = self.literal(Scalar::Int, ty.part_count().unwrap_or(0).into(), span);
        // The length of `f().length()` is known, but `f` must still be called.
        let root = self.program.access_path(base).last();
        if root.is_some_and(|root| matches!(root.kind, ExprKind::Call(_) | ExprKind::Assign)) {
            return Ok(self.node(ExprKind::Sequence, vec![base, length], Type::INT, span));
        }
        Ok(length)
    }

    /// The length of an unsized array, which the linker or the run will know.
    fn late_length(&mut self, array: ExprId, span: Span) -> Checked<ExprId> {
        let is_known_later = match self.unsized_dimension(array) {
            None => {
                let message = "a buffer reference is only an address, so this has no `length()`";
                return self.fail(span, message);
            }
            Some((_, Dimension::Vertices)) => false,
            Some((id, dimension)) if self.is_runtime_array(id, dimension) => {
                matches!(dimension, Dimension::Member(_))
            }
            // The version that brought buffers also lets the linker answer.
            Some(_) => self.language.has(STORAGE_BLOCKS),
        };
        if !is_known_later {
            return self.fail(span, "this array has no size yet, so it has no `length()`");
        }
        Ok(self.node(ExprKind::Length, vec![array], Type::INT, span))
    }
}
