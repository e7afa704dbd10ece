//! What this back end's passes need of the code, and make of it. That decides where a user may move
//! one.

use core_session::Property;

/// Phis of lane masks are lowered, and no instruction sets exec, so equal operands mean equal
/// results.
pub const UNMASKED: Property = Property::new("in SSA form, with lowered phis and no exec masks");

/// No operand is a byte or a half of its register.
pub const WHOLE_OPERANDS: Property = Property::new("free of sub-dword operands");

/// An offset of LDS still counts bytes, so that a constant can be added to it.
pub const SINGLE_OFFSETS: Property = Property::new("free of paired LDS accesses");

/// The writes of exec are there to be seen, and all values are still temporaries.
pub const MASKED: Property = Property::new("in SSA form, with exec masks and no fixed registers");

/// Registers and branches are the machine's, and no encoding has been chosen.
pub const BRANCHING: Property = Property::new("machine instructions whose encodings are open");

/// Encodings are chosen, and no wait counts on the order of the instructions yet.
pub const ENCODED: Property = Property::new("encoded but without its waits");

/// No instruction is the half of a dual issue.
pub const UNPAIRED: Property = Property::new("free of dual-issue pairs");
