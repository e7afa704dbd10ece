//! Branches, loops and their phis. ACO's builder makes the blocks; this decides where each phi
//! lives.

use std::iter::repeat_n;

use aco::{Operand, PhiType, RegClass, Temp};
use nir::{Hint, If, Jump, Loop, Node, Region, Src, Value};

use super::{Selected, Selector, StageAbi, dwords_in};
use crate::emit::Dwords;

/// The phis at one place where paths meet.
#[derive(Clone, Copy)]
struct Join<'a> {
    phis: &'a [Value],
    /// Whether [`Selector::carried`] may differ between the paths, and so has phis after NIR's.
    carries: bool,
}

/// Where `continue` and `break` lead in a loop that is being selected.
#[derive(Clone, Copy)]
pub struct OpenLoop<'a> {
    header: Join<'a>,
    exit: Join<'a>,
}

impl<'a> Selector<'a> {
    /// Selects a region, and its jump if it ends in one.
    pub(super) fn region(&mut self, region: &'a Region, abi: &mut dyn StageAbi) -> Selected<()> {
        for node in &region.nodes {
            match node {
                Node::Instr(value) => self.instruction(*value, abi)?,
                Node::If(branch) => self.select_if(branch, self.carries(node, abi), abi)?,
                Node::Loop(nir_loop) => self.select_loop(nir_loop, self.carries(node, abi), abi)?,
            }
        }
        abi.end_of_block(self.e);
        if let Some(id) = region.exit.id {
            self.e.set_origin(id);
        }
        match (region.exit.jump, self.loops.last().copied()) {
            (Jump::Fallthrough, _) => {}
            (Jump::Break, Some(open)) => {
                let values = self.incoming(open.exit, &region.exit.args);
                self.e.emit_break(&values);
            }
            (Jump::Continue, Some(open)) => {
                let values = self.incoming(open.header, &region.exit.args);
                self.e.emit_continue(&values);
            }
            _ => return Err(self.unsupported(self.e.origin(), "a return that was not lowered")),
        }
        Ok(())
    }

    /// Whether a branch or a loop changes the ABI's variables.
    fn carries(&self, node: &Node, abi: &dyn StageAbi) -> bool {
        if self.carried.is_empty() {
            return false;
        }
        let mut changed = false;
        for region in node.regions() {
            region.for_each_value(&mut |value| {
                changed |= abi.changes_carried(&self.function[value]);
            });
        }
        changed
    }

    fn select_if(&mut self, branch: &'a If, carries: bool, abi: &mut dyn StageAbi) -> Selected<()> {
        abi.end_of_block(self.e);
        self.e.set_origin(branch.id);
        let mut condition = self.operand(branch.condition);
        if !branch.divergent {
            // It may be a mask though all lanes agree. As a flag it allows a plain jump.
            condition = self.e.any(condition);
        }
        self.e.branch_on(condition);
        if branch.hint == Hint::DontFlatten {
            self.e.keep_branches();
        }

        let merge = Join { phis: &branch.phis, carries };
        let carried_before = self.carried.clone();
        let from_then = self.fall_out_of(&branch.then, merge, abi)?;

        self.e.set_origin(branch.id);
        self.e.begin_else(&from_then);
        self.carried = carried_before;
        let from_else = self.fall_out_of(&branch.otherwise, merge, abi)?;

        self.e.set_origin(branch.id);
        let types = self.types(merge);
        let results = self.e.end_if(&from_else, &types);
        self.define_phis(merge, &results);
        Ok(())
    }

    fn select_loop(
        &mut self,
        nir_loop: &'a Loop,
        carries: bool,
        abi: &mut dyn StageAbi,
    ) -> Selected<()> {
        abi.end_of_block(self.e);
        self.e.set_origin(nir_loop.id);
        let header = Join { phis: &nir_loop.header_phis, carries };
        let exit = Join { phis: &nir_loop.exit_phis, carries };
        let initial = self.incoming(header, &nir_loop.initial);
        let types = self.types(header);
        let results = self.e.begin_loop(&initial, &types);
        self.define_phis(header, &results);

        self.loops.push(OpenLoop { header, exit });
        let from_body = self.fall_out_of(&nir_loop.body, header, abi)?;
        self.loops.pop();

        self.e.set_origin(nir_loop.id);
        let types = self.types(exit);
        let results = self.e.end_loop(&from_body, &types);
        self.define_phis(exit, &results);
        Ok(())
    }

    /// Selects a region, and returns what it brings to `join` unless it jumps elsewhere.
    fn fall_out_of(
        &mut self,
        region: &'a Region,
        join: Join,
        abi: &mut dyn StageAbi,
    ) -> Selected<Vec<Operand>> {
        self.depth += 1;
        self.region(region, abi)?;
        self.depth -= 1;
        Ok(if region.falls_through() { self.incoming(join, &region.exit.args) } else { Vec::new() })
    }

    fn phi_type(&self, phi: Value) -> PhiType {
        let instr = &self.function[phi];
        match instr.shape.bits {
            1 if instr.divergent => PhiType::LaneMask,
            1 => PhiType::Value(RegClass::S1),
            _ => PhiType::Value(RegClass::new(
                instr.divergent || self.placement.in_vgprs[phi.index()],
                1,
            )),
        }
    }

    /// The type of each of ACO's phis, which have one dword each.
    fn types(&self, join: Join) -> Vec<PhiType> {
        let mut types = Vec::new();
        for &phi in join.phis {
            types.extend(repeat_n(self.phi_type(phi), dwords_in(self.function[phi].shape.bits)));
        }
        if join.carries {
            types.extend(repeat_n(PhiType::Value(RegClass::V1), self.carried.len()));
        }
        types
    }

    /// The operands that one path brings, each in the form that its phi has.
    fn incoming(&mut self, join: Join, args: &[Src]) -> Vec<Operand> {
        let mut operands = Vec::with_capacity(args.len());
        for (&phi, &arg) in join.phis.iter().zip(args) {
            for value in self.operands(arg) {
                operands.push(match self.phi_type(phi) {
                    PhiType::LaneMask => self.e.mask_of(value),
                    PhiType::Value(class) if class.is_vgpr() => value,
                    PhiType::Value(_) if self.e.is_mask(value) => self.e.any(value),
                    PhiType::Value(_) => self.e.as_uniform(value),
                });
            }
        }
        if join.carries {
            operands.extend(&self.carried);
        }
        operands
    }

    fn define_phis(&mut self, join: Join, mut results: &[Temp]) {
        for &phi in join.phis {
            let (own, rest) = results.split_at(dwords_in(self.function[phi].shape.bits));
            if self.phi_type(phi) == PhiType::LaneMask {
                self.e.note_mask(own[0]);
            }
            let dwords: Dwords = own.iter().map(|&temp| temp.into()).collect();
            self.define(phi, &dwords);
            results = rest;
        }
        if join.carries {
            self.carried = results.iter().map(|&temp| temp.into()).collect();
        }
    }
}
