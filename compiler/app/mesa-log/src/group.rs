//! Decides which dumps belong to one shader.
//!
//! Drivers interleave their stages (all the SPIR-V first, or all the NIR), so a dump joins the latest shader of its
//! stage, provided that it comes later in the compiler than what that shader already has.

use std::collections::BTreeMap;

use core_pipeline::Stage;

use crate::sections::{Dialect, Section};

fn follows(section: &Section, earlier: &[Section]) -> bool {
    let Some(last) = earlier.last() else { return false };
    match section.dialect {
        _ if last.dialect != section.dialect => last.dialect < section.dialect,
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
    let mut shaders: Vec<Vec<Section>> = Vec::new();
    let (mut latest, mut current) = (BTreeMap::<Stage, usize>::new(), None);
    let mut by_hash: BTreeMap<String, usize> = BTreeMap::new();
    for section in sections {
        let mut homes: Vec<usize> =
            section.stages.iter().filter_map(|stage| latest.get(stage).copied()).collect();
        homes.extend(current.filter(|_| section.stages.is_empty()));
        // radeonsi prints NIR when it links and code when it draws, with other shaders in between.
        if let Some(&home) = section.identity.as_ref().and_then(|hash| by_hash.get(hash))
            && section.dialect == Dialect::Gcn
        {
            homes = vec![home];
        }
        homes.retain(|&home| follows(&section, &shaders[home]));
        homes.sort();
        homes.dedup();
        let home = homes.first().copied().unwrap_or(shaders.len());
        shaders.resize_with(shaders.len().max(home + 1), Vec::new);
        // The stages of a merged shader were apart until now.
        for &other in homes.iter().skip(1) {
            let steps = std::mem::take(&mut shaders[other]);
            shaders[home].extend(steps);
            shaders[home].sort_by_key(|step| step.range.start);
        }
        latest.extend(section.stages.iter().map(|&stage| (stage, home)));
        current = Some(home);
        if let (Dialect::Nir, Some(hash)) = (section.dialect, &section.identity) {
            by_hash.insert(hash.clone(), home);
        }
        shaders[home].push(section);
    }
    shaders.retain(|steps| !steps.is_empty());
    shaders
}
