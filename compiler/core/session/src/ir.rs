//! What passes work on: a program in one of the intermediate representations (IRs).

use std::any::Any;
use std::rc::Rc;

use core_listing::Listing;
use core_pipeline::Part;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

/// The forms that a shader takes, in order. Each has a pane on the page.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum IrKind {
    /// What the front ends make.
    Spirv,
    /// What the optimiser works on, for every chip.
    Nir,
    /// The IR of the back end for GCN and RDNA.
    Aco,
    /// The IR of the back end for R600.
    Clauses,
    /// Machine code.
    Isa,
}

/// Lists a program as it once was.
pub type DeferredListing = Rc<dyn Fn() -> Listing>;

/// A program in some intermediate form.
pub trait Ir: Any {
    fn kind(&self) -> IrKind;

    /// The stages that it holds, which tell it from the pipeline's other programs. An extra
    /// program, such as an epilog, names itself first and then the stage that it serves.
    fn parts(&self) -> Vec<Part>;

    fn listing(&self) -> Listing;

    /// Keeps the program as it is now, for a listing that will probably never be needed. An IR
    /// that is cheaper to copy than to print does well to keep a copy instead.
    fn deferred_listing(&self) -> DeferredListing {
        let listing = self.listing();
        Rc::new(move || listing.clone())
    }

    /// The first broken invariant, if any.
    fn validate(&self) -> Result<(), String>;

    fn instruction_count(&self) -> usize;
}
