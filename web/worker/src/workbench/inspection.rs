//! Asks the compiler's analyses about a program, and has the answers drawn or put into words.

use core_pipeline::Family;
use core_session::PassRef;
use core_source::FileId;
use inputs::Front;
use inspect::{Inspection, MAX_INSTRUCTIONS, Moment, NoGraph, Snapshot, Subject, inspect};
use model::Shared;
use model::inspection::{
    Drawing, Explanation, InspectJob, Inspected, Picture, Task, decisions, dependences, dominators,
    interference,
};
use model::lazy_listing::LazyListing;
use model::naming::Names;

pub fn answer(job: &InspectJob) -> Inspected {
    let InspectJob { variant, family, kind, parts, task } = job;
    let front = &Front::new(&variant.sources, &variant.options);
    let report = front.report();
    let files = (0..).map_while(|index| report.file(&variant.sources, FileId(index)));
    let texts: Vec<&str> = files.map(|(_, text)| text).collect();
    let target = variant.chips.of(*family);
    let subject = Subject { front, target, options: &variant.options, kind: *kind, parts };
    match task {
        Task::Draw(drawing, pass) => {
            Inspected::Picture(Shared::new(draw(subject, *drawing, pass.clone(), texts)))
        }
        Task::ExplainDecisions => Inspected::Explanation(Shared::new(explain(subject, &texts))),
    }
}

fn draw(subject: Subject, drawing: Drawing, pass: Option<PassRef>, texts: Vec<&str>) -> Picture {
    let moment = match (pass, drawing) {
        (Some(pass), _) => Moment::After(pass),
        (None, Drawing::Interference { .. }) => Moment::Allocated,
        (None, _) => Moment::BeforeScheduling,
    };
    let [Some(snapshot)] = inspect(subject, [moment]).snapshots else {
        return Picture::of_nothing("The compiler does not get as far as this picture needs.");
    };
    let listing = &snapshot.listing;
    let picture = match drawing {
        Drawing::Dominators { .. } if listing.blocks.len() > dominators::MAX_BLOCKS => {
            Picture::of_nothing(format!(
                "A tree is drawn for up to {} blocks; this has {}.",
                dominators::MAX_BLOCKS,
                listing.blocks.len()
            ))
        }
        Drawing::Dominators { is_linear } => {
            dominators::draw(listing, &snapshot.dominators(is_linear))
        }
        Drawing::Dependences { block } => draw_dependences(&snapshot, block),
        Drawing::Interference { is_scalar } => {
            let what = match subject.target.family() {
                Family::Gcn if is_scalar => "SGPR value",
                Family::Gcn => "VGPR value",
                Family::R600 => "value",
            };
            let listing = LazyListing::new(listing);
            let names = Names::new(&listing, texts);
            interference::draw(&listing, &names, &snapshot.interference(is_scalar), what)
        }
    };
    Picture { after: Some(snapshot.after), ..picture }
}

fn draw_dependences(snapshot: &Snapshot, wanted: Option<u32>) -> Picture {
    let blocks = &snapshot.listing.blocks;
    let longest = || (0..blocks.len()).rev().max_by_key(|&index| snapshot.block_length(index));
    let Some(index) = blocks.iter().position(|it| Some(it.id) == wanted).or_else(longest) else {
        return Picture::of_nothing("The program has no blocks.");
    };
    let picture = match snapshot.dependences(index) {
        Ok(graph) => dependences::draw(&snapshot.listing, index, &graph, &inspect::timing(&graph)),
        Err(NoGraph::TooLong) => Picture::of_nothing(format!(
            "A graph is drawn for up to {MAX_INSTRUCTIONS} instructions; {} has {}.",
            blocks[index].label,
            snapshot.block_length(index)
        )),
        Err(NoGraph::NotInThisForm) => Picture::of_nothing(
            "Dependences are drawn for ACO's IR, and for R600's until it is scheduled.",
        ),
    };
    let choice = |(index, block): (usize, &core_listing::Block)| {
        (block.id, format!("{} ({})", block.label, snapshot.block_length(index)))
    };
    Picture {
        blocks: blocks.iter().enumerate().map(choice).collect(),
        block: Some(blocks[index].id),
        ..picture
    }
}

fn explain(subject: Subject, texts: &[&str]) -> Explanation {
    let Inspection { snapshots, least_budget } =
        inspect(subject, [Moment::BeforeScheduling, Moment::Allocated]);
    let ([Some(original), Some(allocated)], None) = (snapshots, least_budget) else {
        return Explanation { least_budget, ..Explanation::default() };
    };
    let listings = [&original, &allocated].map(|snapshot| LazyListing::new(&snapshot.listing));
    let explanation = decisions::explain(
        allocated.decisions(),
        listings.each_ref(),
        texts,
        subject.target,
        subject.options.budget,
    );
    Explanation { after: Some(allocated.after), ..explanation }
}
