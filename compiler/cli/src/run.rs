//! `shaderscope run`, which runs a pipeline on the user's data and saves what comes out.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use link::Workspace;
use serde_json::json;
use shaderscope::Diagnostic;
use shaderscope::run::{BufferTable, Preview, Previewer, Thoroughness};

use crate::arguments::PipelineArguments;
use crate::data::{self, DataFlags};
use crate::failure::{Failure, Outcome, show_message, show_report};
use crate::output::{check_is_no_input, write_file};
use crate::profile;
use crate::requests::{request, run_request};

/// So many values of each buffer are printed.
const PRINTED_ROWS: usize = 8;
const PROGRESS_STEPS: u64 = 1000;
const PROGRESS_TICK: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Emit {
    Text,
    Json,
}

/// With neither --save nor --picture, no file is written, and the start of each buffer that the run
/// changed is printed.
#[derive(Args)]
pub struct Run {
    /// Save a buffer after the run, as .npy, .csv or .bin
    #[arg(long, value_name = "SET.BINDING=FILE", value_parser = data::named)]
    save: Vec<(String, String)>,
    /// Save the picture, or the last image that a dispatch writes
    #[arg(long, value_name = "FILE.png")]
    picture: Option<PathBuf>,
    /// Measure what each line costs, and look for races, accesses out of range and NaNs
    #[arg(long)]
    profile: bool,
    /// Look for those in all of a long run, not in a sample of it
    #[arg(long, requires = "profile")]
    thorough: bool,
    /// How to print the results
    #[arg(long, default_value = "text")]
    emit: Emit,
    #[command(flatten)]
    pipeline: PipelineArguments,
    #[command(flatten)]
    data: DataFlags,
}

impl Run {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let workspace = self.data.add_to(self.pipeline.workspace()?)?;
        self.check_outputs(&workspace)?;
        let saves = self.saves(&workspace)?;
        let started = match (self.profile, self.thorough) {
            (false, _) => Previewer::new(&run_request(&workspace)),
            (true, false) => Previewer::profiled(&run_request(&workspace), Thoroughness::Sample),
            (true, true) => Previewer::profiled(&run_request(&workspace), Thoroughness::Everything),
        };
        let mut previewer = match started {
            Ok(previewer) => previewer,
            Err(error) => return show_diagnostics(&workspace, vec![error]),
        };
        finish(&mut previewer);
        let preview = previewer.preview();
        show_diagnostics(&workspace, preview.diagnostics.clone())?;

        // Every file is made before any is written, so that a failure leaves them all as they were.
        let mut files = Vec::new();
        for (key, path) in saves {
            let bytes = formats::buffer::write(path, previewer.buffer_contents(&key)?)?;
            files.push((Path::new(path), bytes));
        }
        if let Some(path) = &self.picture {
            files.push((path, png(&preview, previewer.is_toy())?));
        }
        for (path, bytes) in &files {
            write_file(path, bytes)?;
        }

        let profile = previewer.profile();
        if self.emit == Emit::Json {
            let mut described = describe(&preview);
            if let Some(profile) = &profile {
                described["profile"] = profile::describe(profile);
            }
            writeln!(out, "{described}")?;
        } else if let Some(profile) = &profile {
            profile::print(profile, out)?;
        } else if files.is_empty() {
            print(&preview, out)?;
        }
        check_probes(&preview)
    }

    /// Before the run, which may be long.
    fn check_outputs(&self, workspace: &Workspace) -> Outcome {
        let mut inputs = self.pipeline.files(workspace);
        inputs.extend(self.data.files());
        let saved = self.save.iter().map(|(_, path)| Path::new(path));
        let mut taken = Vec::new();
        for path in saved.chain(self.picture.as_deref()) {
            check_is_no_input(path, &inputs)?;
            let folder = std::path::absolute(path)?.with_file_name("").canonicalize();
            let Ok(folder) = folder else {
                let message = format!("cannot write {}: its folder does not exist", path.display());
                return Err(Diagnostic::error(message).into());
            };
            let real =
                path.canonicalize().unwrap_or(folder.join(path.file_name().unwrap_or_default()));
            if taken.contains(&real) {
                return Err(Failure::Usage(format!("{} would be saved twice", path.display())));
            }
            taken.push(real);
        }
        for (_, path) in &self.save {
            if let Err(Diagnostic { message, help, .. }) = formats::buffer::Form::of(path) {
                return Err(Failure::Usage(format!("{message}; {}", help.unwrap_or_default())));
            }
        }
        match self.picture.as_ref().and_then(|path| path.extension()) {
            Some(extension) if !extension.eq_ignore_ascii_case("png") => {
                Err(Failure::Usage("--picture saves a PNG, so end its name in .png".to_owned()))
            }
            _ => Ok(()),
        }
    }

    /// The key of each buffer to save, with its file.
    fn saves(&self, workspace: &Workspace) -> Outcome<Vec<(String, &str)>> {
        if self.save.is_empty() {
            return Ok(Vec::new());
        }
        let interface = data::interface(workspace)?;
        let mut saves = Vec::new();
        for (name, path) in &self.save {
            let key = interface.buffer_key(name)?;
            let is_given = interface.is_test() || workspace.inputs.buffers.contains_key(&key);
            if !is_given && interface.is_unsized(&key) {
                let message =
                    format!("{key} was not given, so its length and first values are made up");
                let help = format!("to choose them, add --buffer {key}=zeros:LENGTH");
                show_message(Diagnostic::warning(message).with_help(help));
            }
            saves.push((key, &**path));
        }
        Ok(saves)
    }
}

/// The bar is drawn only on a terminal, and only once the run has taken a moment.
fn finish(previewer: &mut Previewer) {
    if previewer.run_slice() >= 1.0 {
        return;
    }
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {elapsed}");
    let bar = ProgressBar::new(PROGRESS_STEPS).with_style(style.expect("the template is valid"));
    bar.enable_steady_tick(PROGRESS_TICK);
    let mut progress = 0.0;
    while progress < 1.0 {
        progress = previewer.run_slice();
        bar.set_position((progress * PROGRESS_STEPS as f32) as u64);
    }
    bar.finish_and_clear();
}

/// Shows them with their places, and fails if one is an error.
fn show_diagnostics(workspace: &Workspace, diagnostics: Vec<Diagnostic>) -> Outcome {
    if diagnostics.is_empty() {
        return Ok(());
    }
    // A report knows the files that SPIR-V embeds, and has all the errors of a shader that fails.
    let mut report =
        shaderscope::explore(&shaderscope::Request { targets: Vec::new(), ..request(workspace) });
    if !report.is_refused() {
        report.diagnostics = diagnostics;
    }
    show_report(&report, &workspace.sources)
}

/// Shadertoy's screen ignores alpha, and so many toys leave anything in it.
fn png(preview: &Preview, is_toy: bool) -> Result<Vec<u8>, Diagnostic> {
    let Some(mut picture) = preview.picture.clone() else {
        return Err(Diagnostic::error("there is no picture: the dispatch writes no 2D image"));
    };
    if is_toy {
        for alpha in picture.rgba.iter_mut().skip(3).step_by(4) {
            *alpha = u8::MAX;
        }
    }
    formats::picture::to_png(&picture)
}

fn print(preview: &Preview, out: &mut impl Write) -> Outcome {
    if let Some(picture) = &preview.picture {
        writeln!(
            out,
            "drew {}x{} pixels; --picture FILE.png saves them",
            picture.width, picture.height
        )?;
    }
    for BufferTable { key, name, bytes, is_changed, rows, row_count, .. } in &preview.buffers {
        write!(out, "{key} ({name}), {bytes} bytes")?;
        if !is_changed {
            writeln!(out, ", unchanged")?;
            continue;
        }
        writeln!(out, "; --save {key}=FILE saves them")?;
        for row in rows.iter().take(PRINTED_ROWS) {
            writeln!(out, "  {} = {}", row.name, row.after)?;
        }
        if *row_count as usize > PRINTED_ROWS {
            writeln!(out, "  and {} more", *row_count as usize - PRINTED_ROWS)?;
        }
    }
    Ok(())
}

fn describe(preview: &Preview) -> serde_json::Value {
    let buffer = |table: &BufferTable| {
        let BufferTable { key, name, bytes, length, is_changed, .. } = table;
        json!({ "binding": key, "name": name, "bytes": bytes, "length": length, "changed": is_changed })
    };
    let picture =
        preview.picture.as_ref().map(|it| json!({ "width": it.width, "height": it.height }));
    json!({ "buffers": preview.buffers.iter().map(buffer).collect::<Vec<_>>(), "picture": picture })
}

/// A `.shader_test` says what it expects.
fn check_probes(preview: &Preview) -> Outcome {
    for probe in &preview.probes {
        if let Some(failure) = &probe.failure {
            return Err(Diagnostic::error(format!("line {}: {failure}", probe.line)).into());
        }
    }
    Ok(())
}
