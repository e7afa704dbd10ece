//! Writes a vertex and a fragment shader in WGSL, for WebGPU, or in GLSL ES, for WebGL 2.
//!
//! It starts from the SPIR-V that the compiler starts from, and shares none of the compiler's
//! passes. So a GPU that runs the result is an outside judge of those.
//!
//! naga writes both languages, but it reads only the part of SPIR-V that is like WGSL. Most of this
//! crate rewrites a module until it lies within that part.
//!
//! | When | File | Job |
//! |---|---|---|
//! | On the SPIR-V | `support` | Refuses what neither API has |
//! | | `constants` | Gives specialisation constants their values |
//! | | `buffers` | Makes every buffer an array of words, whatever its layout |
//! | | `textures` | Gives each texture and each sampler a variable of its own |
//! | | `instructions`, `lookups` | Spell out what naga or one of the languages lacks |
//! | | `interface`, `entry_point` | Put a new entry point around the old one |
//! | | `prune` | Drops what is no longer used |
//! | On naga's module | `guard` | Makes every loop end |
//! | | `write` | Writes the text, and lists what it must be given |

mod buffers;
mod constants;
mod editor;
mod entry_point;
mod guard;
mod instructions;
mod interface;
mod lookups;
mod prune;
mod resources;
mod spacing;
mod support;
mod textures;
mod write;

use rspirv::spirv::ExecutionModel;
use run_data::{StageCode, TranslationJob};
use serde::Serialize;

use editor::Editor;
use interface::Interface;
pub use write::{Shader, Use};

/// An error is a few words on what stands in the way, such as `it writes to a buffer`.
type Result<T> = std::result::Result<T, String>;

#[derive(Debug, Serialize)]
pub struct Translation {
    pub vertex: Shader,
    pub fragment: Shader,
}

pub fn translate(job: &TranslationJob) -> Result<Translation> {
    let (mut vertex, vertex_interface) = simplified(job, &job.vertex, ExecutionModel::Vertex)?;
    let (mut fragment, fragment_interface) =
        simplified(job, &job.fragment, ExecutionModel::Fragment)?;

    let varyings = fragment_interface.varyings();
    entry_point::wrap_vertex(&mut vertex, &vertex_interface, &varyings, job)?;
    entry_point::wrap_fragment(&mut fragment, &fragment_interface, &varyings, job)?;
    Ok(Translation {
        vertex: write::shader(prune::finish(vertex), job.api)?,
        fragment: write::shader(prune::finish(fragment), job.api)?,
    })
}

/// Does all that one stage needs without regard to the other.
fn simplified(
    job: &TranslationJob,
    code: &StageCode,
    model: ExecutionModel,
) -> Result<(Editor, Interface)> {
    let module = rspirv::dr::load_words(&code.spirv).map_err(|error| error.to_string())?;
    support::check(&module)?;
    let mut editor = Editor::new(module);
    let entry_point = prune::choose_entry_point(&mut editor, model, &code.entry_point)?;
    constants::freeze(&mut editor, &code.spec_constants)?;
    let interface = Interface::make_private(&mut editor, entry_point);
    buffers::read_as_words(&mut editor, job)?;
    textures::separate(&mut editor, job)?;
    instructions::spell_out(&mut editor)?;
    lookups::spell_out(&mut editor)?;
    Ok((editor, interface))
}
