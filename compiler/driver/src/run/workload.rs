//! What a pipeline is run on: the commands of its `.shader_test`, or else a made-up scene.

use core_pipeline::ScalarKind;
use run_data::{BufferTable, Inputs, Picture, Uniform};
use shader_test::{Command, Scalar, ShaderTest, Value};
use sim::gl::{Compile, Runner};
use sim::scene::Scene;
use sim::{Context, Result};

use super::subject::Subject;
use crate::front::Front;

pub enum Workload<'a> {
    Test(Box<Runner<'a>>),
    Scene(Box<Scene>),
}

/// The inputs' test, if that draws or dispatches anything.
pub fn active_test(front: &Front) -> Option<&ShaderTest> {
    front
        .test
        .as_ref()
        .filter(|test| test.commands.iter().any(|statement| statement.command.runs_shaders()))
}

impl<'a> Workload<'a> {
    pub fn new(subject: &Subject, inputs: &Inputs, mut compile: Compile<'a>) -> Result<Self> {
        subject.check_first_stage()?;
        if let Some(test) = active_test(&subject.front) {
            return Ok(Self::Test(Box::new(Runner::new(with_inputs(test, inputs), compile))));
        }
        let program = compile(&subject.options.state)?;
        Ok(Self::Scene(Box::new(Scene::new(program, subject.is_compute(), inputs.clone())?)))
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

    pub fn buffer_tables(&self) -> Vec<BufferTable> {
        match self {
            Self::Test(runner) => runner.buffer_tables(),
            Self::Scene(scene) => scene.buffer_tables(),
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
        if let Command::Uniform { name, value } = &mut statement.command {
            for (bits, &number) in
                value.bits.iter_mut().zip(inputs.uniforms.get(name).into_iter().flatten())
            {
                *bits = value.scalar.bits_of(number);
            }
        }
    }
    test
}

/// The uniforms that a test sets, each with the first value that it gets.
pub fn test_uniforms(test: &ShaderTest, inputs: &Inputs) -> Vec<Uniform> {
    let mut seen = std::collections::BTreeSet::new();
    let uniform = |name: String, Value { scalar, columns, rows, bits }: Value| {
        let kind = match scalar {
            Scalar::Float | Scalar::Double => ScalarKind::Float,
            Scalar::Int | Scalar::Int64 => ScalarKind::Int,
            Scalar::Uint | Scalar::Uint64 => ScalarKind::Uint,
        };
        let values = bits.into_iter().map(|bits| scalar.number_of(bits)).collect();
        let bit_size =
            if matches!(scalar, Scalar::Double | Scalar::Int64 | Scalar::Uint64) { 64 } else { 32 };
        Uniform {
            name,
            element: 0,
            is_clock: false,
            kind,
            bit_size,
            columns: columns as u8,
            rows: rows as u8,
            values,
        }
    };
    let first_values = with_inputs(test, inputs).commands.into_iter().filter_map(|statement| {
        match statement.command {
            Command::Uniform { name, value } if seen.insert(name.clone()) => {
                Some(uniform(name, value))
            }
            _ => None,
        }
    });
    first_values.collect()
}
