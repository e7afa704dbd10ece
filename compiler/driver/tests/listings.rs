//! What the page's panes rely on in a listing: tooltips, live ranges and edges.

use std::collections::BTreeSet;
use std::path::Path;

use core_listing::{Listing, LiveRange, TokenKind};
use shaderscope::{DumpRequest, Family, IrKind, Options, Request, Source, Target};

/// `after` names a pass; without one, the last is meant.
fn listings(source: &Source, target: Target, wanted: &[(IrKind, Option<&str>)]) -> Vec<Listing> {
    let dump = |&(kind, after): &(_, Option<&str>)| DumpRequest {
        after: after.map(|name| name.parse().unwrap()),
        ..DumpRequest::new(target, kind)
    };
    let (sources, dumps) = (vec![source.clone()], wanted.iter().map(dump).collect());
    let options = Options { epilogs: target == Target::Gfx900, ..Options::default() };
    let report = shaderscope::explore(&Request {
        sources,
        targets: vec![target],
        options,
        dumps,
        ..Request::default()
    });
    report.dumps.into_iter().flatten().map(|dump| dump.listing).collect()
}

fn files(folder: &str) -> Vec<Source> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let read = |entry: std::fs::DirEntry| {
        Some(Source::text(entry.file_name().to_str()?, std::fs::read_to_string(entry.path()).ok()?))
    };
    entries.flatten().filter_map(read).collect()
}

fn unexplained(listing: &Listing) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for line in &listing.lines {
        let terms = line
            .tokens
            .iter()
            .filter(|token| matches!(token.kind, TokenKind::Opcode | TokenKind::BlockKind));
        words.extend(terms.map(|&token| line.text_of(token).to_owned()));
    }
    words.retain(|word| listing.glossary.get(word).is_none_or(|about| about.is_empty()));
    words
}

#[test]
fn every_row_of_every_opcode_table_has_an_explanation_that_is_found_by_its_name() {
    let of_r600 = |name: &str| (name.to_owned(), r600_isa::describe(name).unwrap_or_default());
    let mut rows: Vec<(String, &str)> = Vec::new();
    rows.extend(nir::AluOp::ALL.iter().map(|op| (op.name().to_owned(), op.info().about)));
    rows.extend(nir::Intrinsic::ALL.iter().map(|op| (op.name().to_owned(), op.info().about)));
    rows.extend(gcn_isa::Opcode::ALL.iter().map(|op| (format!("{op:?}"), op.info().about)));
    rows.extend(aco::BlockKind::DESCRIPTIONS.iter().map(|row| (row.1.to_owned(), row.2)));
    rows.extend(r600_isa::AluOp::ALL.iter().map(|op| of_r600(op.name())));
    rows.extend(r600_isa::AluClauseOp::ALL.iter().map(|op| of_r600(op.name())));
    rows.extend(r600_isa::CfOp::ALL.iter().map(|op| of_r600(op.name())));
    rows.extend(r600_isa::TexOp::ALL.iter().map(|op| of_r600(op.name())));
    rows.extend(r600_isa::RatOp::ALL.iter().map(|op| of_r600(op.name())));
    rows.extend(r600_isa::DsOp::ALL.iter().map(|op| of_r600(&format!("LDS_{}", op.name()))));
    rows.retain(|(_, about)| about.trim().is_empty());
    assert_eq!(rows, []);
    assert!(
        aco::BlockKind::all()
            .iter()
            .all(|kind| aco::BlockKind::DESCRIPTIONS.iter().any(|row| row.0 == kind))
    );
}

#[test]
fn every_opcode_and_block_kind_in_a_listing_has_a_tooltip() {
    use IrKind::*;
    let wanted = [
        (Spirv, None),
        (Nir, Some("spirv_to_nir")),
        (Nir, None),
        (Aco, Some("instruction_selection")),
        (Aco, None),
        (Clauses, Some("select_r600")),
        (Clauses, None),
        (Isa, None),
    ];
    let (mut missing, mut count) = (BTreeSet::new(), 0);
    for (index, source) in
        ["../../assets/examples", "tests/isel"].into_iter().flat_map(files).enumerate()
    {
        for target in [[Target::Gfx900, Target::Gfx1100][index % 2], Target::Cypress] {
            let listings = listings(&source, target, &wanted);
            missing.extend(listings.iter().flat_map(unexplained));
            count += listings.len();
        }
    }
    assert!(count > 300, "{count}");
    assert_eq!(missing, BTreeSet::new());
}

#[test]
fn every_opcode_and_block_kind_in_the_real_logs_has_a_tooltip() {
    let logs = files("../../tests/mesa-logs");
    assert!(!logs.is_empty());
    let mut missing = BTreeSet::new();
    for log in logs {
        let shaderscope::Content::Text(text) = log.content else { continue };
        let steps = shaderscope::read_log(&text)
            .unwrap()
            .shaders
            .into_iter()
            .flat_map(|shader| shader.steps);
        missing.extend(steps.flat_map(|step| unexplained(&step.listing)));
    }
    assert_eq!(missing, BTreeSet::new());
}

/// `other` is needed only on the side that is listed second.
fn branching() -> Source {
    let text = "#version 450
        #extension GL_EXT_control_flow_attributes : enable
        layout(location = 0) in vec2 p;
        layout(location = 0) out float colour;
        layout(binding = 0) uniform sampler2D picture;
        void main() {
            vec4 other = texture(picture, p);
            [[dont_flatten]] if (other.x > 0.5) colour = sin(other.y); else colour = sqrt(other.z);
        }";
    Source::text("branching.frag", text)
}

#[test]
fn a_value_is_not_live_on_the_side_of_a_branch_that_does_not_need_it() {
    let cases = [
        (Target::Gfx1030, IrKind::Aco, "register_allocation", "v_sin_f32", "v_sqrt_f32"),
        (Target::Cypress, IrKind::Clauses, "allocate_gprs", "SIN", "SQRT_IEEE"),
    ];
    for (target, kind, allocator, first, second) in cases {
        let listing = listings(&branching(), target, &[(kind, Some(allocator))]).remove(0);
        let row_of = |opcode: &str| {
            listing.lines.iter().position(|line| line.text.contains(opcode)).unwrap()
        };
        let reads = |range: &&LiveRange| {
            listing.lines[row_of(second)]
                .tokens
                .iter()
                .any(|token| token.kind == TokenKind::Use(range.value))
        };
        let range = listing.live_ranges.iter().find(reads).unwrap();
        let (first, second) = (row_of(first) as u32, row_of(second) as u32);
        assert!(
            range.lines[0].start < first && !range.covers(first) && range.covers(second - 1),
            "{range:?}\n{listing}"
        );
    }
}

#[test]
fn what_is_live_at_the_peak_adds_up_to_the_peak() {
    let mut checked = 0;
    for (source, target) in files("../../assets/examples")
        .iter()
        .flat_map(|source| [(source, Target::Gfx1030), (source, Target::Cypress)])
    {
        let kind = if target.family() == Family::Gcn { IrKind::Aco } else { IrKind::Clauses };
        let scheduler = shaderscope::passes()
            .into_iter()
            .find(|pass| pass.kind == kind && pass.name.contains("schedul"))
            .unwrap();
        for listing in listings(source, target, &[(kind, Some(&scheduler.name))]) {
            let pressures = (0..)
                .zip(&listing.lines)
                .filter_map(|(row, line)| Some((row, line.pressure?.vector)));
            let Some((row, peak)) = pressures.min_by_key(|&(_, live)| std::cmp::Reverse(live))
            else {
                continue;
            };
            let live = listing.live_ranges.iter().filter(|range| range.covers(row));
            assert_eq!(
                live.map(|range| range.size.vector).sum::<u32>(),
                peak,
                "{} on {target}, line {row}\n{listing}",
                source.name
            );
            checked += 1;
        }
    }
    assert!(checked > 50, "{checked}");
}

#[test]
fn the_last_aco_listing_has_both_graphs() {
    let blocks = listings(&branching(), Target::Gfx1030, &[(IrKind::Aco, None)]).remove(0).blocks;
    let merge = blocks.iter().find(|block| block.kinds.contains(&"merge".into())).unwrap();
    assert_eq!(merge.logical_preds.len(), 2);
    assert_ne!(merge.logical_preds, merge.linear_preds);
    assert!(merge.logical_preds.iter().all(|&pred| blocks.iter().any(|block| block.id == pred)));
}
