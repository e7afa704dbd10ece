//! The one list of passes, which the page, the command line and the docs all read.

use core_session::{IrKind, PassInfo};
use request::PassDescription;

/// Every pass in pipeline order: NIR's, then the ACO-style back end's, then the R600 back end's.
pub fn passes() -> Vec<PassDescription> {
    let nir = [&spirv::PASS, &nir::PARSE].into_iter().chain(nir::pipeline::PASSES.iter().copied());
    let mut passes: Vec<_> = nir.map(|pass| describe(pass, IrKind::Nir)).collect();
    passes.extend(aco_isel::PASSES.iter().map(|pass| describe(pass, IrKind::Aco)));
    for (back_end, kind) in [(aco::PASSES, IrKind::Aco), (r600::PASSES, IrKind::Clauses)] {
        let kind_of = |index| if index + 1 == back_end.len() { IrKind::Isa } else { kind };
        passes.extend(
            back_end.iter().enumerate().map(|(index, pass)| describe(pass, kind_of(index))),
        );
    }
    passes
}

/// Says why [`Options::skip`](core_pipeline::Options::skip) cannot leave this pass out, if it cannot.
#[doc(hidden)]
pub fn check_optional(name: &str) -> Result<(), String> {
    let named: Vec<_> = passes().into_iter().filter(|pass| pass.name == name).collect();
    match named.iter().any(|pass| pass.optional) {
        true => Ok(()),
        false if named.is_empty() => {
            Err(format!("there is no pass `{name}`; `shaderscope passes` lists them"))
        }
        false => {
            Err(format!("the pass `{name}` cannot be skipped: the code would be wrong without it"))
        }
    }
}

/// The pass after which a back end's own IR is final.
pub(crate) fn last_pass(kind: IrKind) -> Option<&'static str> {
    let back_end = match kind {
        IrKind::Aco => aco::PASSES,
        IrKind::Clauses => r600::PASSES,
        _ => return None,
    };
    back_end.iter().rev().nth(1).map(|pass| pass.name)
}

fn describe(pass: &PassInfo, kind: IrKind) -> PassDescription {
    // Outside this workspace, file!() gives an absolute path.
    let source = pass.source.rfind("compiler").map_or(pass.source, |start| &pass.source[start..]);
    let source = source.replace('\\', "/").into();
    PassDescription {
        kind,
        name: pass.name.into(),
        about: pass.about.into(),
        optional: pass.optional,
        source,
    }
}
