//! Compiles with a text in the place of some pass's result.

use std::any::Any;

use aco::Program;
use core_pipeline::{Executable, Options, Target};
use core_session::{Event, Ir, IrKind, PassInfo, Replacer, Session};
use core_source::{Diagnostic, FileId, Source};

type Pass = &'static PassInfo;

/// The programs that instruction selection makes. None if the chip cannot take the shaders.
pub fn select(sources: &[Source], target: Target, options: &Options) -> Vec<Program> {
    let front = inputs::Front::new(sources, options);
    if front.is_refused() {
        return Vec::new();
    }
    let mut session = Session::new(target, options);
    let lowered = compile::lower(&front, &mut session);
    let selected = lowered.and_then(|it| aco_isel::select(&it.shaders, &it.pipeline, &mut session));
    selected.unwrap_or_default()
}

pub fn text_of(program: &Program) -> String {
    program.listing().to_string()
}

struct Reader<F>(F);

impl<F: FnMut(Pass, &Program) -> Option<String>> Replacer for Reader<F> {
    fn replace(
        &mut self,
        pass: Pass,
        _: u32,
        ir: &mut dyn Ir,
        _: &mut Vec<Diagnostic>,
    ) -> Result<bool, Diagnostic> {
        let Some(program) = (ir as &mut dyn Any).downcast_mut::<Program>() else {
            return Ok(false);
        };
        let Some(text) = self.0(pass, program) else { return Ok(false) };
        let read = shaderscope_aco_text::read(&text, FileId(0), program, pass);
        *program = read.map_err(|mut errors| errors.remove(0))?;
        Ok(true)
    }

    fn check_placed(&self, _: IrKind) -> Result<(), Diagnostic> {
        Ok(())
    }
}

fn run(mut program: Program, session: &mut Session) -> Result<Executable, Diagnostic> {
    session.finish(&aco_isel::PASS, &mut program, true)?;
    aco::compile(program, session)
}

/// `text_after` is asked after each pass for a text to go on with.
pub fn compile_with(
    program: Program,
    options: &Options,
    text_after: impl FnMut(Pass, &Program) -> Option<String> + 'static,
) -> Result<Executable, Diagnostic> {
    let mut session = Session::new(program.target, options);
    session.replace_with(Box::new(Reader(text_after)));
    run(program, &mut session)
}

/// Goes on with `text` after the first run of `after`.
pub fn compile_copy(
    program: Program,
    options: &Options,
    after: Pass,
    text: &str,
) -> Result<Executable, Diagnostic> {
    let mut text = Some(text.to_owned());
    compile_with(program, options, move |pass, _| text.take_if(|_| pass.name == after.name))
}

/// Shows `visit` the result of each pass's first run.
pub fn each_step(program: Program, options: &Options, mut visit: impl FnMut(Pass, &Program)) {
    let mut observer = |event: &Event| {
        if let Some(program) = (event.ir as &dyn Any).downcast_ref().filter(|_| event.run == 1) {
            visit(event.pass, program);
        }
    };
    let mut session = Session::new(program.target, options).observed_by(&mut observer);
    // A program that the chip has no room for still has its first steps.
    let _ = run(program, &mut session);
}
