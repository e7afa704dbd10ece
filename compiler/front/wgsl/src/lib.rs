//! The front end for WGSL. naga parses it, checks it and writes SPIR-V; this crate makes up for
//! what naga lacks.
//!
//! | When | File | Job |
//! |---|---|---|
//! | On the text | `depth` | Refuses what would overflow naga's stack or take it too long |
//! | | `gaps` | Supplies the parts of WGSL that naga lacks |
//! | On naga's module | `pointers` | Lets a call take a pointer to a part of a variable |
//! | | `entry_points` | Chooses the entry points that make the pipeline |
//! | | `overrides` | Treats `override`s as specialisation constants |
//! | Around its writer | `write` | Asks for the checks that WGSL demands |
//! | | `discard` | Makes `discard` demote, as WGSL says |
//! | | `lines` | Gets line numbers into the SPIR-V cheaply |
//! | Throughout | `errors` | Puts naga's errors in WGSL's words |

mod depth;
mod discard;
mod entry_points;
mod errors;
mod gaps;
mod lines;
mod overrides;
mod pointers;
mod tokens;
mod walk;
mod words;
mod write;

use core_pipeline::{Options, Stage};
use core_source::{Diagnostic, Source, Span, SpirvModule};
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use request::InputInfo;

use entry_points::{PICK_ONE, stage_of};
use errors::Reporter;
use gaps::Completed;

/// Each entry point's overrides cost a copy of the whole module.
const MAX_POINTS_WITH_OVERRIDES: usize = 64;

/// What valid WGSL gives.
#[derive(Default)]
pub struct Output {
    /// One for each entry point that was translated.
    pub modules: Vec<(Stage, SpirvModule)>,
    /// What the user must settle before the file can be compiled: which entry point is meant, or
    /// the value of an override.
    pub open_choice: Option<Diagnostic>,
}

/// Translates a file's entry points. `info` is told what the file declares, even if an error
/// follows, so that the page can offer the choices that would cure it.
pub fn compile(
    source: &Source,
    info: &mut InputInfo,
    options: &Options,
) -> Result<Output, Diagnostic> {
    let text = source.content.text();
    let file = info.file;
    depth::check(text, file)?;
    let reporter = Reporter { source: &Completed::new(text), file };
    let (module, analysis) = parse(&reporter)?;

    info.entry_points = entry_points::declared(&module);
    info.spec_constants = overrides::spec_constants(&module);
    let values = overrides::values(&info.spec_constants, options)?;
    let points = entry_points::choose(&module, source.stage, options)?;

    let mut output = Output::default();
    if let Err(clash) = entry_points::check_pipeline(&points) {
        output.open_choice = Some(clash.at(Span::whole_file(file)));
        // Nothing will be compiled, so what follows could only find errors. It walks the whole
        // module for each entry point, and only overrides can still make one invalid.
        if module.overrides.is_empty() {
            info.stages.extend(points.into_iter().filter_map(stage_of));
            return Ok(output);
        }
    }
    if points.len() > MAX_POINTS_WITH_OVERRIDES {
        let message = format!(
            "overrides are checked for a limit of {MAX_POINTS_WITH_OVERRIDES} entry points at once"
        );
        return Err(Diagnostic::error(message).with_help(PICK_ONE));
    }

    for point in points {
        match process_overrides(&module, &analysis, Some((point.stage, &point.name)), &values) {
            Ok((specialised, analysis)) => {
                let words = write::spirv(text, specialised.into_owned(), &analysis, point)?;
                let mut binary = SpirvModule { words, ..SpirvModule::default() };
                // The source that naga embeds is this very file.
                binary.spans = spirv::reflect(&binary, file)?.spans;
                let stage = spirv::entry_stage(&binary, None)?;
                info.stages.push(stage);
                output.modules.push((stage, binary));
            }
            Err(PipelineConstantError::MissingValue(key)) => {
                output.open_choice.get_or_insert(overrides::missing_value(&module, &key, file));
            }
            Err(error) => return Err(overrides::bad_value(&error, &module, point, &reporter)),
        }
    }
    Ok(output)
}

/// Parses and validates, with our repairs to naga's module in between.
fn parse(reporter: &Reporter) -> Result<(naga::Module, ModuleInfo), Diagnostic> {
    let validate = |module: &naga::Module| {
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
        validator.validate(module).map_err(|error| reporter.invalid(&error, Some(module)))
    };

    let parsed = naga::front::wgsl::parse_str(&reporter.source.text);
    let mut module = parsed.map_err(|error| reporter.unparsed(&error))?;
    gaps::unsign_lane_numbers(&mut module);
    let mut analysis = validate(&module)?;
    // The validator also works out each expression's type, which new expressions need too.
    if pointers::pass_parts_by_copy(&mut module) {
        analysis = validate(&module)?;
    }
    reporter.source.move_added_statements(&mut module);
    gaps::lower_external_textures(&mut module, &analysis, reporter.file)?;
    Ok((module, analysis))
}

/// The types, functions and enumerants that every module has.
pub fn predeclared_names() -> impl Iterator<Item = &'static str> {
    naga::keywords::wgsl::BUILTIN_IDENTIFIERS.iter().copied()
}
