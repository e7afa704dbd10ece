//! Decides which dumps belong to one shader.
//!
//! Drivers interleave their stages (all the SPIR-V first, or all the NIR), so a dump joins the
//! latest shader of its stage, provided that it comes later in the compiler than what that shader
//! already has.

use std::collections::BTreeMap;

use core_pipeline::Stage;

use crate::sections::{Dialect, Section};

/// Whether a compiler could have printed `section` next, for the shader that has these sections.
fn follows(section: &Section, earlier: &[Section]) -> bool {
    let Some(last) = earlier.last() else { return false };
    // In place of a disassembly, ACO prints its last IR.
    if last.is_missing && section.dialect == Dialect::Aco {
        return true;
    }
    if last.dialect != section.dialect {
        return last.dialect < section.dialect;
    }
    match section.dialect {
        // It is the same shader after another pass, or the other stage of a merged one.
        Dialect::Nir | Dialect::Sfn => {
            last.identity == section.identity || last.stages != section.stages
        }
        Dialect::Aco => true,
        // radeonsi prints a prolog, the main part and an epilog under one heading.
        Dialect::Gcn => section.stages.is_empty() && section.title != last.title,
        Dialect::Spirv | Dialect::Bytecode | Dialect::Statistics => false,
    }
}

pub fn by_shader(sections: Vec<Section>) -> Vec<Vec<Section>> {
    let mut groups = Groups::default();
    for section in sections {
        groups.add(section);
    }
    groups.shaders.retain(|sections| !sections.is_empty());
    groups.shaders
}

#[derive(Default)]
struct Groups {
    /// One that was merged into another stays as an empty list, so that the indices below hold.
    shaders: Vec<Vec<Section>>,
    /// The shader that got the last section.
    latest: Option<usize>,
    latest_of_stage: BTreeMap<Stage, usize>,
    by_source_hash: BTreeMap<String, usize>,
}

impl Groups {
    /// The shaders that the section may belong to.
    fn candidates(&self, section: &Section) -> Vec<usize> {
        // radeonsi prints NIR when it links and code when it draws, with other shaders in between.
        if section.dialect == Dialect::Gcn
            && let Some(hash) = &section.identity
            && let Some(&shader) = self.by_source_hash.get(hash)
        {
            return vec![shader];
        }
        if section.stages.is_empty() {
            return self.latest.into_iter().collect();
        }
        section.stages.iter().filter_map(|stage| self.latest_of_stage.get(stage).copied()).collect()
    }

    fn add(&mut self, section: Section) {
        let mut owners = self.candidates(&section);
        owners.retain(|&shader| follows(&section, &self.shaders[shader]));
        owners.sort();
        owners.dedup();
        if owners.is_empty() {
            owners.push(self.shaders.len());
            self.shaders.push(Vec::new());
        }

        // The stages of a merged shader were apart until now.
        let owner = owners[0];
        for &other in &owners[1..] {
            let sections = std::mem::take(&mut self.shaders[other]);
            self.shaders[owner].extend(sections);
            self.shaders[owner].sort_by_key(|section| section.range.start);
        }

        self.latest = Some(owner);
        for &stage in &section.stages {
            self.latest_of_stage.insert(stage, owner);
        }
        if let (Dialect::Nir, Some(hash)) = (section.dialect, &section.identity) {
            self.by_source_hash.insert(hash.clone(), owner);
        }
        self.shaders[owner].push(section);
    }
}
