//! A SPIR-V binary with the side table that carries source spans across it.

use core_pipeline::Stage;

use crate::Span;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpirvModule {
    pub words: Vec<u32>,
    /// The span of each instruction in the order of the binary. Empty, or cut short, where none is
    /// known.
    pub spans: Vec<Option<Span>>,
    /// The stage that the maker of the module expects. The module's own entry point decides, and
    /// must agree.
    pub stage: Option<Stage>,
}
