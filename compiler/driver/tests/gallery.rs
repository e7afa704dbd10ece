//! Snapshots of each form of each example, so that a change to a pass shows its effect in review.
//!
//! `INSTA_UPDATE=always cargo test --test gallery` writes them afresh.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use shaderscope::{DumpRequest, IrKind, Request, Source, Target, explore};

const FORMS: [(&str, Target, IrKind); 6] = [
    ("spirv", Target::Gfx1030, IrKind::Spirv),
    ("nir", Target::Gfx1030, IrKind::Nir),
    ("aco", Target::Gfx1030, IrKind::Aco),
    ("gfx1030", Target::Gfx1030, IrKind::Isa),
    ("clauses", Target::Cypress, IrKind::Clauses),
    ("cypress", Target::Cypress, IrKind::Isa),
];

/// Files with one stem make one pipeline, with the headers that they name.
fn examples() -> BTreeMap<String, Vec<Source>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../assets/examples");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();

    let mut examples: BTreeMap<String, Vec<Source>> = BTreeMap::new();
    let mut headers: Vec<Source> = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap().to_str().unwrap();
        let source = Source::text(name, fs::read_to_string(&path).unwrap());
        match name.split_once('.').unwrap() {
            (_, "glsl") => headers.push(source),
            (_, "wgsl") if !cfg!(feature = "wgsl") => {}
            (_, "hlsl" | "slang") if !cfg!(feature = "hlsl") => {}
            (stem, _) => examples.entry(stem.to_owned()).or_default().push(source),
        }
    }
    for sources in examples.values_mut() {
        for header in &headers {
            if sources.iter().any(|source| source.content.text().contains(&header.name)) {
                sources.push(header.clone());
            }
        }
    }
    examples
}

#[test]
fn every_example_compiles_as_before() {
    for (name, sources) in examples() {
        let targets = vec![Target::Gfx1030, Target::Cypress];
        let dumps = FORMS.map(|(_, target, kind)| DumpRequest::new(target, kind)).to_vec();
        let report = explore(&Request { sources, targets, dumps, ..Request::default() });
        assert!(!report.is_refused(), "{name}: {:?}", report.diagnostics);

        for ((form, ..), dumps) in FORMS.iter().zip(&report.dumps) {
            let listings: String = dumps.iter().map(|dump| dump.listing.to_string()).collect();
            insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!(format!("{name}.{form}"), listings);
            });
        }
    }
}
