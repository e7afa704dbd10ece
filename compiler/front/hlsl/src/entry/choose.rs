//! Finds the functions that are entry points, and chooses those that make the pipeline.
//!
//! Nothing in HLSL need mark an entry point, but its attributes and semantics give it away.

use core_pipeline::Stage;
use core_source::{Diagnostic, Span};
use itertools::Itertools;

use super::varying::split_semantic;
use crate::check::{Checker, Overload, OverloadId};
use crate::syntax::ast::{Modifiers, Name, find_attribute};
use crate::types::Ty;
use crate::{Unit, unsupported};

/// How many entry points a message names.
const MAX_NAMED: usize = 12;
const PICK_ONE: &str =
    "pick one, on the command line with --entry or -E; name two as in `-E VSMain,PSMain`";

/// What `[shader("...")]` may say.
const STAGE_NAMES: [(&str, Stage); 10] = [
    ("amplification", Stage::Task),
    ("task", Stage::Task),
    ("mesh", Stage::Mesh),
    ("vertex", Stage::Vertex),
    ("hull", Stage::TessControl),
    ("domain", Stage::TessEval),
    ("geometry", Stage::Geometry),
    ("pixel", Stage::Fragment),
    ("fragment", Stage::Fragment),
    ("compute", Stage::Compute),
];
/// The first that a function has tells its stage.
const STAGE_ATTRIBUTES: [(&str, Stage); 5] = [
    ("numthreads", Stage::Compute),
    ("maxvertexcount", Stage::Geometry),
    ("patchconstantfunc", Stage::TessControl),
    ("domain", Stage::TessEval),
    ("earlydepthstencil", Stage::Fragment),
];

#[derive(Default)]
pub struct Choice {
    pub all: Vec<(String, Stage)>,
    pub chosen: Vec<(String, Stage)>,
    /// Why none is chosen.
    pub open: Option<Diagnostic>,
}

/// How surely a function is of a stage.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    /// `[shader("...")]`
    Declared(Stage),
    Shown(Stage),
    /// It has semantics, but they would fit another stage too.
    Likely(Stage),
    Unsupported(&'static str),
    None,
}

struct Candidate {
    name: Name,
    evidence: Evidence,
}

impl Candidate {
    fn stage(&self, unit: Unit) -> Option<Stage> {
        match self.evidence {
            // Its call of `DispatchMesh` may be anywhere.
            Evidence::Shown(Stage::Compute)
                if unit.stage.or(unit.named_stage) == Some(Stage::Task) =>
            {
                Some(Stage::Task)
            }
            Evidence::Declared(stage) | Evidence::Shown(stage) => Some(stage),
            Evidence::Likely(stage) => unit.stage.or(unit.named_stage).or(Some(stage)),
            Evidence::None => unit.stage.or(unit.named_stage),
            Evidence::Unsupported(_) => None,
        }
    }
}

fn may_be_entry_point(overload: &Overload) -> bool {
    overload.owner.is_none() && !overload.is_template && overload.written.body.is_some()
}

/// Whether it has a number or a vector as a parameter that no stage could supply.
fn lacks_semantic(overload: &Overload) -> bool {
    overload.parameters.iter().any(|parameter| {
        parameter.ty.numeric().is_some()
            && !parameter.modifiers.contains(Modifiers::UNIFORM)
            && parameter.written.attributes.is_empty()
            && parameter.written.declarators[0].annotations.semantic.is_none()
    })
}

/// Keeps those that are `wanted`, unless that would leave none.
fn prefer(candidates: &mut Vec<&Candidate>, wanted: impl Fn(&Candidate) -> bool) {
    if candidates.iter().any(|candidate| wanted(candidate)) {
        candidates.retain(|candidate| wanted(candidate));
    }
}

impl Checker<'_> {
    pub(super) fn function_named(&self, name: &str) -> Option<OverloadId> {
        let fits =
            |overload: &Overload| may_be_entry_point(overload) && &*overload.name().text == name;
        let named = self.overloads().iter().filter(|(_, overload)| fits(overload));
        named
            .max_by_key(|(_, overload)| self.evidence(overload) != Evidence::None)
            .map(|(id, _)| id)
    }

    /// The semantics in a parameter or a result, in upper case and without their numbers.
    fn semantics(&self, ty: &Ty, own: Option<&Name>, found: &mut Vec<String>) {
        found.extend(own.map(|name| split_semantic(&name.text).0));
        if let (Ty::Struct(id), None) = (ty.without_arrays(), own) {
            for field in self.fields_of(*id).iter() {
                let own = field
                    .written
                    .as_ref()
                    .and_then(|(it, index)| it.declarators[*index].annotations.semantic.as_ref());
                self.semantics(&field.ty, own, found);
            }
        }
    }

    /// Whether a function with `[numthreads]` calls `DispatchMesh`: in its own body, or else in a
    /// helper, if no other such function could be the one that does.
    fn dispatches_mesh(&self, overload: &Overload) -> bool {
        let calls = &self.tree.mesh_dispatches;
        let Some(body) = overload.written.body.as_ref().filter(|_| !calls.is_empty()) else {
            return false;
        };
        let own = overload.name().span.to(body.end);
        let is_compute = |other: &&Overload| {
            let has = |name| find_attribute(&other.written.attributes, name).is_some();
            has("numthreads") && !has("outputtopology")
        };
        calls.iter().any(|call| call.file == own.file && own.range().contains(&call.range().start))
            || (self.overloads().values().filter(is_compute).count() == 1
                && calls.iter().any(|call| call.file == own.file))
    }

    fn evidence(&self, overload: &Overload) -> Evidence {
        let attributes = &overload.written.attributes;
        let has = |name| find_attribute(attributes, name).is_some();
        if let Some(name) = find_attribute(attributes, "shader").and_then(|it| it.text()) {
            return match (STAGE_NAMES.iter().find(|(known, _)| *known == name), name) {
                (Some(&(_, stage)), _) => Evidence::Declared(stage),
                (_, "node") => Evidence::Unsupported("work graphs"),
                _ => Evidence::Unsupported("ray-tracing pipelines"),
            };
        }
        if has("numthreads") && has("outputtopology") {
            return Evidence::Shown(Stage::Mesh);
        }
        if has("numthreads") && self.dispatches_mesh(overload) {
            return Evidence::Shown(Stage::Task);
        }
        if let Some(&(_, stage)) = STAGE_ATTRIBUTES.iter().find(|(name, _)| has(name)) {
            return Evidence::Shown(stage);
        }
        let mut inputs = Vec::new();
        let mut outputs = Vec::new();
        self.semantics(&overload.result, overload.written.semantic.as_ref(), &mut outputs);
        for parameter in overload.parameters.iter() {
            let found = if parameter.mode.writes() { &mut outputs } else { &mut inputs };
            self.semantics(
                &parameter.ty,
                parameter.written.declarators[0].annotations.semantic.as_ref(),
                found,
            );
        }
        let any = |found: &[String], starts: &[&str]| {
            found.iter().any(|it| starts.iter().any(|start| it.starts_with(start)))
        };
        let is_legacy = self.settings.is_legacy;
        if any(&outputs, &["SV_TESSFACTOR"]) {
            Evidence::None
        } else if any(&outputs, &["SV_TARGET", "SV_DEPTH", "SV_COVERAGE"]) {
            Evidence::Shown(Stage::Fragment)
        } else if any(&outputs, &["SV_POSITION"])
            || any(&inputs, &["SV_VERTEXID"])
            || (is_legacy && any(&outputs, &["POSITION"]))
        {
            Evidence::Shown(Stage::Vertex)
        } else if !outputs.is_empty() && outputs.iter().all(|it| it == "COLOR" || it == "DEPTH") {
            Evidence::Likely(Stage::Fragment)
        } else if !outputs.is_empty() {
            Evidence::Likely(Stage::Vertex)
        } else if !inputs.is_empty() && overload.result == Ty::Void {
            Evidence::Likely(Stage::Fragment)
        } else {
            Evidence::None
        }
    }

    /// `asked` has the names that the user gave, between commas.
    pub fn choose_entry_points(&mut self, unit: Unit, asked: Option<&str>) -> Choice {
        let is_asked = |name: &Name| {
            asked.is_some_and(|asked| asked.split(',').any(|it| it.trim() == &*name.text))
        };
        let mut candidates = Vec::new();
        for overload in self.overloads().values().filter(|overload| may_be_entry_point(overload)) {
            let name = overload.name().clone();
            let evidence = self.evidence(overload);
            // A helper may well pass the same structures around as an entry point does.
            let is_helper = evidence == Evidence::None
                || (name.span.file != unit.file && !self.is_slang() && lacks_semantic(overload))
                || (self.tree.called_names.contains(&name.text)
                    && !matches!(evidence, Evidence::Declared(_)));
            if !is_helper || is_asked(&name) || &*name.text == "main" {
                candidates.push(Candidate { name, evidence });
            }
        }
        let describe = |it: &Candidate| Some((it.name.text.to_string(), it.stage(unit)?));
        let mut choice = Choice {
            all: candidates.iter().filter_map(describe).unique().collect(),
            ..Choice::default()
        };

        let mut left: Vec<&Candidate> = candidates.iter().collect();
        // A name that this file lacks may be meant for another input.
        prefer(&mut left, |it| is_asked(&it.name));
        if !left.iter().any(|it| is_asked(&it.name)) {
            prefer(&mut left, |it| it.stage(unit).is_some());
            prefer(&mut left, |it| unit.stage.is_some() && it.stage(unit) == unit.stage);
            prefer(&mut left, |it| matches!(it.evidence, Evidence::Declared(_)));
            let is_declared = left.iter().any(|it| matches!(it.evidence, Evidence::Declared(_)));
            prefer(&mut left, |it| !is_declared && &*it.name.text == "main");
            prefer(&mut left, |it| {
                !is_declared && unit.named_stage.is_some() && it.stage(unit) == unit.named_stage
            });
            prefer(&mut left, |it| it.name.span.file == unit.file);
            // A function that only might be an entry point yields to one that surely is.
            let sure: Vec<_> = left
                .iter()
                .filter(|it| !matches!(it.evidence, Evidence::Likely(_)))
                .map(|it| it.stage(unit))
                .collect();
            left.retain(|it| {
                !matches!(it.evidence, Evidence::Likely(_)) || !sure.contains(&it.stage(unit))
            });
        }
        match self.pipeline_of(&left, unit) {
            Ok(()) => choice.chosen = left.into_iter().filter_map(describe).unique().collect(),
            Err(open) => choice.open = Some(open.at(Span::whole_file(unit.file))),
        }
        choice
    }

    /// A pipeline has one entry point for each stage, and a compute shader is one by itself.
    fn pipeline_of(&self, candidates: &[&Candidate], unit: Unit) -> Result<(), Diagnostic> {
        let mut points = Vec::new();
        for candidate @ Candidate { name, evidence } in candidates {
            match (candidate.stage(unit), evidence, unit.stage) {
                (_, Evidence::Unsupported(feature), _) => {
                    return Err(unsupported(unit.dialect, feature, name.span));
                }
                (None, ..) => {
                    let message = format!(
                        "neither the file's name nor the text says which stage `{}` is",
                        name.text
                    );
                    return Err(Diagnostic::error(message)
                        .at(name.span)
                        .with_help("choose the stage; on the command line, with --stage or -T"));
                }
                (Some(stage), _, Some(wanted)) if stage != wanted => {
                    let message = format!(
                        "a {} shader was expected, but `{}` is a {} shader",
                        wanted.long_name(),
                        name.text,
                        stage.long_name()
                    );
                    return Err(Diagnostic::error(message).at(name.span));
                }
                (Some(stage), ..) => points.push((&name.text, stage)),
            }
        }
        let points: Vec<_> = points.into_iter().unique().collect();
        let stages = || points.iter().map(|(_, stage)| *stage);
        if points.is_empty() {
            let help = "name a function `main`, give it semantics such as `SV_Target`, or pick one with --entry or -E";
            return Err(Diagnostic::error("there is no entry point in this file").with_help(help));
        }
        let before_raster = stages().filter(|stage| stage.is_before_raster());
        let is_of_one_kind = before_raster.map(Stage::is_mesh_shading).all_equal();
        let is_draw =
            stages().all_unique() && is_of_one_kind && !stages().contains(&Stage::Compute);
        if points.len() == 1 || is_draw {
            return Ok(());
        }
        let names = points
            .iter()
            .take(MAX_NAMED)
            .map(|(name, stage)| format!("`{name}` ({})", stage.long_name()))
            .join(", ");
        let more = if points.len() > MAX_NAMED { " and more" } else { "" };
        Err(Diagnostic::error(format!("the entry points {names}{more} do not make one pipeline"))
            .with_help(PICK_ONE))
    }
}
