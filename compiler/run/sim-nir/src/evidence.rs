//! What the interpreter can tell of a run besides its results: which of them are undefined, who
//! wrote them, and which instructions ran.

use std::collections::BTreeMap;
use std::sync::Arc;

use core_listing::InstrId;
use core_pipeline::Slot;

use crate::bytecode::{Control, Step, Stop};
use crate::interface::{Interface, Word};

/// A place in memory that outlives the shaders. The indices are those of [`sim::Resources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Address {
    Buffer { buffer: usize, offset: u32 },
    Texel { texture: usize, at: [i32; 3] },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Invocation {
    /// One of a stage before the rasteriser.
    #[default]
    Unnamed,
    Pixel([u32; 2]),
    Compute {
        workgroup: [u32; 3],
        local_index: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Store {
    pub instr: InstrId,
    pub invocation: Invocation,
    /// No undefined value went into it, or decided that it was made.
    pub is_defined: bool,
}

/// The outputs of a pixel that was shaded.
#[derive(Clone, Debug)]
pub struct ShadedPixel {
    pub pixel: [u32; 2],
    /// Whether it was not discarded; `None` if an undefined value steered it.
    pub is_kept: Option<bool>,
    pub outputs: Vec<Word>,
}

#[derive(Clone)]
pub struct Evidence {
    /// How records of outputs are laid out.
    interface: Arc<Interface>,
    /// A record for each vertex that reached the rasteriser.
    pub(crate) vertices: Vec<Word>,
    pub pixels: Vec<ShadedPixel>,
    /// The last store to each address.
    pub stores: BTreeMap<Address, Store>,
    /// By instruction id.
    reached: Vec<bool>,
}

impl Evidence {
    pub(crate) fn new(interface: Arc<Interface>) -> Self {
        Self {
            interface,
            vertices: Vec::new(),
            pixels: Vec::new(),
            stores: BTreeMap::new(),
            reached: Vec::new(),
        }
    }

    /// The record of a vertex of the draw's [`sim::Geometry`].
    pub fn vertex(&self, index: usize) -> &[Word] {
        let words = self.interface.words();
        &self.vertices[index * words..][..words]
    }

    /// One component of a record, if it is defined.
    pub fn output(&self, record: &[Word], slot: Slot, component: u8) -> Word {
        record[self.interface.word(slot)? + usize::from(component)]
    }

    pub fn has_reached(&self, instr: InstrId) -> bool {
        self.reached.get(instr.0 as usize) == Some(&true)
    }

    pub(crate) fn reach(&mut self, instr: InstrId) {
        let index = instr.0 as usize;
        if index >= self.reached.len() {
            self.reached.resize(index + 1, false);
        }
        self.reached[index] = true;
    }
}

impl Step {
    /// Whether it does the work of its instruction. The steps that steer lanes and fill phis only
    /// borrow the id of an instruction nearby.
    pub fn stands_for_instruction(&self) -> bool {
        match self {
            Self::Control(control) => matches!(control, Control::Discard { .. }),
            Self::Copy { .. } | Self::Forget(_) | Self::Fence(_) | Self::Stop(Stop::Done) => false,
            _ => true,
        }
    }
}
