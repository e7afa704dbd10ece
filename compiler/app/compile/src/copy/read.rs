//! Reads the text of a copy into the place of a program. Each instruction's origin is its line.

use std::any::Any;

use core_listing::Trace;
use core_pipeline::Target;
use core_session::{Ir, PassInfo};
use core_source::{Diagnostic, Span};
use nir::Shader;

use super::interface;
use crate::assembly::{Assembled, errors_in};

type Outcome = Result<(), Vec<Diagnostic>>;

pub struct Reader<'a> {
    pub text: &'a str,
    /// The header's line, which takes the errors that have no other place.
    pub header: Span,
    /// See [`CopyHeader::is_late`](request::CopyHeader::is_late).
    pub is_late: bool,
    /// The pass that has just made the original.
    pub pass: &'static PassInfo,
    pub trace: &'a Trace,
    pub target: Target,
    pub wave_size: u8,
}

impl Reader<'_> {
    pub fn read_into(&self, ir: &mut dyn Ir) -> Outcome {
        let ir: &mut dyn Any = ir;
        let outcome = if let Some(shader) = ir.downcast_mut() {
            self.nir(shader).map_err(|error| vec![error])
        } else if let Some(program) = ir.downcast_mut() {
            self.aco(program)
        } else if let Some(code) = ir.downcast_mut() {
            self.gcn_code(code)
        } else if let Some(code) = ir.downcast_mut() {
            self.r600_code(code)
        } else {
            Err(vec![Diagnostic::error(format!("what {} makes cannot be edited", self.pass.name))])
        };
        outcome.map_err(|errors| errors.into_iter().map(|error| error.at(self.header)).collect())
    }

    fn nir(&self, shader: &mut Shader) -> Result<(), Diagnostic> {
        let stage = shader.stage();
        let edited =
            match <[Shader; 1]>::try_from(nir::parse(self.text, self.header.file, self.trace)?) {
                Ok([edited]) if edited.stage() == stage => edited,
                _ => {
                    let stage = stage.long_name();
                    return Err(Diagnostic::error(format!(
                        "this copy must hold one {stage} shader"
                    )));
                }
            };
        if self.is_late && !interface::resources(&edited).is_subset(&interface::resources(shader)) {
            let error = Diagnostic::error("this copy declares a resource that the original lacks");
            let layout = nir::pipeline::LAYOUT_PASS.name;
            return Err(error.with_help(format!("to add one, copy the NIR from before {layout}")));
        }
        *shader = edited;
        Ok(())
    }

    fn aco(&self, program: &mut aco::Program) -> Outcome {
        *program = aco_text::read(self.text, self.header.file, program, self.pass)?;
        Ok(())
    }

    fn r600_code(&self, code: &mut r600::Assembly) -> Outcome {
        let file = self.header.file;
        let assembly =
            r600_asm::assemble(self.text, self.target).map_err(|errors| errors_in(file, errors))?;
        let ids =
            assembly.instructions.iter().map(|it| self.trace.at(Some(Span { file, ..it.span })));
        let gprs = assembly.used_gprs() as u32;
        let edited = code.edited(assembly.program, gprs, assembly.stack_entries, ids);
        *code = edited.map_err(|error| vec![error])?;
        Ok(())
    }

    fn gcn_code(&self, code: &mut aco::MachineCode) -> Outcome {
        let assembled = Assembled::new(self.text, self.header.file, self.target, self.wave_size)?;
        let id_at = |address| self.trace.at(assembled.span_at(address));
        *code = code.edited(&assembled.code, assembled.code_bytes, id_at);
        Ok(())
    }
}
