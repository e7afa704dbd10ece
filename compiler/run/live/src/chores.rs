//! The draws that go around the user's: copying a target, making its mipmaps, and making the
//! picture.
//!
//! Their shaders go through the same translator, so each is written once for both APIs.

use core_pipeline::Options;
use core_source::Source;
use run_data::{LIMITS_SLOT, OVERRUN_COLOUR, RunRequest};
use runner::Subject;
use sim::Result;

use crate::LIMITS;
use crate::command::{Bound, Command, Device, Draw, Format, Frame};
use crate::program::Program;

/// The indices of the one triangle that covers a target.
const TRIANGLE: &str = "triangle";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chore {
    Copy { flips: bool },
    Halve,
    Show { flips: bool },
}

/// A texture's name, and one of its levels.
pub type Plane = (String, u32);

/// The programs that the GPU holds.
#[derive(Default)]
pub struct Chores(Vec<(Chore, Program)>);

impl Chore {
    fn compile(self) -> Result<Program> {
        let (text, flips) = match self {
            Self::Copy { flips } => (include_str!("resample.frag"), flips),
            Self::Halve => (include_str!("resample.frag"), false),
            Self::Show { flips } => (include_str!("screen.frag"), flips),
        };
        let [red, green, blue, alpha] = OVERRUN_COLOUR;
        let defines = [
            ("FLIPS", flips.to_string()),
            ("HALVES", (self == Self::Halve).to_string()),
            ("OVERRUN", format!("vec4({red}, {green}, {blue}, {alpha})")),
        ];
        let defines = defines.map(|(name, value)| (name.to_owned(), value)).into();
        let request = RunRequest {
            sources: vec![Source::text("chore.frag", text)],
            options: Options { defines, ..Options::default() },
            ..RunRequest::default()
        };
        Program::new(&format!("{self:?}"), &Subject::new(&request)?)
    }
}

impl Chores {
    /// If the shader has more textures than there are `sources`, those come round again.
    pub fn draw(
        &mut self,
        frame: &mut Frame,
        device: Device,
        chore: Chore,
        sources: &[Plane],
        (target, level): Plane,
    ) -> Result<()> {
        let program = self.program(frame, device, chore)?;
        let mut bindings = vec![(LIMITS_SLOT, Bound::Buffer { name: LIMITS.to_owned() })];
        let textures = program.resources().into_iter().filter(|it| it.binding.is_some());
        for (texture, (name, level)) in textures.zip(sources.iter().cloned().cycle()) {
            bindings.push((texture.slot, Bound::Texture { name, level: Some(level) }));
            bindings.push((texture.sampler_slot, Bound::UNFILTERED));
        }
        frame.commands.push(Command::Draw(Draw {
            program: program.name.clone(),
            target,
            level,
            clears: true,
            depth: None,
            vertices: None,
            indices: TRIANGLE.to_owned(),
            index_count: 3,
            bindings,
        }));
        Ok(())
    }

    fn program(&mut self, frame: &mut Frame, device: Device, chore: Chore) -> Result<&Program> {
        if let Some(index) = self.0.iter().position(|&(known, _)| known == chore) {
            return Ok(&self.0[index].1);
        }
        let program = chore.compile()?;
        let is_picture = matches!(chore, Chore::Show { .. });
        let target = if is_picture { Format::Rgba8Unorm } else { device.float_format() };
        frame.fill_indices(TRIANGLE, &[0, 1, 2]);
        frame.commands.push(program.command(device.api, program.resources(), target, false));
        Ok(&self.0.push_mut((chore, program)).1)
    }
}
