//! `shaderscope export`, which writes a pipeline in a form that others can use.

use std::io::Write;

use clap::{Args, ValueEnum};
use shaderscope::{Front, run};

use crate::arguments::PipelineArguments;
use crate::data::DataFlags;
use crate::failure::{Outcome, show_report};
use crate::link::Sharing;
use crate::requests::{request, run_request};

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    /// Markdown with a link, the version, the options, the sources and the first bad pass
    Report,
    /// A test for piglit's shader_runner, with probes for what the interpreter gives
    ShaderTest,
}

#[derive(Args)]
pub struct Export {
    /// What to write
    #[arg(long = "as", value_name = "FORM")]
    form: Form,
    #[command(flatten)]
    sharing: Sharing,
    #[command(flatten)]
    pipeline: PipelineArguments,
    #[command(flatten)]
    data: DataFlags,
}

impl Export {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let workspace = self.data.add_to(self.pipeline.workspace()?)?;
        let text = match self.form {
            Form::ShaderTest => {
                // What the chip refuses is not exported.
                let front = Front::new(&workspace.sources, &workspace.options);
                let report = shaderscope::explore_front(&front, &request(&workspace));
                show_report(&report, &workspace.sources)?;
                run::export_front(&front, &run_request(&workspace))?
            }
            Form::Report => {
                let (workspace, url) = self.sharing.share(workspace);
                // A shader that does not compile or run has no bad pass, but is worth a report.
                let verdict =
                    run::bisect(&run_request(&workspace)).ok().map(|bisection| bisection.verdict);
                link::bug_report(&workspace, &url, verdict.as_ref())
            }
        };
        Ok(write!(out, "{text}")?)
    }
}
