//! Selecting from a value (`[i]`, `.member`, `.xyz`, `.length()`), and what may be written to.

use core_pipeline::Stage;
use core_source::Span;
use rspirv::spirv::BuiltIn;

use super::{Checked, Checker};
use crate::hir::{Dimension, Expr, ExprId, ExprKind, Storage, VariableId};
use crate::language::{GPU_SHADER5, NEVER, PACK_420, STORAGE_BLOCKS, V120, since};
use crate::limits::MAX_TYPE_SCALARS;
use crate::qualifiers::Memory;
use crate::report::Reported;
use crate::scalar::Scalar;
use crate::syntax::ast::{self, BinaryOp, Name};
use crate::types::{Contents, ImageKind, Length, Numeric, Struct, Type};

impl Checker<'_> {
    pub(super) fn index(
        &mut self,
        base: &ast::Expr,
        index: &ast::Expr,
        span: Span,
    ) -> Checked<ExprId> {
        let (base, index) = (self.expression(base), self.expression(index));
        self.index_checked(base?, index?, span)
    }

    fn index_checked(&mut self, base: ExprId, index: ExprId, span: Span) -> Checked<ExprId> {
        let (ty, at) = (self.program[base].ty.clone(), &self.program[index]);
        let (index_span, constant) = (at.span, at.folded().and(at.integer()));
        if !at.ty.as_scalar().is_some_and(Scalar::is_integer) {
            return self
                .fail(index_span, format!("an index must be an integer, not a `{}`", at.ty));
        }
        match (&ty, constant) {
            (&Type::Reference(referent, _), _) => {
                return self.offset_reference(BinaryOp::Add, referent, base, index, span);
            }
            _ if !ty.is_array() && ty.numeric().is_none_or(Numeric::is_scalar) => {
                return self.fail(self.program[base].span, format!("a `{ty}` cannot be indexed"));
            }
            (_, Some(..0)) => return self.fail(index_span, "an index cannot be negative"),
            (Type::Array(_, Length::Unsized), _) => {
                self.index_unsized(base, constant, index_span)?
            }
            (Type::Array(_, Length::Specialised(..)), _) => {}
            (_, Some(value)) if ty.part_count().is_some_and(|count| value >= count.into()) => {
                let last = ty.part_count().unwrap_or(1) - 1;
                return self.fail(
                    index_span,
                    format!("the index {value} is out of range: a `{ty}` has indices 0 to {last}"),
                );
            }
            _ => {}
        }
        if ty.is_array() && self.program[index].constant.is_none() {
            self.check_variable_index(base, index_span);
        }
        Ok(self.node(ExprKind::Index, vec![base, index], ty.part(0), span))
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

    /// Whether only the run knows the length of this unsized array.
    fn is_runtime_array(&self, expr: ExprId) -> bool {
        self.unsized_dimension(expr).is_none_or(|(id, dimension)| {
            match (self.program[id].storage, dimension) {
                (Storage::Buffer, Dimension::Member(_)) => true,
                (Storage::Buffer | Storage::Uniform, Dimension::Own) => self.language.is_vulkan(),
                _ => false,
            }
        })
    }

    fn index_unsized(&mut self, base: ExprId, constant: Option<i128>, span: Span) -> Checked<()> {
        let Some((id, dimension)) =
            self.unsized_dimension(base).filter(|_| !self.is_runtime_array(base))
        else {
            return Ok(());
        };
        let room = MAX_TYPE_SCALARS / self.program[base].ty.summary().scalars.max(1);
        let max = self.program[id]
            .builtin
            .filter(|_| dimension == Dimension::Own)
            .map_or(room, |it| it.max_length().into());
        match constant {
            Some(value) if value >= max.into() => {
                return self.fail(span, format!("this array can have at most {max} elements"));
            }
            Some(value) => self.program[id].need_length(dimension, value as u32 + 1),
            None if dimension == Dimension::Vertices && self.stage == Stage::TessControl => {}
            None => {
                return self
                    .fail(span, "an array without a size can only be indexed by constants; declare it with a size");
            }
        }
        Ok(())
    }

    fn check_variable_index(&mut self, array: ExprId, span: Span) {
        let ty = &self.program[array].ty;
        let variable = self.program.root_variable(array).map(|id| &self.program[id]);
        let storage = variable.map(|variable| variable.storage);
        let is_color_array = self.stage == Stage::Fragment
            && storage == Some(Storage::Output)
            && self.language.since(NEVER, 300);
        let is_image =
            matches!(ty.without_arrays(), Type::Image(image) if image.kind == ImageKind::Storage);
        if self.language.is_vulkan() || is_image && !self.language.is_es() {
        } else if matches!(ty.without_arrays(), Type::Image(_)) && self.language.since(130, 300) {
            self.require(GPU_SHADER5, span, "indexing samplers by a variable");
        } else if ty.block().is_some()
            && matches!(storage, Some(Storage::Uniform | Storage::Buffer))
        {
            self.require(GPU_SHADER5, span, "indexing blocks by a variable");
        } else if is_color_array {
            self.report
                .error(span, "in GLSL ES, fragment outputs can only be indexed by constants");
        }
    }

    pub(super) fn field(&mut self, base: &ast::Expr, name: &Name, span: Span) -> Checked<ExprId> {
        let base = self.expression(base)?;
        match self.program[base].ty.clone() {
            Type::Struct(structure) if &*structure.name == "gl_PerVertex" => {
                self.vertex_field(base, name, span)
            }
            Type::Struct(structure) => self.member(base, &structure, name, span),
            Type::Reference(index, block) => {
                let Some(structure) =
                    self.program.references[index].as_ref().map(|referent| referent.block.clone())
                else {
                    return self
                        .fail(span, format!("`{block}` is declared, but its members are not yet"));
                };
                let block = self.node(
                    ExprKind::Dereference,
                    vec![base],
                    Type::Struct(structure.clone()),
                    self.program[base].span,
                );
                self.member(block, &structure, name, span)
            }
            Type::Numeric(vector) if !vector.is_matrix() => self.swizzle(base, vector, name, span),
            ty => self.fail(name.span, format!("a `{ty}` has no member `{}`", name.text)),
        }
    }

    /// Turns `gl_in[i].gl_Position` into `gl_Position[i]`.
    fn vertex_field(&mut self, vertex: ExprId, name: &Name, span: Span) -> Checked<ExprId> {
        let (Some(array), &[_, index]) =
            (self.program.root_variable(vertex), &self.program[vertex].operands[..])
        else {
            return self.fail(span, "this is not an element of `gl_in` or `gl_out`");
        };
        let member = self.vertex_member(self.program[array].storage, name)?;
        let member = self.read_variable(member, span);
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
            let message = format!("`{}` has no member `{}`", self.program[base].ty, name.text);
            self.report.unknown(
                name.span,
                message,
                &name.text,
                structure.members.iter().map(|member| &*member.name),
            );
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
        Name { text, span: name_span }: &Name,
        span: Span,
    ) -> Checked<ExprId> {
        let ty = Type::from(vector);
        let in_set = |set: &str| {
            text.chars()
                .map(|letter| set.find(letter).map(|at| at as u8))
                .collect::<Option<Vec<u8>>>()
        };
        let Some(components) =
            ["xyzw", "rgba", "stpq"].into_iter().find_map(in_set).filter(|it| it.len() <= 4)
        else {
            let help = "a swizzle is up to four letters, all from one of `xyzw`, `rgba` and `stpq`";
            self.report.error_with_help(
                *name_span,
                format!("a `{ty}` has no member `{text}`"),
                help,
            );
            return Err(Reported);
        };
        if let Some((letter, _)) =
            text.chars().zip(&components).find(|&(_, &component)| component >= vector.rows)
        {
            return self.fail(*name_span, format!("a `{ty}` has no component `{letter}`"));
        }
        if vector.is_scalar() {
            self.require(PACK_420, *name_span, "a swizzle on a scalar");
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
            return self.fail(
                name.span,
                "the only method in GLSL is `length()`, which takes no arguments",
            );
        }
        self.require(V120, name.span, "`length()`");
        let ty = self.program[base].ty.clone();
        let length = match &ty {
            Type::Array(_, Length::Specialised(_, size)) => {
                return Ok(self.with_scalar(*size, Scalar::Int));
            }
            Type::Array(_, Length::Fixed(length)) => *length,
            Type::Array(..) => return self.late_length(base, span),
            Type::Numeric(numeric) if !numeric.is_scalar() => {
                self.require(
                    since(420, 300)
                        .or(&[crate::extension::Extension::ARB_shading_language_420pack]),
                    span,
                    "`length()` on a vector or a matrix",
                );
                ty.part_count().unwrap_or(0)
            }
            _ => return self.fail(span, format!("a `{ty}` has no `length()`")),
        };
        let length = self.constant(Type::INT, [length.into()].into(), span);
        let has_effects = self
            .program
            .access_path(base)
            .last()
            .is_some_and(|root| matches!(root.kind, ExprKind::Call(_) | ExprKind::Assign));
        Ok(if has_effects {
            self.node(ExprKind::Sequence, vec![base, length], Type::INT, span)
        } else {
            length
        })
    }

    fn late_length(&mut self, array: ExprId, span: Span) -> Checked<ExprId> {
        let dimension = self.unsized_dimension(array).map(|(_, dimension)| dimension);
        let is_known_later = match self.is_runtime_array(array) {
            true => matches!(dimension, Some(Dimension::Member(_))),
            false => self.language.has(STORAGE_BLOCKS) && dimension != Some(Dimension::Vertices),
        };
        if !is_known_later {
            return self.fail(span, "this array has no size yet, so it has no `length()`");
        }
        Ok(self.node(ExprKind::Length, vec![array], Type::INT, span))
    }

    /// The memory qualifiers of the variable and of the block member that `expr` lies in.
    pub(super) fn memory_qualifiers(&self, expr: ExprId) -> Memory {
        let of_step = |step: &Expr| match step.kind {
            ExprKind::Variable(id) if !matches!(step.ty.without_arrays(), Type::Reference(..)) => {
                self.program[id].qualifiers.memory
            }
            ExprKind::Member(index) => self.program[step.operands[0]]
                .ty
                .as_struct()
                .map_or(Memory::empty(), |it| it.members[index as usize].qualifiers.memory),
            _ => Memory::empty(),
        };
        self.program.access_path(expr).map(of_step).collect()
    }

    /// Checks that `target` can be assigned to, and notes that it is.
    pub(super) fn write_to(&mut self, target: ExprId) -> Checked<()> {
        let Expr { ty, span, .. } = &self.program[target];
        let repeats = |step: &Expr| matches!(&step.kind, ExprKind::Swizzle(all) if (1..all.len()).any(|at| all[..at].contains(&all[at])));
        let id = self.program.root_variable(target);
        let name = id.map(|id| &self.program[id]).map_or("this".to_owned(), |it| {
            format!("`{}`", if it.name.is_empty() { it.link_name() } else { &it.name })
        });
        let reason = match id.map(|id| &self.program[id]) {
            None if !self
                .program
                .access_path(target)
                .any(|step| matches!(step.kind, ExprKind::Dereference)) =>
            {
                "it is not a variable"
            }
            Some(variable) if variable.qualifiers.is_const => "it is `const`",
            Some(variable) if variable.storage == Storage::Input => "it is an input",
            Some(variable) if variable.storage == Storage::Uniform => "it is a uniform",
            Some(variable) if variable.ty.contains(Contents::OPAQUE) => {
                "it is or contains a sampler, an image or a counter"
            }
            Some(variable) if variable.per_vertex && !self.is_own_vertex(target) => {
                "an invocation may only write element `gl_InvocationID` of it"
            }
            _ if self.memory_qualifiers(target).contains(Memory::READONLY) => "it is `readonly`",
            _ if self.program.access_path(target).any(repeats) => {
                "the swizzle names a component twice"
            }
            _ if ty.block().is_some() || ty.contains(Contents::UNSIZED) => {
                "it has no size as a whole"
            }
            _ => {
                id.into_iter().for_each(|id| self.program[id].is_written = true);
                return Ok(());
            }
        };
        self.fail(*span, format!("{name} cannot be changed: {reason}"))
    }

    fn is_own_vertex(&self, target: ExprId) -> bool {
        let outermost = self
            .program
            .access_path(target)
            .filter(|step| matches!(step.kind, ExprKind::Index))
            .last();
        let index = outermost.map(|step| &self.program[step.operands[1]].kind);
        matches!(index, Some(&ExprKind::Variable(id)) if self.program[id].builtin.is_some_and(|it| it.is(BuiltIn::InvocationId)))
    }
}
