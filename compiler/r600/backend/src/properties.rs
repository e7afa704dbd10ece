//! What this back end's passes need of the code, and make of it. That decides where a user may move
//! one.

use core_session::Property;

/// Values have the registers that selection gave them: none is spilt, merged or tied to a vector.
pub const AS_SELECTED: Property = Property::new("in the registers that selection gave it");
