//! `gl_PerVertex` is a block, so in OpenGL all units of a stage, and the stages on each side of it,
//! must declare it alike.

use hir::Storage;
use preprocess::Report;

use crate::api::Separation;
use crate::gate::NEVER;
use crate::shader::{PerVertex, Shader};

fn check_alike(first: &PerVertex, second: &PerVertex, report: &mut Report) {
    if (first.is_redeclared || second.is_redeclared) && first.members != second.members {
        let message =
            "`gl_PerVertex` must be redeclared with the same members in all shaders that share it";
        report.conflict(second.span, message, first.span);
    }
}

/// The block of each unit that has one. None counts in Vulkan.
fn blocks(shader: &Shader, storage: Storage) -> Vec<&PerVertex> {
    if shader.language.is_vulkan() {
        return Vec::new();
    }
    shader.per_vertex.iter().filter(|block| block.storage == storage).collect()
}

pub fn check_units(shader: &Shader, report: &mut Report) {
    for storage in [Storage::Input, Storage::Output] {
        for [first, second] in blocks(shader, storage).array_windows() {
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
    let written = blocks(producer, Storage::Output).first().copied();
    let read = blocks(consumer, Storage::Input).first().copied();
    if let (Some(written), Some(read)) = (written, read) {
        check_alike(written, read, report);
    }
    let must_redeclare = separation == Separation::Program && producer.language.since(150, NEVER);
    let implicit = [written, read].into_iter().flatten().find(|block| !block.is_redeclared);
    if must_redeclare && let Some(block) = implicit {
        let message =
            "a separable program must redeclare `gl_PerVertex` before it uses its members";
        report.error(block.span, message);
    }
}
