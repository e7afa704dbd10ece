//! What two declarations of one thing must agree on besides their type.

use core_pipeline::Stage;
use rustc_hash::FxHashMap;

use crate::hir::{ExprId, ExprKind, Program, Shader, StmtKind, Storage, Variable};
use crate::language::NEVER;
use crate::memory_layout::Rules;
use crate::qualifiers::Key;
use crate::report::Report;
use crate::types::{Contents, Member};

/// The fragment shader's colours, each with the outputs that feed it.
const COLORS: [(&str, [&str; 2]); 2] = [
    ("gl_Color", ["gl_FrontColor", "gl_BackColor"]),
    ("gl_SecondaryColor", ["gl_FrontSecondaryColor", "gl_BackSecondaryColor"]),
];

/// The members of a block must lie in the same places in both of its declarations, whose types match.
pub fn check_member_places(a: &Variable, b: &Variable, report: &mut Report) {
    let Some((first, second)) = a.ty.block().zip(b.ty.block()) else { return };
    let [first_rules, second_rules] =
        [a, b].map(|variable| Rules::of_block(&variable.qualifiers.layout));
    let offsets =
        first_rules.place_members(first).0.into_iter().zip(second_rules.place_members(second).0);
    let is_row_major = |member: &Member| {
        first_rules.for_member(member).row_major && member.ty.contains(Contents::MATRIX)
    };
    // After an array that has no size yet, the offsets are not known.
    let mut has_offsets = !a.storage.is_io();
    let component = |member: &Member| member.qualifiers.layout.number(Key::Component).unwrap_or(0);
    for ((one, other), offsets) in first.members.iter().zip(&second.members).zip(offsets) {
        let locations = [one, other].map(|member| member.qualifiers.layout.number(Key::Location));
        if has_offsets && offsets.0 != offsets.1
            || is_row_major(one) != is_row_major(other)
            || component(one) != component(other)
            || matches!(locations, [Some(here), Some(there)] if here != there)
        {
            let message = format!(
                "`{}` has another layout in another declaration of `{}`",
                other.name, second.name
            );
            return report.conflict(other.span, message, one.span);
        }
        has_offsets &= !one.ty.is_unsized_array() && !other.ty.is_unsized_array();
    }
}

/// Every unit that uses `gl_FragCoord`, or writes `gl_FragDepth`, must redeclare it in the same way.
pub fn check_redeclarations(a: &Variable, b: &Variable, report: &mut Report) {
    let differ = a.qualifiers.layout != b.qualifiers.layout;
    let is_bound = |depth: &Variable| depth.is_redeclared || depth.is_written;
    let conflicts = match &*a.name {
        "gl_FragCoord" => differ || a.is_redeclared != b.is_redeclared,
        "gl_FragDepth" => differ && is_bound(a) && is_bound(b),
        _ => false,
    };
    if conflicts {
        report.conflict(
            b.span,
            format!("`{}` has another layout in another shader", a.name),
            a.span,
        );
    }
}

/// Units of one stage must qualify an input or output alike.
pub fn check_qualifiers(a: &Variable, b: &Variable, report: &mut Report) {
    if !a.storage.is_io() || a.builtin.is_some() {
        return;
    }
    if a.qualifiers.invariant != b.qualifiers.invariant
        || a.qualifiers.auxiliary != b.qualifiers.auxiliary
    {
        let message = format!(
            "`{}` differs in `invariant`, `centroid` or `sample` in another shader",
            b.link_name()
        );
        report.conflict(b.span, message, a.span);
    }
}

/// Each unit keeps its own constants, but those of one name must have one value.
pub fn check_constants(program: &Program, shader: &Shader, report: &mut Report) {
    let mut first_of_name = FxHashMap::default();
    let value = |constant: &Variable| {
        constant.initializer.and_then(|value| program[value].constant.as_ref())
    };
    for constant in
        shader.globals.iter().map(|&id| &program[id]).filter(|it| it.qualifiers.is_const)
    {
        let first: &Variable = first_of_name.entry(&constant.name).or_insert(constant);
        if !std::ptr::eq(first, constant) && value(first) != value(constant) {
            report.conflict(
                constant.span,
                format!("`{}` has another value in another shader", first.name),
                first.span,
            );
        }
    }
}

/// Several units may initialise one global variable only with the same constant.
pub fn check_initializers(program: &Program, shader: &Shader, report: &mut Report) {
    let mut values = FxHashMap::<_, ExprId>::default();
    for statement in &shader.initializers {
        let StmtKind::Expr(assignment) = statement.kind else { continue };
        let &[target, value] = &program[assignment].operands[..] else { continue };
        let ExprKind::Variable(id) = program[target].kind else { continue };
        let Some(earlier) = values.insert(program[id].merged_into.unwrap_or(id), value) else {
            continue;
        };
        if program[value].constant.is_none() || program[value].constant != program[earlier].constant
        {
            let message =
                format!("`{}` has another initialiser in another shader", program[id].name);
            report.conflict(statement.span, message, program[earlier].span);
        }
    }
}

/// Before GLSL 4.40, the colours that the fragment shader reads must be written with the same interpolation.
pub fn check_colors(program: &Program, shaders: &[&Shader], report: &mut Report) {
    let [.., producer, consumer] = shaders else { return };
    if consumer.stage != Stage::Fragment || consumer.language.since(440, NEVER) {
        return;
    }
    let used = |shader: &Shader, storage, name: &str| {
        let mut globals = shader.globals.iter().map(|&id| &program[id]);
        globals.find(|it| it.is_used && it.storage == storage && &*it.name == name)
    };
    for (input, outputs) in COLORS {
        let Some(input) = used(consumer, Storage::Input, input) else { continue };
        for output in
            outputs.into_iter().filter_map(|output| used(producer, Storage::Output, output))
        {
            if output.qualifiers.interpolation != input.qualifiers.interpolation {
                let message = format!(
                    "`{}` must have the same interpolation as `{}`",
                    input.name, output.name
                );
                report.conflict(input.span, message, output.span);
            }
        }
    }
}
