//! `shaderscope check`, which runs the front end alone.

use clap::Args;
use link::Workspace;

use crate::arguments::PipelineArguments;
use crate::failure::{Outcome, show_report};

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pipeline: PipelineArguments,
}

impl Check {
    pub fn run(&self) -> Outcome {
        let Workspace { sources, options, .. } = self.pipeline.workspace()?;
        show_report(&shaderscope::check(&sources, &options), &sources)
    }
}
