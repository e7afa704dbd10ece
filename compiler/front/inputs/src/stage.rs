//! One stage as the front ends leave it, and its translation to NIR.

use std::rc::Rc;

use core_pipeline::Stage;
use core_session::Session;
use core_source::{Diagnostic, FileId, Span, SpirvModule};
use nir::Shader;

pub struct StageInput {
    pub stage: Stage,
    pub(crate) file: FileId,
    pub(crate) code: Code,
}

pub(crate) enum Code {
    /// `entry` picks an entry point, where the module has several.
    Spirv { module: SpirvModule, entry: Option<String> },
    /// The `index`th shader of a NIR dump. It is read again for each chip, whose trace must know
    /// its lines.
    Nir { text: Rc<str>, index: usize },
}

impl StageInput {
    /// `None` for a stage that was given as NIR text.
    pub fn spirv(&self) -> Option<&SpirvModule> {
        match &self.code {
            Code::Spirv { module, .. } => Some(module),
            Code::Nir { .. } => None,
        }
    }

    /// Runs the first pass. An error that has no place of its own at least names the file.
    pub fn to_nir(&self, session: &mut Session) -> Result<Shader, Diagnostic> {
        self.translate(session).map_err(|error| error.at(Span::whole_file(self.file)))
    }

    fn translate(&self, session: &mut Session) -> Result<Shader, Diagnostic> {
        match &self.code {
            Code::Spirv { module, entry } => {
                let mut shader = spirv::spirv_to_nir(module, entry.as_deref(), session)?;
                session.finish(&spirv::PASS, &mut shader, true)?;
                Ok(shader)
            }
            Code::Nir { text, index } => {
                session.begin(&nir::PARSE);
                let mut shader = nir::parse(text, self.file, &session.trace)?.swap_remove(*index);
                session.finish(&nir::PARSE, &mut shader, true)?;
                Ok(shader)
            }
        }
    }
}
