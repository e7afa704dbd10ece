//! Compares what the shaders ask of the fixed-function hardware, where no value that they compute
//! would show it, and names what is beyond comparing.

use core_pipeline::Stage;
use nir::{Intrinsic, Shader};
use run_data::Divergence;

use crate::describe::tuple;
use crate::matching::{Matching, either, image_of};
use crate::side::Side;

/// A mode's name, and its setting in a pipeline that has one.
type Mode = (&'static str, fn(&Side) -> Option<String>);

const MODES: [Mode; 8] = [
    ("the kind of pipeline", |side| {
        Some(if side.subject.is_compute() { "compute" } else { "graphics" }.to_owned())
    }),
    ("the last stage", |side| {
        let last = side.own_stages.last()?;
        // Any other stage before the rasteriser ends in vertices, which can be compared.
        let has_vertices = last.is_before_raster() && *last != Stage::TessControl;
        Some(if has_vertices { "one that makes vertices" } else { last.long_name() }.to_owned())
    }),
    ("the number of control points made", |side| {
        let last = side.own_shaders().next_back()?;
        (last.stage() == Stage::TessControl).then(|| last.info.tess.vertices_out.to_string())
    }),
    ("early fragment tests", |side| {
        Some(on_or_off(side.shader(Stage::Fragment)?.info.fragment.early_fragment_tests))
    }),
    ("dual-source blending", |side| {
        Some(on_or_off(side.shader(Stage::Fragment)?.info.fragment.color_is_dual_source))
    }),
    ("post-depth coverage", |side| {
        Some(on_or_off(side.shader(Stage::Fragment)?.info.fragment.post_depth_coverage))
    }),
    ("the bytes of a vertex in each transform feedback buffer", |side| {
        let buffers = side.linked.pipeline.feedback.buffers.0;
        Some(tuple(&buffers.map(|buffer| buffer.map_or(0, |it| it.stride))))
    }),
    ("the enabled clip planes", |side| {
        Some(format!("{:#b}", side.linked.pipeline.state.clip_planes))
    }),
];

fn on_or_off(is_on: bool) -> String {
    if is_on { "on" } else { "off" }.to_owned()
}

pub fn first_difference(sides: &[Side; 2]) -> Option<Divergence> {
    MODES.into_iter().find_map(|(name, setting)| {
        let values = [setting(&sides[0])?, setting(&sides[1])?];
        let what = name.to_owned();
        (values[0] != values[1]).then(|| Divergence { what, values, ..Divergence::default() })
    })
}

/// A likely cause of a difference.
pub fn workgroup_note(sides: &[Side; 2]) -> Option<String> {
    let [first, second] = [sides[0].workgroup_size()?, sides[1].workgroup_size()?];
    (first != second).then(|| {
        let [first, second] = [tuple(&first), tuple(&second)];
        format!(
            "the workgroups have the sizes {first} and {second}, and both pipelines got as many; \
             to give them the same work, set the number of invocations"
        )
    })
}

/// What these pipelines do that the software pipeline cannot tell apart.
pub fn blind_spots(sides: &[Side; 2], matching: &Matching) -> Vec<String> {
    let mut notes = Vec::new();
    if matching.images.iter().filter_map(|pair| image_of(either(pair))).any(|it| it.multisampled) {
        notes.push("all samples of a multisampled texel held the same value");
    }
    if matching.has_unmatched_samplers {
        notes
            .push("a sampler is with its texture in only one pipeline, so all samplers were alike");
    }
    if sides.iter().flat_map(Side::own_shaders).any(emits_to_other_streams) {
        notes.push("only the vertices of stream 0 were compared");
    }
    if sides.iter().any(|side| !side.linked.pipeline.feedback.buffers.is_empty()) {
        notes.push("what transform feedback writes to its buffers was not compared");
    }
    notes.into_iter().map(str::to_owned).collect()
}

fn emits_to_other_streams(shader: &Shader) -> bool {
    let mut intrinsics = shader.main().instrs.iter().filter_map(nir::Instr::intrinsic);
    intrinsics.any(|(intrinsic, indices)| intrinsic == Intrinsic::EmitVertex && indices.stream != 0)
}
