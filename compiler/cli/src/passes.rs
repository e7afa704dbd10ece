//! `shaderscope passes`, and the checks on pass names.

use std::io::Write;

use clap::Args;
use shaderscope::{Family, IrKind, PassDescription, Target};

use crate::failure::Outcome;

#[derive(Args)]
pub struct Passes {
    /// Print the page docs/passes.md
    #[arg(long)]
    markdown: bool,
    /// List the places that --order can name, and what the passes that can move need
    #[arg(long, conflicts_with = "markdown")]
    places: bool,
}

impl Passes {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        if self.markdown {
            return Ok(write!(out, "{}", markdown())?);
        }
        if self.places {
            return print_places(out);
        }
        for PassDescription { kind, name, about, optional, .. } in shaderscope::passes() {
            let optional = if optional { "optional" } else { "" };
            writeln!(out, "{:<8}{name:<32}{optional:<10}{about}", kind.to_string())?;
        }
        Ok(())
    }
}

fn print_places(out: &mut impl Write) -> Outcome {
    for (kind, order) in rulebook::orders() {
        for (place, pass) in order.places().zip(order.passes()) {
            let mut line = format!("{:<8}{:<32}", kind.to_string(), place.to_string());
            if pass.optional && !pass.needs.is_empty() {
                let needs: Vec<_> = pass.needs.iter().map(|need| need.adjective).collect();
                line += &format!("moves where the code is {}", needs.join("; "));
            }
            writeln!(out, "{}", line.trim_end())?;
        }
    }
    Ok(())
}

const INTRODUCTION: &str = "# The passes\n\n\
    In the order of their first run. `shaderscope passes --markdown` writes this page from the \
    compiler's own list.\n\
    `--after PASS` shows a pass's result, and `--skip PASS` leaves out an optional one.\n";

fn markdown() -> String {
    let mut page = INTRODUCTION.to_owned();
    let mut section = "";
    for PassDescription { kind, name, about, optional, source, .. } in shaderscope::passes() {
        let title = match kind {
            IrKind::Spirv | IrKind::Nir => "NIR",
            IrKind::Aco => "GCN and RDNA",
            IrKind::Clauses => "R600",
            // An assembler is listed with its back end.
            IrKind::Isa => section,
        };
        if title != section {
            section = title;
            page += &format!("\n## {title}\n\n| Pass | Optional | What it does |\n|---|---|---|\n");
        }
        let optional = if optional { "yes" } else { "" };
        let about = about.replace('|', "\\|");
        page += &format!("| [`{name}`](../{source}) | {optional} | {about} |\n");
    }
    page
}

/// Each back end has an IR that the other family's chips never use.
pub fn exists_on(kind: IrKind, target: Target) -> bool {
    !matches!((kind, target.family()), (IrKind::Aco, Family::R600) | (IrKind::Clauses, Family::Gcn))
}

/// The IR that a pass leaves on this chip.
pub fn kind_after(name: &str, target: Target) -> Result<IrKind, String> {
    let mut passes = shaderscope::passes().into_iter();
    passes
        .find(|pass| pass.name == name && exists_on(pass.kind, target))
        .map(|pass| pass.kind)
        .ok_or_else(|| format!("there is no pass `{name}`; `shaderscope passes` lists them"))
}
