//! What the commands ask of the compiler, for a workspace's main chip.

use link::Workspace;
use shaderscope::Request;
use shaderscope::run::RunRequest;

/// Asks for the executables, and for no listings.
pub fn request(workspace: &Workspace) -> Request {
    Request {
        sources: workspace.sources.clone(),
        options: workspace.options.clone(),
        targets: vec![workspace.chips.main_target()],
        ..Request::default()
    }
}

/// Asks for a run in the chip's emulator.
pub fn run_request(workspace: &Workspace) -> RunRequest {
    RunRequest {
        sources: workspace.sources.clone(),
        options: workspace.options.clone(),
        target: workspace.chips.main_target(),
        inputs: workspace.inputs.clone(),
        interpret: false,
    }
}
