//! The basic blocks that a dump shows. The IR has only regions: a block is a run of instructions in
//! one.

use crate::{Jump, Node, Region, Src};

#[derive(Default)]
pub struct Block<'a> {
    /// Each with the values that it hands to this block's phis.
    pub preds: Vec<(u32, &'a [Src])>,
    pub succs: Vec<u32>,
}

/// An edge whose destination has no number yet.
struct Pending<'a> {
    jump: Jump,
    from: u32,
    args: &'a [Src],
}

/// The blocks of a function in program order, with an empty end block last.
pub fn number(body: &Region) -> Vec<Block<'_>> {
    let mut graph = Graph { blocks: Vec::new(), pending: Vec::new() };
    graph.region(body);
    let end = graph.start_block();
    graph.resolve(0, end, |_| true);
    graph.blocks
}

struct Graph<'a> {
    blocks: Vec<Block<'a>>,
    pending: Vec<Pending<'a>>,
}

impl<'a> Graph<'a> {
    fn start_block(&mut self) -> u32 {
        self.blocks.push(Block::default());
        self.blocks.len() as u32 - 1
    }

    fn link(&mut self, from: u32, to: u32, args: &'a [Src]) {
        self.blocks[from as usize].succs.push(to);
        self.blocks[to as usize].preds.push((from, args));
    }

    /// Sends to `target` those edges from `first` on whose jump leads there.
    fn resolve(&mut self, first: usize, target: u32, leads_there: impl Fn(Jump) -> bool) {
        let edges: Vec<_> =
            self.pending.extract_if(first.., |edge| leads_there(edge.jump)).collect();
        for edge in edges {
            self.link(edge.from, target, edge.args);
        }
    }

    /// Numbers a region's blocks and gives the first.
    fn region(&mut self, region: &'a Region) -> u32 {
        let first = self.start_block();
        let mut current = first;
        for node in &region.nodes {
            // The edges from here on come from inside this node.
            let mark = self.pending.len();
            match node {
                Node::Instr(_) => {}
                Node::If(branch) => {
                    for side in branch.sides() {
                        let entry = self.region(side);
                        self.link(current, entry, &[]);
                    }
                    current = self.start_block();
                    self.resolve(mark, current, |jump| jump == Jump::Fallthrough);
                }
                Node::Loop(repeat) => {
                    let header = self.region(&repeat.body);
                    self.link(current, header, &repeat.initial);
                    self.resolve(mark, header, |jump| {
                        matches!(jump, Jump::Fallthrough | Jump::Continue)
                    });
                    current = self.start_block();
                    self.resolve(mark, current, |jump| jump == Jump::Break);
                }
            }
        }
        self.pending.push(Pending {
            jump: region.exit.jump,
            from: current,
            args: &region.exit.args,
        });
        first
    }
}
