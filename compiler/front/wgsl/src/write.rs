//! Has naga write one entry point as SPIR-V, with the checks that WGSL demands.

use core_source::Diagnostic;
use naga::back::spv::{self, WriterFlags};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::ModuleInfo;
use naga::{ArraySize, EntryPoint, Module, TypeInner};

use crate::lines::BlankLine;
use crate::{discard, errors};

const SPIRV_VERSION: (u8, u8) = (1, 3);

/// `module` has had its overrides replaced, and `text` is its source.
pub fn spirv(
    text: &str,
    mut module: Module,
    analysis: &ModuleInfo,
    point: &EntryPoint,
) -> Result<Vec<u32>, Diagnostic> {
    discard::mark(&mut module);
    let blank_line = BlankLine::new(&mut module, text);
    let source_code = &blank_line.source();
    let options = spv::Options {
        lang_version: SPIRV_VERSION,
        flags: WriterFlags::DEBUG | WriterFlags::LABEL_VARYINGS | WriterFlags::CLAMP_FRAG_DEPTH,
        bounds_check_policies: bounds_checks(&module),
        force_loop_bounding: false,
        debug_info: Some(spv::DebugInfo {
            source_code,
            file_name: "wgsl",
            language: spv::SourceLanguage::WGSL,
        }),
        ..spv::Options::default()
    };
    let pipeline =
        spv::PipelineOptions { shader_stage: point.stage, entry_point: point.name.clone() };

    let written = spv::write_vec(&module, analysis, &options, Some(&pipeline));
    let words = written.map_err(|error| Diagnostic::error(errors::describe(&error)))?;
    Ok(discard::demote_at_marks(blank_line.restore(&words)))
}

/// WGSL lets no access reach outside what it names. `Restrict` clamps the index.
fn bounds_checks(module: &Module) -> BoundsCheckPolicies {
    use BoundsCheckPolicy::{ReadZeroSkipWrite, Restrict, Unchecked};

    // An array of bindings, which is wgpu's own, need not have a length to check against.
    let lacks_length = module.types.iter().any(|(_, ty)| {
        matches!(ty.inner, TypeInner::BindingArray { size: ArraySize::Dynamic, .. })
    });
    BoundsCheckPolicies {
        index: Restrict,
        buffer: Restrict,
        // For clamped coordinates that are unsigned, naga writes invalid SPIR-V.
        image_load: ReadZeroSkipWrite,
        binding_array: if lacks_length { Unchecked } else { Restrict },
    }
}
