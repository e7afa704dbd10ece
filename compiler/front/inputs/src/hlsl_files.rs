//! Hands a file of HLSL or Slang to its front end. One file may give several stages.

use core_pipeline::Options;
use core_source::{FileId, Language, Source};

use crate::front::Front;
use crate::hlsl_signs::stage_in_name;
use crate::stage::Code;

impl Front {
    pub(crate) fn add_hlsl(&mut self, source: &Source, file: FileId, options: &Options) {
        let is_slang = self.inputs[file.index()].language == Language::Slang;
        let unit = hlsl::Unit {
            file,
            dialect: if is_slang { hlsl::Dialect::Slang } else { hlsl::Dialect::Hlsl },
            stage: source.stage,
            named_stage: stage_in_name(&source.name).filter(|_| !source.pasted),
        };
        let output = hlsl::compile(&self.files, unit, options);
        self.inputs[file.index()].entry_points = output.entry_points;
        self.diagnostics.extend(output.diagnostics);
        self.open_choices.extend(output.open_choice);

        for module in output.modules {
            let Some(stage) = module.stage else { continue };
            let known = &mut self.inputs[file.index()].spec_constants;
            for constant in spirv::reflect(&module, file).unwrap_or_default().spec_constants {
                if !known.contains(&constant) {
                    known.push(constant);
                }
            }
            self.add_stage(stage, file, Code::Spirv { module, entry: None });
        }
    }
}
