//! Writes docs/features.md from the table, and checks that the page is current.

use std::fmt::Write;

use core_pipeline::Target;
use shaderscope_features::{FEATURES, Feature, REFUSED};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/features.md");
const COMMAND: &str = "UPDATE_DOCS=1 cargo test -p shaderscope-features";

const INTRODUCTION: &str = "\
A chip that lacks a feature refuses it at the line that uses it. A SPIR-V capability that is not
on this page is refused by name. So is a GLSL extension with `require`; with `enable` it gets a
warning.";

fn chips_table() -> String {
    let mut table = String::from("| Feature |");
    for target in Target::all() {
        write!(table, " {target} |").unwrap();
    }
    write!(table, "\n|---|{}\n", ":-:|".repeat(Target::all().len())).unwrap();
    for feature in FEATURES {
        write!(table, "| {} |", feature.name).unwrap();
        for &target in Target::all() {
            table += if feature.chips.contains(target) { " yes |" } else { " |" };
        }
        table += "\n";
    }
    table
}

fn cell(names: impl Iterator<Item = String>) -> String {
    let quoted: Vec<String> = names.map(|name| format!("`{name}`")).collect();
    quoted.join(", ")
}

fn names_row(feature: &Feature) -> String {
    let glsl = feature.glsl.iter().chain(feature.vulkan_glsl).map(|extension| extension.name());
    let capabilities = feature.capabilities.iter().map(|(capability, _)| format!("{capability:?}"));
    let mut extensions = feature.spirv_extensions.to_vec();
    extensions.extend(feature.capabilities.iter().filter_map(|&(_, extension)| extension));
    extensions.sort_unstable();
    extensions.dedup();
    let spirv = capabilities.chain(extensions.into_iter().map(String::from));
    format!("| {} | {} | {} |\n", feature.name, cell(glsl), cell(spirv))
}

fn page() -> String {
    let chips = chips_table();
    let names: String = FEATURES.iter().map(names_row).collect();
    let refused: Vec<&str> = REFUSED.iter().map(|refused| refused.name).collect();
    let refused = refused.join("; ");
    format!(
        "# What each chip supports\n\n{INTRODUCTION} Refused on every chip: {refused}.\n\n\
         This page is written from `compiler/front/features/src/table.rs` by `{COMMAND}`.\n\n\
         ## Chips\n\n{chips}\n\
         ## Names\n\n| Feature | GLSL | SPIR-V |\n|---|---|---|\n{names}"
    )
}

#[test]
fn the_docs_list_todays_features() {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, page()).unwrap();
    }
    assert!(std::fs::read_to_string(PAGE).unwrap() == page(), "run: {COMMAND}");
}

#[test]
fn a_capability_is_in_one_row() {
    let mut seen = Vec::new();
    for &(capability, _) in FEATURES.iter().flat_map(|feature| feature.capabilities) {
        assert!(!seen.contains(&capability), "{capability:?} is listed twice");
        seen.push(capability);
    }
}
