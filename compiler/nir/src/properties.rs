//! What NIR passes need of the code, and make of it. That decides where a user may move one.

use core_session::Property;

/// Inputs, outputs and buffers are reached by intrinsics whose flags are final, and the jumps are
/// not yet in the one form that back ends take.
pub const LOWERED: Property = Property::new("lowered to intrinsics but not yet normalised");

/// Arithmetic and phis have one component.
pub const SCALAR: Property = Property::new("scalar");

/// No load has more than the four components that a constant or a phi can stand in for.
pub const UNMERGED: Property = Property::new("free of merged loads and stores");

/// All arithmetic is of opcodes and sizes that [`CompilerOptions`](crate::CompilerOptions) lists.
pub const SUPPORTED: Property = Property::new("limited to the chip's own operations");
