//! The small language in which lessons and examples set up the page: `pane=nir; pass=opt_dce; find=phi`.
//!
//! docs/lessons.md lists the commands.

use std::str::FromStr;

use base::request::Content;
use base::{Options, Part};
use link::{Column, Pane, PaneKind, View, Workspace};

use crate::gallery;

/// Text that a script promises is, or is not, in a pane once the compiler has answered.
#[derive(Clone, Debug, PartialEq)]
pub struct Pointer {
    pub pane: PaneKind,
    pub text: String,
    pub present: bool,
}

pub fn run(script: &str, workspace: &mut Workspace) -> Result<Option<Pointer>, String> {
    let mut interpreter = Interpreter { workspace, pane: PaneKind::Source, pointer: None };
    for command in script.split(';').map(str::trim).filter(|command| !command.is_empty()) {
        let (name, value) = command.split_once('=').unwrap_or((command, ""));
        interpreter.run(name, value).ok_or_else(|| format!("`{command}` cannot be carried out here"))?;
    }
    Ok(interpreter.pointer)
}

/// Opens a pane of this kind unless there is one, and returns it.
pub fn ensure_pane(view: &mut View, kind: PaneKind) -> &mut Pane {
    if !view.panes().any(|pane| pane.kind == kind) {
        add_pane(view, kind);
    }
    view.panes_mut().find(|pane| pane.kind == kind).expect("the pane was just added")
}

/// Puts the pane where there is most room: into the column with the fewest, or into a new one.
pub fn add_pane(view: &mut View, kind: PaneKind) {
    const FULL_COLUMN: usize = 2;
    const MOST_COLUMNS: usize = 4;
    view.panes_mut().for_each(|pane| pane.maximised = false);
    let may_grow = view.columns.len() < MOST_COLUMNS;
    let needs_height = matches!(kind, PaneKind::Log | PaneKind::Debugger);
    let holds_lesson = |column: &&mut Column| column.panes.iter().any(|pane| pane.kind == PaneKind::Lesson);
    let emptiest =
        view.columns.iter_mut().filter(|column| !holds_lesson(column)).rev().min_by_key(|column| column.panes.len());
    match emptiest {
        _ if kind == PaneKind::Lesson => view.columns.insert(0, Column::of(vec![Pane::of(kind)])),
        Some(column) if !may_grow || (column.panes.len() < FULL_COLUMN && !needs_height) => {
            column.panes.push(Pane::of(kind));
        }
        _ => view.columns.push(Column::of(vec![Pane::of(kind)])),
    }
}

struct Interpreter<'a> {
    workspace: &'a mut Workspace,
    /// The pane that later commands act on.
    pane: PaneKind,
    pointer: Option<Pointer>,
}

fn parse<T: FromStr>(value: &str) -> Option<T> {
    value.parse().ok()
}

fn parse_list<T: FromStr>(value: &str) -> Option<Vec<T>> {
    value.split_whitespace().map(parse).collect()
}

fn parse_switch(value: &str) -> Option<bool> {
    [("on", true), ("off", false)].into_iter().find(|&(word, _)| word == value).map(|(_, on)| on)
}

impl Interpreter<'_> {
    fn run(&mut self, name: &str, value: &str) -> Option<()> {
        let Workspace { options, view, chips, .. } = self.workspace;
        match name {
            "example" => self.open_example(value)?,
            "edit" => self.edit(value)?,
            "layout" => self.arrange(value)?,
            "chip" => chips.choose(parse(value)?),
            "stage" => (view.stage, view.extra) = (Some(parse(value)?), None),
            "program" => view.extra = Some(Part::try_from(value.to_owned()).ok()?),
            "wave" => options.wave = Some(parse(value)?),
            "ngg" => options.ngg = Some(parse_switch(value)?),
            "epilogs" => options.epilogs = parse_switch(value)?,
            "fault" => options.faults = parse_list(value)?,
            "skip" => options.skip = parse_list(value)?,
            "pane" => self.choose_pane(parse(value)?),
            "find" | "absent" => {
                self.pointer = Some(Pointer { pane: self.pane, text: value.to_owned(), present: name == "find" });
            }
            _ => self.set_up_pane(name, value)?,
        }
        Some(())
    }

    /// Each script describes its pane in full, so that the reader may follow a lesson's links in any order.
    fn choose_pane(&mut self, kind: PaneKind) {
        self.pane = kind;
        let pane = ensure_pane(&mut self.workspace.view, kind);
        *pane = Pane { share: pane.share, ..Pane::of(kind) };
    }

    fn set_up_pane(&mut self, name: &str, value: &str) -> Option<()> {
        let pane = ensure_pane(&mut self.workspace.view, self.pane);
        match name {
            "pass" => pane.pass = Some(parse(value)?),
            "for" => pane.family = parse::<base::Target>(value)?.family(),
            "show" => pane.presentation = parse(value)?,
            "against" => pane.baseline = parse(value)?,
            "timeline" => pane.timeline = true,
            "width" => {
                let share = parse(value)?;
                let holds_pane = |column: &&mut Column| column.panes.iter().any(|pane| pane.kind == self.pane);
                self.workspace.view.columns.iter_mut().find(holds_pane)?.share = share;
            }
            "conceal" => pane.concealed = true,
            _ => return None,
        }
        Some(())
    }

    fn open_example(&mut self, name: &str) -> Option<()> {
        let example = gallery::EXAMPLES.iter().find(|example| example.name() == name)?;
        let view = &mut self.workspace.view;
        *view = View { columns: std::mem::take(&mut view.columns), embed: view.embed, ..View::default() };
        self.workspace.sources = example.sources();
        self.workspace.options = Options::default();
        Some(())
    }

    fn edit(&mut self, value: &str) -> Option<()> {
        let (old, new) = value.split_once(" into ")?;
        let mut texts = self.workspace.sources.iter_mut().filter_map(|source| match &mut source.content {
            Content::Text(text) => Some(text),
            Content::Binary(_) => None,
        });
        // The edit may have been made already.
        let text = texts.find(|text| text.contains(old) || text.contains(new))?;
        *text = text.replacen(old, new, 1);
        Some(())
    }

    fn arrange(&mut self, value: &str) -> Option<()> {
        let columns: Vec<Vec<PaneKind>> = value.split('|').map(parse_list).collect::<Option<_>>()?;
        let columns: Vec<&[PaneKind]> = columns.iter().map(Vec::as_slice).filter(|kinds| !kinds.is_empty()).collect();
        self.workspace.view.columns = View::of(&columns).columns;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_sets_up_the_workspace_and_points_at_text() {
        let mut workspace = Workspace::default();
        let pointer = run("layout=source|isa; chip=cayman; pane=nir; pass=opt_dce:2; find=a = b", &mut workspace);
        assert_eq!(pointer, Ok(Some(Pointer { pane: PaneKind::Nir, text: "a = b".into(), present: true })));
        assert_eq!(workspace.chips.r600, base::Target::Cayman);
        assert_eq!(workspace.view.columns[1].panes[1].pass, "opt_dce:2".parse().ok());
    }

    #[test]
    fn a_bad_command_is_named() {
        assert!(run("chip=gfx9000", &mut Workspace::default()).unwrap_err().contains("chip=gfx9000"));
    }
}
