//! The arenas that hold a program, how nodes are added to them, and questions that span nodes.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use core_source::Span;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use crate::expr::{Constant, Expr, ExprKind, Traits};
use crate::fold;
use crate::function::Function;
use crate::ids::{ExprId, FunctionId, ReferenceId, VariableId};
use crate::inline_spirv::InlineSpirv;
use crate::layout::Key;
use crate::limits::{MAX_FOLDED_SCALARS, MAX_VALUE_SCALARS};
use crate::memory_layout::Rules;
use crate::qualifiers::Qualifiers;
use crate::types::{Member, Struct, Type};
use crate::variable::{Storage, Variable};

/// A new structure is compared with only this many of its name, so that the work stays linear.
const MAX_NAMESAKES_COMPARED: usize = 64;
/// In bytes, for a buffer reference that gives none.
const DEFAULT_REFERENCE_ALIGN: u32 = 16;

/// All units of one compilation. They share it so that a linker can compare their types.
#[derive(Default)]
pub struct Program {
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub variables: PrimaryMap<VariableId, Variable>,
    pub functions: PrimaryMap<FunctionId, Function>,
    /// `None` for a block that is only declared ahead.
    pub references: PrimaryMap<ReferenceId, Option<Referent>>,
    /// It is written in Vulkan's memory model, and not in GLSL's own.
    pub uses_memory_model: bool,
    pub inline_spirv: InlineSpirv,
    folded_scalars: u64,
    structs_by_name: FxHashMap<Rc<str>, Vec<Rc<Struct>>>,
    struct_count: usize,
}

/// The block that a buffer reference points to.
pub struct Referent {
    pub block: Rc<Struct>,
    pub qualifiers: Qualifiers,
}

impl Referent {
    /// The number or vector that it is, where `block` is no block and only holds that.
    pub fn bare_type(&self) -> Option<&Type> {
        let member = self.block.members.first().filter(|_| !self.block.is_block)?;
        Some(&member.ty)
    }

    pub fn ty(&self) -> Type {
        Type::Struct(self.block.clone())
    }

    pub fn rules(&self) -> Rules {
        Rules::of_block(&self.qualifiers.layout)
    }

    /// What its address is promised to be a multiple of.
    pub fn align(&self) -> u64 {
        let given = self.qualifiers.layout.number(Key::ReferenceAlign);
        given.unwrap_or(DEFAULT_REFERENCE_ALIGN).into()
    }
}

/// Lets `program[id]` find the arena by the type of `id`.
macro_rules! index_by {
    ($id:ty, $item:ty, $arena:ident) => {
        impl Index<$id> for Program {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$arena[id]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$arena[id]
            }
        }
    };
}

index_by!(ExprId, Expr, exprs);
index_by!(VariableId, Variable, variables);
index_by!(FunctionId, Function, functions);
index_by!(ReferenceId, Option<Referent>, references);

/// Building.
impl Program {
    /// A structure that is like no other.
    pub fn new_struct(
        &mut self,
        name: Rc<str>,
        members: Vec<Member>,
        is_block: bool,
    ) -> Rc<Struct> {
        self.struct_count += 1;
        Rc::new(Struct::new(self.struct_count, name, members, is_block))
    }

    /// A global structure, which is the same type in every unit that declares it alike.
    pub fn shared_struct(&mut self, name: Rc<str>, members: Vec<Member>) -> Rc<Struct> {
        let namesakes = self.structs_by_name.get(&name).into_iter().flatten();
        for other in namesakes.rev().take(MAX_NAMESAKES_COMPARED) {
            let mut pairs = other.members.iter().zip(&members);
            if other.members.len() == members.len()
                && pairs.all(|(a, b)| a.name == b.name && a.ty == b.ty)
            {
                return other.clone();
            }
        }
        let structure = self.new_struct(name.clone(), members, false);
        self.structs_by_name.entry(name).or_default().push(structure.clone());
        structure
    }

    pub fn add_literal(&mut self, ty: Type, scalars: Constant, span: Span) -> ExprId {
        self.exprs.push(Expr {
            kind: ExprKind::Literal,
            operands: Vec::new(),
            ty,
            span,
            constant: Some(scalars),
            traits: Traits::empty(),
        })
    }

    /// A mention of a variable, which counts as a use. That of a constant has its value.
    pub fn add_use(&mut self, id: VariableId, span: Span) -> ExprId {
        self[id].is_used = true;
        let variable = &self[id];
        let mut constant = None;
        let mut traits = Traits::empty();
        if variable.qualifiers.is_const
            && let Some(value) = variable.initializer
        {
            constant = self[value].constant.clone();
            traits.set(Traits::SPECIALISED, self[value].folded().is_none());
        }
        if variable.qualifiers.layout.has(Key::ConstantId) {
            traits |= Traits::SPECIALISED;
        }
        if matches!(variable.storage, Storage::Buffer | Storage::Shared | Storage::Payload) {
            traits |= Traits::GUARDED;
        }
        traits.set(Traits::NON_UNIFORM, variable.qualifiers.non_uniform);
        let kind = ExprKind::Variable(id);
        let ty = variable.ty.clone();
        self.exprs.push(Expr { kind, operands: Vec::new(), ty, span, constant, traits })
    }

    /// Adds a node, and folds it if its operands are constants.
    pub fn add_operation(
        &mut self,
        kind: ExprKind,
        operands: Vec<ExprId>,
        ty: Type,
        span: Span,
    ) -> ExprId {
        let parts: Vec<&Expr> = operands.iter().map(|&operand| &self[operand]).collect();
        let mut traits = own_traits(&kind, &parts);
        for part in &parts {
            traits |= part.traits;
        }
        let scalars = ty.summary().scalars;
        let may_fold =
            !parts.is_empty() && scalars <= MAX_VALUE_SCALARS && !self.has_folded_too_much();
        let constant = if may_fold { fold::evaluate(&kind, &parts, &ty) } else { None };
        if constant.is_some() {
            // Comparing two large arrays gives one scalar, but is as much work as copying one.
            let is_binary = matches!(kind, ExprKind::Binary(_));
            let compared = if is_binary { parts[0].ty.summary().scalars } else { 0 };
            self.count_folded(scalars + compared);
        }
        self.exprs.push(Expr { kind, operands, ty, span, constant, traits })
    }

    /// Counts the scalars of a constant against [`MAX_FOLDED_SCALARS`].
    pub fn count_folded(&mut self, scalars: u64) {
        self.folded_scalars += scalars;
    }

    /// Once this holds nothing more is folded, and the front end must refuse the shader.
    pub fn has_folded_too_much(&self) -> bool {
        self.folded_scalars > MAX_FOLDED_SCALARS
    }
}

/// The traits that a node has of itself, rather than from its operands.
fn own_traits(kind: &ExprKind, operands: &[&Expr]) -> Traits {
    match kind {
        ExprKind::Assign | ExprKind::Update { .. } | ExprKind::Call(_) | ExprKind::Dereference => {
            Traits::GUARDED
        }
        // A condition such as `i < n && a[i] > 0` may be what keeps the index in range.
        ExprKind::Index if operands[1].constant.is_none() => Traits::GUARDED,
        ExprKind::Intrinsic(intrinsic, _) if intrinsic.is_pure() => Traits::CALLS_BUILTIN,
        ExprKind::Intrinsic(..) => Traits::CALLS_BUILTIN | Traits::GUARDED,
        ExprKind::Sequence => Traits::HAS_COMMA,
        ExprKind::NonUniform => Traits::NON_UNIFORM,
        _ => Traits::empty(),
    }
}

/// Questions.
impl Program {
    /// `expr`, then what it selects from, and so on down to the variable or value at the root. For
    /// `a[i].b` that is `a[i].b`, `a[i]` and `a`.
    pub fn access_path(&self, expr: ExprId) -> impl Iterator<Item = &Expr> {
        std::iter::successors(Some(&self[expr]), |expr| match expr.kind {
            ExprKind::Member(_) | ExprKind::Index | ExprKind::Swizzle(_) => {
                Some(&self[expr.operands[0]])
            }
            _ => None,
        })
    }

    /// The variable that `expr` is, or is a part of.
    pub fn root_variable(&self, expr: ExprId) -> Option<VariableId> {
        let ExprKind::Variable(variable) = self.access_path(expr).last()?.kind else { return None };
        Some(variable)
    }

    /// The qualifiers of the variable or the member that `expr` itself names.
    pub fn own_qualifiers(&self, expr: &Expr) -> Option<&Qualifiers> {
        match expr.kind {
            ExprKind::Variable(id) => Some(&self[self.linked(id)].qualifiers),
            ExprKind::Member(index) => {
                let structure = self[expr.operands[0]].ty.as_struct()?;
                Some(&structure.members[index as usize].qualifiers)
            }
            _ => None,
        }
    }

    /// The qualifiers of the variable and of the members that `expr` lies in.
    pub(crate) fn qualifiers_on_path(&self, expr: ExprId) -> impl Iterator<Item = &Qualifiers> {
        self.access_path(expr).filter_map(|step| self.own_qualifiers(step))
    }

    /// The variable that stands for `id` once the units are linked.
    pub fn linked(&self, id: VariableId) -> VariableId {
        self[id].merged_into.unwrap_or(id)
    }

    /// The function that a call of `id` runs, as far as that is known yet.
    pub fn definition(&self, id: FunctionId) -> FunctionId {
        self[id].defined_by.unwrap_or(id)
    }

    /// The constant that a variable starts with.
    pub fn initial_value(&self, variable: &Variable) -> Option<&Constant> {
        self[variable.initializer?].constant.as_ref()
    }
}
