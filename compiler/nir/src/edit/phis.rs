//! Takes phis out of an `if` or a loop, together with the argument that each edge has for them.
//!
//! Each method removes the phis for which `goes` holds, and gives them in order.

use crate::{If, Loop, Src, Value};

impl If {
    pub(crate) fn extract_phis(&mut self, goes: impl Fn(Value) -> bool) -> Vec<Value> {
        let Some(removal) = Removal::from_list(&mut self.phis, goes) else { return Vec::new() };
        for edge in self.merge_edges_mut() {
            removal.apply(&mut edge.args);
        }
        removal.phis
    }
}

impl Loop {
    pub(crate) fn extract_header_phis(&mut self, goes: impl Fn(Value) -> bool) -> Vec<Value> {
        let Some(removal) = Removal::from_list(&mut self.header_phis, goes) else {
            return Vec::new();
        };
        removal.apply(&mut self.initial);
        self.for_each_back_edge_mut(&mut |edge| removal.apply(&mut edge.args));
        removal.phis
    }

    pub(crate) fn extract_exit_phis(&mut self, goes: impl Fn(Value) -> bool) -> Vec<Value> {
        let Some(removal) = Removal::from_list(&mut self.exit_phis, goes) else {
            return Vec::new();
        };
        self.for_each_break_mut(&mut |edge| removal.apply(&mut edge.args));
        removal.phis
    }
}

/// The phis that have been taken out of a list.
struct Removal {
    phis: Vec<Value>,
    /// For each position of the list as it was.
    stays: Vec<bool>,
}

impl Removal {
    /// `None` if they all stay.
    fn from_list(phis: &mut Vec<Value>, goes: impl Fn(Value) -> bool) -> Option<Removal> {
        if !phis.iter().any(|&phi| goes(phi)) {
            return None;
        }
        let stays = phis.iter().map(|&phi| !goes(phi)).collect();
        Some(Removal { phis: phis.extract_if(.., |phi| goes(*phi)).collect(), stays })
    }

    fn apply(&self, args: &mut Vec<Src>) {
        let mut stays = self.stays.iter();
        args.retain(|_| stays.next() == Some(&true));
    }
}
