//! What the commands ask of the compiler, for a workspace's main chip.

use link::Workspace;
use shaderscope::Request;
use shaderscope::run::{RunRequest, Variant};

/// Asks for the executables, and for no listings.
pub fn request(workspace: &Workspace) -> Request {
    Request {
        sources: workspace.sources.clone(),
        options: workspace.options.clone(),
        targets: vec![workspace.chips.main_target()],
        ..Request::default()
    }
}

pub fn variant(workspace: &Workspace) -> Variant {
    Variant {
        sources: workspace.sources.clone(),
        options: workspace.options.clone(),
        target: workspace.chips.main_target(),
    }
}

/// Asks for a run in the chip's emulator.
pub fn run_request(workspace: &Workspace) -> RunRequest {
    variant(workspace).run_request(&workspace.inputs)
}
