//! Each analysis against its definition, worked out slowly from nothing but the listing.

mod decisions;
mod dependences;
mod dominators;
mod interference;

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use core_listing::Listing;
use core_pipeline::{Options, RegisterBudget, Stage, Target};
use core_session::IrKind;
use core_source::Source;
use inputs::Front;
use shaderscope_inspect::{Moment, Snapshot, Subject, inspect};

/// Low enough to spill and to split.
const BUDGET: RegisterBudget = RegisterBudget { vgprs: Some(10), sgprs: Some(28), gprs: Some(5) };

/// For each source, its fragment shader at these moments.
fn snapshots<const COUNT: usize>(
    target: Target,
    kind: IrKind,
    moments: [Moment; COUNT],
) -> Vec<[Snapshot; COUNT]> {
    let options = &Options { budget: BUDGET, ..Options::default() };
    let take = |source: &Source| {
        let front = &Front::new(std::slice::from_ref(source), options);
        let subject = Subject { front, target, options, kind, parts: &[Stage::Fragment.into()] };
        let found = inspect(subject, moments.clone()).snapshots;
        found.map(|snapshot| snapshot.unwrap_or_else(|| panic!("{} on {target}", source.name)))
    };
    SOURCES.iter().map(take).collect()
}

static SOURCES: LazyLock<Vec<Source>> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../assets/examples");
    let read = |name| Source::text(name, std::fs::read_to_string(folder.join(name)).unwrap());
    let mut sources = Vec::from(["mandelbrot.frag", "blur.frag", "cutout.frag"].map(read));
    sources.push(Source::text("tangle.frag", include_str!("tangle.frag")));
    sources
});

fn after(pass: &str) -> Moment {
    Moment::After(pass.parse().unwrap())
}

/// For each block, the indices of its predecessors.
fn preds(listing: &Listing, is_linear: bool) -> Vec<Vec<usize>> {
    let index_of = |id: &u32| listing.blocks.iter().position(|block| block.id == *id).unwrap();
    let lists = listing.blocks.iter();
    let lists = lists.map(|it| if is_linear { &it.linear_preds } else { &it.logical_preds });
    lists.map(|ids| ids.iter().map(index_of).collect()).collect()
}

fn rows_of(listing: &Listing, block: usize) -> Range<usize> {
    let start = |index| listing.blocks.get(index).map(|it: &core_listing::Block| it.first_line);
    start(block).unwrap() as usize..start(block + 1).map_or(listing.lines.len(), |it| it as usize)
}
