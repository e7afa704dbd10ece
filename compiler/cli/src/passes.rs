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
}

impl Passes {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        if self.markdown {
            return Ok(write!(out, "{}", markdown())?);
        }
        for pass in shaderscope::passes() {
            let optional = if pass.optional { "optional" } else { "" };
            writeln!(
                out,
                "{:<8}{:<32}{optional:<10}{}",
                pass.kind.to_string(),
                pass.name,
                pass.about
            )?;
        }
        Ok(())
    }
}

fn markdown() -> String {
    let mut page = String::from(
        "# The passes\n\nIn the order of their first run. `shaderscope passes --markdown` writes this page from the \
         compiler's own list.\n`--after PASS` shows a pass's result, and `--skip PASS` leaves out an optional one.\n",
    );
    let mut section = None;
    for PassDescription { kind, name, about, optional, source } in shaderscope::passes() {
        if kind != IrKind::Isa && section.replace(kind) != Some(kind) {
            let title = match kind {
                IrKind::Aco => "GCN and RDNA",
                IrKind::Clauses => "R600",
                _ => "NIR",
            };
            page += &format!("\n## {title}\n\n| Pass | Optional | What it does |\n|---|---|---|\n");
        }
        let (optional, about) = (if optional { "yes" } else { "" }, about.replace('|', "\\|"));
        page += &format!("| [`{name}`](../{source}) | {optional} | {about} |\n");
    }
    page
}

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
