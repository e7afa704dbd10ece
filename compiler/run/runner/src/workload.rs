//! What a pipeline is run on: the commands of its `.shader_test`, or else a scene.

use std::collections::BTreeSet;
use std::rc::Rc;

use core_pipeline::{Pipeline, ScalarKind};
use inputs::Front;
use profile::{Profiler, Thoroughness};
use run_data::{BufferTable, Inputs, Picture, Uniform};
use shader_test::{Command, Scalar, ShaderTest, Value};
use sim::gl::{Compile, Runner};
use sim::scene::Scene;
use sim::{Context, FirstRows, Plane, Result, Selection, Texture};

use crate::profiled;
use crate::subject::{Subject, check_first_stage};

pub enum Workload<'a> {
    Test(Box<Runner<'a>>),
    Scene(Box<Scene>),
}

/// The inputs' test, if that draws or dispatches anything.
pub fn active_test(front: &Front) -> Option<&ShaderTest> {
    let test = front.test.as_ref()?;
    test.commands.iter().any(|statement| statement.command.runs_shaders()).then_some(test)
}

impl Workload<'static> {
    /// Runs the subject's own code, and keeps the subject alive to compile it.
    pub(crate) fn shared(subject: &Rc<Subject>, inputs: &Inputs) -> Result<Self> {
        let kept = Rc::clone(subject);
        Self::new(subject, inputs, Box::new(move |state| kept.program(state)))
    }

    /// Runs the subject's machine code under the profiler that comes with it.
    pub fn profiled(
        subject: &Rc<Subject>,
        inputs: &Inputs,
        thoroughness: Thoroughness,
    ) -> Result<(Self, Profiler)> {
        let profiler = Profiler::new(subject.target, &subject.front.files, thoroughness);
        let kept = Rc::clone(subject);
        let attached = profiler.clone();
        let compile = move |state: &_| profiled::program(&kept, state, &attached);
        let mut workload = Self::new(subject, inputs, Box::new(compile))?;
        workload.context().is_lenient = true;
        Ok((workload, profiler))
    }

    /// The subject's earlier scene, on other inputs.
    pub(crate) fn restarted(scene: Scene, subject: &Subject, inputs: &Inputs) -> Result<Self> {
        Self::of_scene(subject, inputs, |inputs, toy_buffers| scene.restarted(inputs, toy_buffers))
    }
}

impl<'a> Workload<'a> {
    /// `compile` gives the program to run in each state.
    pub fn new(subject: &Subject, inputs: &Inputs, mut compile: Compile<'a>) -> Result<Self> {
        check_first_stage(&subject.front)?;
        if let Some(test) = active_test(&subject.front) {
            let runner = Runner::new(with_inputs(test, inputs), compile);
            return Ok(Self::Test(Box::new(runner)));
        }
        let program = compile(&subject.options.state)?;
        Self::of_scene(subject, inputs, |inputs, toy_buffers| match toy_buffers {
            [] => Scene::new(program, subject.is_compute(), inputs),
            _ => Scene::of_tab(program, inputs, toy_buffers),
        })
    }

    /// A project's earlier passes are drawn first. The subject keeps what they drew, so that many
    /// runs of one tab draw them once.
    fn of_scene(
        subject: &Subject,
        inputs: &Inputs,
        start: impl FnOnce(Inputs, &[Option<Texture>]) -> Result<Scene>,
    ) -> Result<Self> {
        let Some(feedback) = &subject.feedback else {
            return Ok(Self::Scene(Box::new(start(inputs.clone(), &[])?)));
        };
        let mut feedback = feedback.borrow_mut();
        feedback.aim_at(inputs)?;
        while feedback.step()?.is_some() {}
        let inputs = inputs.for_tab(&feedback.shown.to_string(), &feedback.buffers);
        let mut scene = start(inputs, feedback.textures())?;
        feedback.prepare(feedback.shown, &mut scene);
        Ok(Self::Scene(Box::new(scene)))
    }

    /// Shades only these quads.
    pub fn select(&mut self, selection: Selection) {
        match self {
            Self::Test(runner) => runner.select(selection),
            Self::Scene(scene) => scene.select(selection),
        }
    }

    /// Does a little of the work, and tells whether there was any left.
    pub fn step(&mut self) -> Result<bool> {
        match self {
            Self::Test(runner) => runner.step(),
            Self::Scene(scene) => scene.step(),
        }
    }

    pub fn finish(&mut self) -> Result<()> {
        while self.step()? {}
        Ok(())
    }

    /// A scene has no commands.
    pub fn next_command(&self) -> Option<Command> {
        let Self::Test(runner) = self else { return None };
        runner.next_statement().map(|statement| statement.command.clone())
    }

    pub fn context(&mut self) -> &mut Context {
        match self {
            Self::Test(runner) => &mut runner.context,
            Self::Scene(scene) => &mut scene.context,
        }
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f32 {
        match self {
            Self::Test(runner) => runner.progress(),
            Self::Scene(scene) => scene.progress(),
        }
    }

    /// What the framebuffers, images and buffers hold now.
    pub fn planes(&mut self) -> Vec<Plane> {
        match self {
            Self::Test(runner) => runner.planes(),
            Self::Scene(scene) => scene.planes(),
        }
    }

    pub fn buffer_tables(&self, first_rows: &FirstRows) -> Vec<BufferTable> {
        match self {
            Self::Test(runner) => runner.buffer_tables(first_rows),
            Self::Scene(scene) => scene.buffer_tables(first_rows),
        }
    }

    /// That of a test's last draw or dispatch.
    pub fn pipeline(&self) -> Option<&Pipeline> {
        match self {
            Self::Test(runner) => runner.last_pipeline(),
            Self::Scene(scene) => Some(scene.pipeline()),
        }
    }

    pub fn picture(&self) -> Option<Picture> {
        match self {
            Self::Test(runner) => {
                Some(runner.framebuffer().picture(&runner.context.resources, true, |pixel| pixel))
            }
            Self::Scene(scene) => scene.picture(),
        }
    }
}

/// The test with the user's values in its `uniform` commands.
fn with_inputs(test: &ShaderTest, inputs: &Inputs) -> ShaderTest {
    let mut test = test.clone();
    for statement in &mut test.commands {
        if let Command::Uniform { name, value } = &mut statement.command
            && let Some(edited) = inputs.uniforms.get(name)
        {
            for (bits, &number) in value.bits.iter_mut().zip(edited) {
                *bits = value.scalar.bits_of(number);
            }
        }
    }
    test
}

/// The uniforms that a test sets, each with the first value that it gets.
pub fn test_uniforms(test: &ShaderTest, inputs: &Inputs) -> Vec<Uniform> {
    let mut uniforms = Vec::new();
    let mut seen = BTreeSet::new();
    for statement in with_inputs(test, inputs).commands {
        if let Command::Uniform { name, value } = statement.command
            && seen.insert(name.clone())
        {
            uniforms.push(uniform(name, value));
        }
    }
    uniforms
}

fn uniform(name: String, value: Value) -> Uniform {
    let (kind, bit_size) = match value.scalar {
        Scalar::Float => (ScalarKind::Float, 32),
        Scalar::Double => (ScalarKind::Float, 64),
        Scalar::Int => (ScalarKind::Int, 32),
        Scalar::Int64 => (ScalarKind::Int, 64),
        Scalar::Uint => (ScalarKind::Uint, 32),
        Scalar::Uint64 => (ScalarKind::Uint, 64),
    };
    Uniform {
        name,
        element: 0,
        is_clock: false,
        kind,
        bit_size,
        columns: value.columns as u8,
        rows: value.rows as u8,
        values: value.bits.iter().map(|&bits| value.scalar.number_of(bits)).collect(),
    }
}
