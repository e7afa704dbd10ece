//! Running a shader for the debugger, which wants to see its lines and its variables.
//!
//! The shader is as the front end left it, so each variable is still a place in memory. While it is
//! translated, its code is cut into *sites*, and what the source calls things goes into an
//! [`Outline`]. While it runs, an [`Observer`] hears of each site and of each write to a variable.

use std::cell::RefCell;
use std::fmt::Debug;
use std::rc::Rc;

use core_listing::InstrId;
use core_pipeline::Stage;
use core_source::{Diagnostic, SourceFile};
use nir::{ScalarType, Shader};
use run_data::{Declaration, FileLine, Painted, Watch};

use crate::execute::{MAX_LANES, Register};
use crate::interface::Interface;
use crate::options::RunOptions;
use crate::translate::translate;

/// Asks for one stage to be watched.
pub struct Inspection<'a> {
    pub stage: Stage,
    /// What the shader's spans point into.
    pub files: &'a [SourceFile],
    /// The variable whose last value [`Observer::ends`] is to get.
    pub painted: Option<&'a Painted>,
    pub observer: Rc<RefCell<dyn Observer>>,
}

/// For each lane, the index of the [`Operation`] that computed its value, or [`NO_OPERATION`].
pub type Producers = [u32; MAX_LANES];

pub const NO_OPERATION: u32 = u32::MAX;

pub trait Observer: Debug {
    /// A wave starts, with these invocations in its lanes. Tells whether its sites and writes are
    /// wanted.
    fn starts(&mut self, _lanes: &[Option<Watch>]) -> bool {
        false
    }

    /// The lanes `exec` are about to run a site. `iterations` has the iteration of each open loop,
    /// at its [`ScopeKind::Loop::depth`].
    fn reaches(&mut self, _site: u32, _iterations: &[u32], _exec: u64) {}

    /// One of the [`Row::words`] has changed.
    fn writes(&mut self, _word: u32, _contents: &Register, _producers: &Producers) {}

    /// A wave has ended. `painted` has the low and the high word of each component.
    fn ends(&mut self, _lanes: &[Option<Watch>], _painted: &[Register]) {}
}

/// A shader in the terms of its source. A function is in it once for each call.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub declarations: Vec<Declaration>,
    /// First that of the globals, and then the entry point's.
    pub scopes: Vec<Scope>,
    /// In program order.
    pub sites: Vec<Site>,
    pub operations: Vec<Operation>,
    /// What [`Inspection::painted`] names, if the shader has it.
    pub painted: Option<Row>,
}

/// A body of a function or of a loop, or a side of an `if`.
#[derive(Clone, Debug)]
pub struct Scope {
    pub parent: Option<usize>,
    pub kind: ScopeKind,
    /// Of its variables.
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Globals,
    /// The instruction that calls it; `None` for the entry point.
    Function(Option<InstrId>),
    Loop {
        id: InstrId,
        depth: usize,
    },
    Branch,
}

/// Instructions of one source line that run in one go, with no branch or call between them.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub line: FileLine,
    pub scope: usize,
}

/// An instruction, in one call of its function.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    pub id: InstrId,
    pub scope: usize,
    /// Constants and derefs have none, since they do nothing when they run.
    pub site: Option<u32>,
}

/// A scalar or a vector that is a variable or a part of one.
#[derive(Clone, Debug)]
pub struct Row {
    pub declaration: u32,
    pub path: String,
    pub scalar: ScalarType,
    /// Of each component, in private memory. One of 64 bits has the next word too.
    pub words: Vec<u32>,
}

impl Outline {
    /// Of the inspected stage, as an interpreter of the same `shaders` has it.
    pub fn new(shaders: &[&Shader], inspection: &Inspection) -> Result<Self, Diagnostic> {
        let Some(shader) = shaders.iter().find(|shader| shader.stage() == inspection.stage) else {
            return Ok(Self::default());
        };
        let run_options = RunOptions { inspection: Some(inspection), ..RunOptions::default() };
        let code = translate(shader, &Interface::new(shaders), run_options)?;
        Ok(code.probe.map(|probe| probe.outline).unwrap_or_default())
    }

    /// A scope and those around it, from the inside outwards.
    pub fn enclosing(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The scopes of the functions that are running in `scope`, from the innermost outwards.
    pub fn functions(&self, scope: usize) -> impl Iterator<Item = usize> {
        let is_function =
            |&scope: &usize| matches!(self.scopes[scope].kind, ScopeKind::Function(_));
        self.enclosing(scope).filter(is_function)
    }
}
