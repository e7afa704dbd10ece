//! What two declarations of one thing must agree on. In each function the first declaration is the
//! earlier, and the error is on the second.

use hir::{
    Contents, ExprId, ExprKind, Key, Layout, Member, Program, Rules, StmtKind, Type, Variable,
    VariableId,
};
use preprocess::Report;
use rustc_hash::FxHashMap;

use crate::shader::Shader;
use crate::type_names::spell;

/// Whether two declarations have one type. Structures of different names are compared member by
/// member, and an array without a size fits any.
pub fn is_same_type(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Array(a, a_length), Type::Array(b, b_length)) => {
            let lengths = a_length.known().zip(b_length.known());
            lengths.is_none_or(|(a, b)| a == b) && is_same_type(a, b)
        }
        (Type::Struct(a), Type::Struct(b)) if a != b => {
            let mut pairs = a.members.iter().zip(&b.members);
            a.members.len() == b.members.len()
                && pairs.all(|(a, b)| a.name == b.name && is_same_type(&a.ty, &b.ty))
        }
        _ => a == b,
    }
}

pub fn report_types_differ(a: &Variable, b: &Variable, report: &mut Report) {
    let name = b.link_name();
    let message = if b.ty.block().is_some() {
        format!("the declarations of the block `{name}` do not match")
    } else {
        let here = spell(&b.vertex_type());
        let there = spell(&a.vertex_type());
        format!("`{name}` is a `{here}` here, but a `{there}` in another shader")
    };
    report.conflict(b.span, message, a.span);
}

/// Checks that two declarations of one variable agree, and adds to `first` what only `second` says.
pub fn reconcile(
    program: &mut Program,
    first: VariableId,
    second: VariableId,
    report: &mut Report,
) {
    let other = program[second].clone();
    let variable = &program[first];
    if !is_same_type(&variable.ty, &other.ty) {
        return report_types_differ(variable, &other, report);
    }
    let values = program.initial_value(variable).zip(program.initial_value(&other));
    if values.is_some_and(|(a, b)| a != b) {
        let message = format!("`{}` has another initialiser in another shader", other.name);
        report.conflict(other.span, message, variable.span);
    }
    check_member_places(variable, &other, report);
    check_redeclarations(variable, &other, report);
    check_io_qualifiers(variable, &other, report);
    let variable = &mut program[first];
    merge_layout(&mut variable.qualifiers.layout, &other.qualifiers.layout, report);
    absorb(variable, &other);
}

fn absorb(variable: &mut Variable, other: &Variable) {
    if variable.vertex_type().is_unsized_array() {
        variable.set_vertex_type(other.vertex_type());
    }
    let lacks_vertex_count = variable.per_vertex && variable.ty.is_unsized_array();
    if lacks_vertex_count
        && other.ty.part_count().is_some()
        && !other.vertex_type().is_unsized_array()
    {
        variable.ty = other.ty.clone();
    }
    for (&dimension, &length) in &other.needed_lengths {
        variable.need_length(dimension, length);
    }
    variable.initializer = variable.initializer.or(other.initializer);
    variable.is_used |= other.is_used;
    variable.is_written |= other.is_written;
    let qualifiers = &mut variable.qualifiers;
    qualifiers.invariant |= other.qualifiers.invariant;
    qualifiers.precise |= other.qualifiers.precise;
    qualifiers.interpolation = qualifiers.interpolation.or(other.qualifiers.interpolation);
}

pub fn merge_layout(into: &mut Layout, other: &Layout, report: &mut Report) {
    for setting in &other.settings {
        if let Err(earlier) = into.merge(setting) {
            let message = format!("`{}` contradicts another shader's layout", setting.name);
            report.conflict(setting.span, message, earlier.span);
        }
    }
}

/// The members of a block must lie in the same places in both of its declarations, whose types
/// match.
pub fn check_member_places(a: &Variable, b: &Variable, report: &mut Report) {
    let Some((first, second)) = a.ty.block().zip(b.ty.block()) else { return };
    let rules = Rules::of_block(&a.qualifiers.layout);
    let first_offsets = rules.member_offsets(first);
    let second_offsets = Rules::of_block(&b.qualifiers.layout).member_offsets(second);
    let is_row_major = |member: &Member| {
        rules.for_member(member).row_major && member.ty.contains(Contents::MATRIX)
    };
    let location = |member: &Member| member.qualifiers.layout.number(Key::Location);
    let component = |member: &Member| member.qualifiers.layout.number(Key::Component).unwrap_or(0);
    let mut has_offsets = !a.storage.is_io();
    for (index, (one, other)) in first.members.iter().zip(&second.members).enumerate() {
        let differs = (has_offsets && first_offsets[index] != second_offsets[index])
            || is_row_major(one) != is_row_major(other)
            || component(one) != component(other)
            || location(one).zip(location(other)).is_some_and(|(a, b)| a != b);
        if differs {
            let block = &second.name;
            let message =
                format!("`{}` has another layout in another declaration of `{block}`", other.name);
            return report.conflict(other.span, message, one.span);
        }
        // After an array that has no size yet, the offsets are not known.
        has_offsets &= !one.ty.is_unsized_array() && !other.ty.is_unsized_array();
    }
}

/// Every unit that uses `gl_FragCoord`, or writes `gl_FragDepth`, must redeclare it in the same
/// way.
fn check_redeclarations(a: &Variable, b: &Variable, report: &mut Report) {
    let layouts_differ = a.qualifiers.layout != b.qualifiers.layout;
    let is_bound = |depth: &Variable| depth.is_redeclared || depth.is_written;
    let conflicts = match &*a.name {
        "gl_FragCoord" => layouts_differ || a.is_redeclared != b.is_redeclared,
        "gl_FragDepth" => layouts_differ && is_bound(a) && is_bound(b),
        _ => false,
    };
    if conflicts {
        let message = format!("`{}` has another layout in another shader", a.name);
        report.conflict(b.span, message, a.span);
    }
}

/// Units of one stage must qualify an input or output alike.
fn check_io_qualifiers(a: &Variable, b: &Variable, report: &mut Report) {
    let differ = a.qualifiers.invariant != b.qualifiers.invariant
        || a.qualifiers.auxiliary != b.qualifiers.auxiliary;
    if differ && a.storage.is_io() && a.builtin.is_none() {
        let name = b.link_name();
        let message =
            format!("`{name}` differs in `invariant`, `centroid` or `sample` in another shader");
        report.conflict(b.span, message, a.span);
    }
}

/// Each unit keeps its own constants, but those of one name must have one value.
pub fn check_constants(program: &Program, shader: &Shader, report: &mut Report) {
    let mut first_of_name = FxHashMap::<&str, &Variable>::default();
    for constant in shader.variables(program).filter(|variable| variable.qualifiers.is_const) {
        let Some(first) = first_of_name.get(&*constant.name) else {
            first_of_name.insert(&constant.name, constant);
            continue;
        };
        if program.initial_value(first) != program.initial_value(constant) {
            let message = format!("`{}` has another value in another shader", first.name);
            report.conflict(constant.span, message, first.span);
        }
    }
}

/// Several units may initialise one global variable only with the same constant.
pub fn check_initializers(program: &Program, shader: &Shader, report: &mut Report) {
    let mut values = FxHashMap::<VariableId, ExprId>::default();
    for statement in &shader.initializers {
        let StmtKind::Expr(assignment) = statement.kind else { continue };
        let &[target, value] = &program[assignment].operands[..] else { continue };
        let ExprKind::Variable(id) = program[target].kind else { continue };
        let Some(earlier) = values.insert(program.linked(id), value) else { continue };
        let constant = &program[value].constant;
        if constant.is_none() || *constant != program[earlier].constant {
            let message =
                format!("`{}` has another initialiser in another shader", program[id].name);
            report.conflict(statement.span, message, program[earlier].span);
        }
    }
}
