//! `gl_PerVertex` is a block, so all units of a stage, and the stages on each side of it, must declare it alike.

use crate::Separation;
use crate::hir::{PerVertex, Shader, Storage};
use crate::language::NEVER;
use crate::report::Report;

fn check_alike(first: &PerVertex, second: &PerVertex, report: &mut Report) {
    if (first.is_redeclared || second.is_redeclared) && first.members != second.members {
        let message =
            "`gl_PerVertex` must be redeclared with the same members in all shaders that share it";
        report.conflict(second.span, message, first.span);
    }
}

fn blocks(shader: &Shader, storage: Storage) -> impl Iterator<Item = &PerVertex> {
    shader
        .per_vertex
        .iter()
        .filter(move |block| block.storage == storage && !shader.language.is_vulkan())
}

pub fn check_units(shader: &Shader, report: &mut Report) {
    for storage in [Storage::Input, Storage::Output] {
        for (first, second) in blocks(shader, storage).zip(blocks(shader, storage).skip(1)) {
            check_alike(first, second, report);
        }
    }
}

pub fn check_stages(
    producer: &Shader,
    consumer: &Shader,
    separation: Separation,
    report: &mut Report,
) {
    let written = blocks(producer, Storage::Output).next();
    let read = blocks(consumer, Storage::Input).next();
    if let (Some(written), Some(read)) = (written, read) {
        check_alike(written, read, report);
    }
    let must_redeclare = separation == Separation::Program && producer.language.since(150, NEVER);
    if let Some(block) =
        written.into_iter().chain(read).find(|block| must_redeclare && !block.is_redeclared)
    {
        report.error(
            block.span,
            "a separable program must redeclare `gl_PerVertex` before it uses its members",
        );
    }
}
