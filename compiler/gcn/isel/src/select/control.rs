//! Branches, loops and their phis. ACO's builder makes the blocks; this decides where each phi lives.

use aco::{Operand, PhiType, RegClass, Temp};
use nir::{Hint, If, Jump, Loop, Node, Region, Src, Value};

use super::{Selected, Selector, StageAbi, dwords_in};

/// The phis at one place where paths meet.
#[derive(Clone, Copy)]
struct Join<'a> {
    phis: &'a [Value],
    /// The ABI's variables follow NIR's phis.
    carries: bool,
}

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
                Node::If(branch) => self.branch(branch, self.carries(node, abi), abi)?,
                Node::Loop(repeat) => self.repeat(repeat, self.carries(node, abi), abi)?,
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

    fn carries(&self, node: &Node, abi: &dyn StageAbi) -> bool {
        let mut changed = false;
        for region in node.regions().filter(|_| !self.carried.is_empty()) {
            region
                .for_each_value(&mut |value| changed |= abi.changes_carried(&self.function[value]));
        }
        changed
    }

    fn branch(&mut self, branch: &'a If, carries: bool, abi: &mut dyn StageAbi) -> Selected<()> {
        abi.end_of_block(self.e);
        self.e.set_origin(branch.id);
        let condition = self.get(branch.condition);
        let condition = if branch.divergent { condition } else { self.e.any(condition) };
        self.e.branch_on(condition);
        if branch.hint == Hint::DontFlatten {
            self.e.keep_branches();
        }

        let (merge, before) = (Join { phis: &branch.phis, carries }, self.carried.clone());
        let from_then = self.fall_out_of(&branch.then, merge, abi)?;
        self.e.set_origin(branch.id);
        self.e.begin_else(&from_then);
        self.carried = before;
        let from_else = self.fall_out_of(&branch.otherwise, merge, abi)?;
        self.e.set_origin(branch.id);
        let types = self.types(merge);
        let results = self.e.end_if(&from_else, &types);
        self.define_phis(merge, &results);
        Ok(())
    }

    fn repeat(&mut self, repeat: &'a Loop, carries: bool, abi: &mut dyn StageAbi) -> Selected<()> {
        abi.end_of_block(self.e);
        self.e.set_origin(repeat.id);
        let (header, exit) = (
            Join { phis: &repeat.header_phis, carries },
            Join { phis: &repeat.exit_phis, carries },
        );
        let (initial, types) = (self.incoming(header, &repeat.initial), self.types(header));
        let results = self.e.begin_loop(&initial, &types);
        self.define_phis(header, &results);

        self.loops.push(OpenLoop { header, exit });
        let from_body = self.fall_out_of(&repeat.body, header, abi)?;
        self.loops.pop();
        self.e.set_origin(repeat.id);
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
            _ => PhiType::Value(RegClass::new(instr.divergent || self.in_vgprs[phi.index()], 1)),
        }
    }

    fn types(&self, join: Join) -> Vec<PhiType> {
        let of_phi = |&phi: &Value| {
            std::iter::repeat_n(self.phi_type(phi), dwords_in(self.function[phi].shape.bits))
        };
        let carried =
            self.carried.iter().filter(|_| join.carries).map(|_| PhiType::Value(RegClass::V1));
        join.phis.iter().flat_map(of_phi).chain(carried).collect()
    }

    /// The operands that one path brings, each in the form that its phi has.
    fn incoming(&mut self, join: Join, args: &[Src]) -> Vec<Operand> {
        let mut operands = Vec::with_capacity(args.len());
        for (&phi, &arg) in join.phis.iter().zip(args) {
            for value in self.all(arg) {
                operands.push(match self.phi_type(phi) {
                    PhiType::LaneMask => self.e.mask_of(value),
                    PhiType::Value(class) if class.is_vgpr() => value,
                    PhiType::Value(_) if self.e.is_mask(value) => self.e.any(value),
                    PhiType::Value(_) => self.e.as_uniform(value),
                });
            }
        }
        operands.extend(self.carried.iter().filter(|_| join.carries));
        operands
    }

    fn define_phis(&mut self, join: Join, mut results: &[Temp]) {
        for &phi in join.phis {
            let (own, rest) = results.split_at(dwords_in(self.function[phi].shape.bits));
            if self.phi_type(phi) == PhiType::LaneMask {
                self.e.note_mask(own[0]);
            }
            self.define(phi, &own.iter().map(|&temp| temp.into()).collect::<crate::emit::Dwords>());
            results = rest;
        }
        if join.carries {
            self.carried = results.iter().map(|&temp| temp.into()).collect();
        }
    }
}
