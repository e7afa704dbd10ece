//! The small language in which lessons and examples set up the page:
//! `pane=nir; pass=opt_dce; find=phi`.
//!
//! docs/lessons.md lists the commands.

mod edit;

use std::str::FromStr;

use core_pipeline::{Options, Part};
use core_source::Source;
use link::{Column, MAX_PANES, Pane, PaneKind, View, Workspace};

use crate::fences::{fences, files};
use crate::gallery;
use crate::layout::ensure_pane;
use crate::presets::Preset;

/// Text that a script promises is, or is not, in a pane once the compiler has answered.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectation {
    pub pane: PaneKind,
    pub text: String,
    pub present: bool,
}

/// What a script leaves for the page to do.
#[derive(Debug, Default, PartialEq)]
pub struct Outcome {
    /// The pane that its last `pane` command named.
    pub pane: Option<PaneKind>,
    pub expectation: Option<Expectation>,
    /// An example, or the lesson's files, have taken the place of the sources.
    pub has_opened_example: bool,
}

/// Carries out the commands in order. It stops at the first that fails, and names it.
pub fn run(script: &str, workspace: &mut Workspace) -> Result<Outcome, String> {
    let mut interpreter = Interpreter { workspace, outcome: Outcome::default() };
    for command in link::commands(script) {
        let (name, value) = command.split_once('=').unwrap_or((&command, ""));
        interpreter
            .run(name, value)
            .ok_or_else(|| format!("`{command}` cannot be carried out here"))?;
    }
    Ok(interpreter.outcome)
}

struct Interpreter<'a> {
    workspace: &'a mut Workspace,
    outcome: Outcome,
}

fn parse<T: FromStr>(value: &str) -> Option<T> {
    value.parse().ok()
}

fn parse_list<T: FromStr>(value: &str) -> Option<Vec<T>> {
    value.split_whitespace().map(parse).collect()
}

fn parse_mesh(value: &str) -> Option<run_data::MeshInput> {
    use run_data::MeshInput::{Cube, Quad, Sphere};
    match value {
        "quad" => Some(Quad),
        "cube" => Some(Cube),
        "sphere" => Some(Sphere),
        _ => None,
    }
}

fn parse_switch(value: &str) -> Option<bool> {
    match value {
        "on" => Some(true),
        "off" => Some(false),
        _ => None,
    }
}

impl Interpreter<'_> {
    /// The pane that commands act on.
    fn pane(&self) -> PaneKind {
        self.outcome.pane.unwrap_or(PaneKind::Source)
    }

    /// `None` if the command is unknown or cannot be carried out, here and below.
    fn run(&mut self, name: &str, value: &str) -> Option<()> {
        let Workspace { sources, options, view, chips, inputs, lesson, .. } = self.workspace;
        match name {
            "example" => {
                let example = gallery::EXAMPLES.iter().find(|example| example.name() == value)?;
                self.open(example.sources());
            }
            "files" => {
                let sources = files(value, &fences(&lesson.as_ref()?.markdown)).ok()?;
                self.open(sources);
            }
            "edit" => edit::replace(value, sources, &mut lesson.get_or_insert_default().edits)?,
            "define" => edit::define(value, sources)?,
            "layout" => match value.parse::<Preset>() {
                Ok(preset) => view.columns = preset.columns(),
                Err(_) => self.arrange(value)?,
            },
            "chip" => chips.choose(parse(value)?),
            "stage" => {
                view.stage = Some(parse(value)?);
                view.extra = None;
            }
            "program" => view.extra = Some(Part::try_from(value.to_owned()).ok()?),
            "wave" => options.wave = Some(parse(value)?),
            "ngg" => options.ngg = Some(parse_switch(value)?),
            "epilogs" => options.epilogs = parse_switch(value)?,
            "max_vgprs" | "max_sgprs" | "max_gprs" => {
                options.budget = options.budget.with_typed(parse(name)?, value)?;
            }
            "fault" => options.faults = parse_list(value)?,
            "skip" => options.skip = parse_list(value)?,
            "order" => {
                let placements = value.split(',').filter(|text| !text.trim().is_empty());
                options.order = placements.map(parse).collect::<Option<_>>()?;
            }
            "rule" => options.add_rule(value),
            "rules" => options.rules = value.to_owned(),
            "skip-rules" => options.skip_rules = parse_list(value)?,
            "groups" => inputs.workgroups = parse_list(value)?.try_into().ok()?,
            "meshlets" => inputs.shows_meshlets = parse_switch(value)?,
            "mesh" => inputs.mesh = parse_mesh(value)?,
            "sweep" => view.sweep.axes = value.split_whitespace().map(str::to_owned).collect(),
            "pane" => self.choose_pane(parse(value)?),
            "find" | "absent" => {
                self.outcome.expectation = Some(Expectation {
                    pane: self.pane(),
                    text: value.to_owned(),
                    present: name == "find",
                });
            }
            _ => self.set_up_pane(name, value)?,
        }
        Some(())
    }

    /// Each script describes its pane in full, so that the reader may follow a lesson's links in
    /// any order. A pane that waits to be revealed goes on waiting, since it holds the answer to a
    /// question.
    fn choose_pane(&mut self, kind: PaneKind) {
        self.outcome.pane = Some(kind);
        let pane = ensure_pane(&mut self.workspace.view, kind);
        *pane =
            Pane { key: pane.key, share: pane.share, concealed: pane.concealed, ..Pane::of(kind) };
    }

    fn set_up_pane(&mut self, name: &str, value: &str) -> Option<()> {
        let kind = self.pane();
        let pane = ensure_pane(&mut self.workspace.view, kind);
        match name {
            "pass" => pane.pass = Some(parse(value)?),
            "for" => pane.family = parse::<core_pipeline::Target>(value)?.family(),
            "show" => pane.presentation = parse(value)?,
            "against" => pane.baseline = parse(value)?,
            "block" => pane.block = Some(parse(value)?),
            "linear" => pane.linear = true,
            "scalar" => pane.scalar = true,
            "timeline" => pane.timeline = true,
            "width" => {
                let share = parse(value)?;
                let holds_pane =
                    |column: &&mut Column| column.panes.iter().any(|pane| pane.kind == kind);
                self.workspace.view.columns.iter_mut().find(holds_pane)?.share = share;
            }
            "conceal" => pane.concealed = true,
            "reveal" => pane.concealed = false,
            _ => return None,
        }
        Some(())
    }

    fn open(&mut self, sources: Vec<Source>) {
        self.outcome.has_opened_example = true;
        let view = &mut self.workspace.view;
        *view = View {
            columns: std::mem::take(&mut view.columns),
            embed: view.embed,
            ..View::default()
        };
        self.workspace.sources = sources;
        self.workspace.options = Options::default();
        if let Some(lesson) = &mut self.workspace.lesson {
            lesson.edits.clear();
        }
    }

    /// `layout=source|nir aco` has a bar between columns. Concealed panes stay concealed.
    fn arrange(&mut self, value: &str) -> Option<()> {
        let columns: Vec<Vec<PaneKind>> =
            value.split('|').map(parse_list).collect::<Option<_>>()?;
        let columns: Vec<&[PaneKind]> =
            columns.iter().map(Vec::as_slice).filter(|kinds| !kinds.is_empty()).collect();
        let view = &mut self.workspace.view;
        let mut arranged = View::of(&columns);
        if arranged.panes().count() > MAX_PANES {
            return None;
        }
        for pane in arranged.panes_mut() {
            pane.concealed = view.panes().any(|old| old.kind == pane.kind && old.concealed);
        }
        view.columns = arranged.columns;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_sets_up_the_workspace_and_points_at_text() {
        let mut workspace = Workspace::default();
        let outcome = run(
            "layout=source|isa; chip=cayman; pane=nir; pass=opt_dce:2; find=a = b",
            &mut workspace,
        );
        assert_eq!(
            outcome.unwrap().expectation,
            Some(Expectation { pane: PaneKind::Nir, text: "a = b".into(), present: true })
        );
        assert_eq!(workspace.chips.r600, core_pipeline::Target::Cayman);
        assert_eq!(workspace.view.columns[1].panes[1].pass, "opt_dce:2".parse().ok());
    }

    fn after(text: &str, scripts: &[&str]) -> String {
        let mut workspace =
            Workspace { sources: vec![Source::text("a", text)], ..Workspace::default() };
        for script in scripts {
            run(script, &mut workspace).unwrap();
        }
        workspace.sources[0].content.text().to_owned()
    }

    #[test]
    fn an_edit_is_made_once_however_often_its_link_is_followed() {
        assert_eq!(after("c = x;", &["edit=x into x * 2"; 2]), "c = x * 2;");
        assert_eq!(after("c = sin(x);", &["edit=x into sin(x)"]), "c = sin(x);");
        assert_eq!(after("b + a + a", &["edit=a into b"; 2]), "b + b + a");
        assert_eq!(after("c = x;", &["edit=x into y", "edit=y into x", "edit=x into y"]), "c = y;");
    }

    #[test]
    fn an_edit_can_hold_semicolons() {
        assert_eq!(after("a = 1;", &["edit=a = 1; into a = 2; b = 3; pane=nir"]), "a = 2; b = 3;");
        assert_eq!(after("a = 1;", &["edit=a = 1; into a = 2;"]), "a = 2;");
        assert_eq!(after("loop {}", &["edit=loop into for (;;); wave=32"]), "for (;;) {}");
        assert_eq!(after("f()", &["edit=f() into g();; wave=32;"]), "g();");
    }

    #[test]
    fn a_macro_is_set_whatever_its_value() {
        assert_eq!(
            after("#define NN 1\n#define N 24\n", &["define=N 4"]),
            "#define NN 1\n#define N 4\n"
        );
    }

    #[test]
    fn only_reveal_uncovers_a_pane() {
        let mut workspace = Workspace::default();
        let mut is_concealed_after = |script| {
            run(script, &mut workspace).unwrap();
            workspace.view.panes().any(|pane| pane.concealed)
        };
        let scripts =
            ["pane=isa; conceal", "pane=isa; find=exp", "layout=source|isa", "pane=isa; reveal"];
        assert_eq!(scripts.map(&mut is_concealed_after), [true, true, true, false]);
    }

    #[test]
    fn a_budget_is_set_and_lifted_for_each_file() {
        let mut workspace = Workspace::default();
        run("max_vgprs=12; max_gprs=3; max_sgprs=20; max_sgprs=off", &mut workspace).unwrap();
        let budget = workspace.options.budget;
        assert_eq!((budget.vgprs, budget.sgprs, budget.gprs), (Some(12), None, Some(3)));
        assert!(run("max_vgprs=few", &mut workspace).is_err());
    }

    #[test]
    fn a_script_changes_the_rules_and_the_order_of_the_passes() {
        let mut workspace = Workspace::default();
        let rule = "fmul(a, 4.0) => b = fadd(a, a); fadd(b, b)";
        let script = format!(
            "rule={rule}; skip-rules=float.mul_one late.fuse; \
             order=opt_sink after opt_licm, opt_cse+1 after opt_dce@2"
        );
        run("rules=ineg(a) => a", &mut workspace).unwrap();
        run(&script, &mut workspace).unwrap();
        run(&script, &mut workspace).unwrap();
        assert_eq!(workspace.options.rules, format!("ineg(a) => a\n{rule}\n"));
        assert_eq!(workspace.options.skip_rules, ["float.mul_one", "late.fuse"]);
        assert_eq!(workspace.options.order[1].to_string(), "opt_cse+1 after opt_dce@2");
        run("rules=; skip-rules=; order=", &mut workspace).unwrap();
        assert_eq!(workspace.options, Options::default());
    }

    #[test]
    fn a_bad_command_is_named() {
        assert!(
            run("chip=gfx9000", &mut Workspace::default()).unwrap_err().contains("chip=gfx9000")
        );
    }
}
