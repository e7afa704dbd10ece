//! The one list of passes, which the page, the command line and the docs all read.

use core_session::{IrKind, PassInfo, PassRole};
use request::PassDescription;

/// Every pass in pipeline order: NIR's, then the ACO-style back end's, then the R600 back end's.
pub fn passes() -> Vec<PassDescription> {
    let mut passes = vec![describe(&spirv::PASS, IrKind::Nir), describe(&nir::PARSE, IrKind::Nir)];
    passes.extend(nir::pipeline::PASSES.iter().map(|pass| describe(pass, IrKind::Nir)));
    passes.extend(aco_isel::PASSES.iter().map(|pass| describe(pass, IrKind::Aco)));
    passes.extend(aco::PASSES.iter().map(|pass| describe(pass, IrKind::Aco)));
    passes.extend(r600::PASSES.iter().map(|pass| describe(pass, IrKind::Clauses)));
    passes
}

/// Says why [`Options::skip`](core_pipeline::Options::skip) cannot leave this pass out, if it
/// cannot.
pub fn check_optional(name: &str) -> Result<(), String> {
    // Passes of different back ends may share a name.
    let mut named = passes();
    named.retain(|pass| pass.name == name);
    if named.is_empty() {
        return Err(format!("there is no pass `{name}`; `shaderscope passes` lists them"));
    }
    if !named.iter().any(|pass| pass.optional) {
        return Err(format!(
            "the pass `{name}` cannot be skipped: the code would be wrong without it"
        ));
    }
    Ok(())
}

/// `own_ir` is the IR of the part of the compiler that has the pass.
fn describe(pass: &PassInfo, own_ir: IrKind) -> PassDescription {
    // Outside this workspace, file!() gives an absolute path.
    let start = pass.source.rfind("compiler").unwrap_or(0);
    PassDescription {
        kind: if pass.role == Some(PassRole::Assembler) { IrKind::Isa } else { own_ir },
        name: pass.name.into(),
        about: pass.about.into(),
        optional: pass.optional,
        role: pass.role,
        source: pass.source[start..].replace('\\', "/").into(),
    }
}
