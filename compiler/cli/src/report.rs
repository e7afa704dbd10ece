//! `shaderscope report`: statistics over many pipelines, or how they change between two sets of options.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, Parser};
use indicatif::ProgressBar;
use rayon::prelude::*;
use shaderscope::{Content, Diagnostic, Target};

use crate::arguments::{CompilerFlags, target_parser};
use crate::failure::{Failure, Outcome};
use crate::files;

const GRAPHICS_SUFFIXES: [&str; 5] = ["vert", "tesc", "tese", "geom", "frag"];
const WHOLE_PIPELINE_SUFFIXES: [&str; 7] =
    ["comp", "shader_test", "wgsl", "spv", "spvasm", "nir", "shaderscope"];
/// For these figures, more is better.
const GAINS: [&str; 1] = ["max_waves"];
/// A pipeline has as much of these as its hungriest program.
const PEAKS: [&str; 4] = ["vgprs", "sgprs", "gprs", "stack"];
const CHANGES_SHOWN: usize = 10;

#[derive(Args)]
pub struct Report {
    /// Folders of shaders, single files, permalinks, or .txt files with a link on each line (after a name, if you like).
    /// Graphics stages with one name in one folder make a pipeline
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The options before, as in --before='--skip opt_algebraic'
    #[arg(long, value_name = "OPTIONS", default_value = "", allow_hyphen_values = true)]
    before: String,
    /// The options after. Without them, each pipeline's figures are listed
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    after: Option<String>,
    /// The chip, where the options name none [default: gfx1030, or a link's own]
    #[arg(long, value_parser = target_parser())]
    target: Option<Target>,
}

#[derive(Parser)]
#[command(name = "--before and --after take", no_binary_name = true)]
struct OptionSet {
    #[arg(long, value_parser = target_parser())]
    target: Option<Target>,
    #[command(flatten)]
    flags: CompilerFlags,
}

type Pipelines = BTreeMap<String, Vec<PathBuf>>;
/// A pipeline's figures, over all its executables, in the back end's order.
type Figures = Vec<(String, u64)>;

/// The name that the stages of a file's pipeline share; `None` if it is no shader.
fn pipeline_name(path: &Path) -> Option<String> {
    let name = path.to_string_lossy();
    let (stem, suffix) = name.rsplit_once('.')?;
    let (suffix, is_stage) = (suffix.to_lowercase(), |suffix: &str| {
        GRAPHICS_SUFFIXES.contains(&&*suffix.to_lowercase())
    });
    match stem.rsplit_once('.') {
        _ if is_stage(&suffix) => Some(stem.into()),
        Some((stem, stage)) if is_stage(stage) => Some(format!("{stem} ({suffix})")),
        _ => WHOLE_PIPELINE_SUFFIXES.contains(&&*suffix).then(|| name.into()),
    }
}

fn gather(input: &Path, pipelines: &mut Pipelines) -> Result<(), Diagnostic> {
    if link::is_link(&input.to_string_lossy()) {
        pipelines.insert(format!("link {}", pipelines.len() + 1), vec![input.into()]);
    } else if input.extension().is_some_and(|suffix| suffix.eq_ignore_ascii_case("txt")) {
        let Content::Text(text) = files::read_source(input)?.content else { return Ok(()) };
        let is_remark = |line: &str| line.is_empty() || line.starts_with("# ");
        for (line, number) in
            text.lines().map(str::trim).zip(1..).filter(|(line, _)| !is_remark(line))
        {
            let (name, url) = line.rsplit_once([' ', '\t', ',', ';']).unwrap_or(("", line));
            pipelines.insert(
                format!("line {number:>3} {}", name.trim_end_matches([' ', '\t', ',', ';', ':'])),
                vec![url.into()],
            );
        }
    } else {
        for entry in walkdir::WalkDir::new(input).sort_by_file_name() {
            let path = entry.map_err(|error| Diagnostic::error(error.to_string()))?.into_path();
            if let Some(name) = pipeline_name(&path).filter(|_| path.is_file()) {
                pipelines.entry(name).or_default().push(path);
            }
        }
    }
    Ok(())
}

impl Report {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let mut pipelines = Pipelines::new();
        self.inputs.iter().try_for_each(|input| gather(input, &mut pipelines))?;
        if pipelines.is_empty() {
            return Err(Diagnostic::error("the inputs hold no shaders").into());
        }
        let before = self.measure(&pipelines, &self.before)?;
        let after =
            self.after.as_ref().map(|options| self.measure(&pipelines, options)).transpose()?;
        let mut pairs = Vec::new();
        for (index, name) in pipelines.keys().enumerate() {
            match (&before[index], after.as_ref().map(|after| &after[index])) {
                (Err(why), _) | (_, Some(Err(why))) => {
                    writeln!(out, "{name}: not compiled: {why}")?
                }
                (Ok(before), Some(Ok(after))) => pairs.push((name, before, after)),
                (Ok(figures), None) => {
                    let figures: Vec<String> = figures
                        .iter()
                        .take(6)
                        .map(|(name, value)| format!("{name} {value}"))
                        .collect();
                    writeln!(out, "{name}: {}", figures.join(", "))?;
                }
            }
        }
        if after.is_some() {
            compare(&pairs, out)?;
        }
        let is_complete = before.iter().chain(after.iter().flatten()).all(Result::is_ok);
        if is_complete { Ok(()) } else { Err(Failure::Refused) }
    }

    fn measure(
        &self,
        pipelines: &Pipelines,
        options: &str,
    ) -> Outcome<Vec<Result<Figures, String>>> {
        let words = shlex::split(options)
            .ok_or_else(|| Failure::Usage(format!("a quote in `{options}` is never closed")))?;
        let set =
            OptionSet::try_parse_from(words).map_err(|error| Failure::Usage(error.to_string()))?;
        let target = set.target.or(self.target);
        set.flags.apply(Default::default(), target.unwrap_or_default())?;
        let progress = ProgressBar::new(pipelines.len() as u64);
        let measure = |(_, inputs): (_, &Vec<PathBuf>)| {
            progress.inc(1);
            let workspace = files::open(inputs).map_err(|error| error.message)?;
            let (target, options) = (
                target.unwrap_or(workspace.chips.main_target()),
                set.flags.add_to(workspace.options),
            );
            let executables = shaderscope::compile(&workspace.sources, target, &options);
            let first_error = |errors: Vec<Diagnostic>| {
                errors.into_iter().find(Diagnostic::is_error).map(|error| error.message)
            };
            let mut figures = Figures::new();
            for stat in executables
                .map_err(|errors| first_error(errors).unwrap_or_default())?
                .iter()
                .flat_map(|it| &it.stats.figures)
            {
                match figures.iter_mut().find(|figure| figure.0 == stat.name) {
                    Some(figure) if PEAKS.contains(&&*stat.name) => {
                        figure.1 = figure.1.max(stat.value.into())
                    }
                    Some(figure) if GAINS.contains(&&*stat.name) => {
                        figure.1 = figure.1.min(stat.value.into())
                    }
                    Some(figure) => figure.1 += u64::from(stat.value),
                    None => figures.push((stat.name.to_string(), stat.value.into())),
                }
            }
            Ok(figures)
        };
        let results = pipelines.iter().collect::<Vec<_>>().into_par_iter().map(measure).collect();
        progress.finish_and_clear();
        Ok(results)
    }
}

fn change(before: u64, after: u64) -> String {
    let percent = if before == 0 {
        String::new()
    } else {
        format!(" ({:+.2}%)", (after as f64 / before as f64 - 1.0) * 100.0)
    };
    format!("{before} -> {after}{percent}")
}

fn compare(pairs: &[(&String, &Figures, &Figures)], out: &mut impl Write) -> Outcome {
    writeln!(out, "{} pipelines compared", pairs.len())?;
    let value = |figures: &Figures, name: &str| {
        figures.iter().find(|figure| figure.0 == name).map(|figure| figure.1)
    };
    for (index, (name, _)) in pairs.first().map_or(&[][..], |pair| pair.1).iter().enumerate() {
        let mut rows: Vec<_> = pairs
            .iter()
            .filter_map(|(it, before, after)| {
                Some((*it, value(before, name)?, value(after, name)?))
            })
            .collect();
        let total = |rows: &[(_, u64, u64)]| {
            change(rows.iter().map(|row| row.1).sum(), rows.iter().map(|row| row.2).sum())
        };
        if rows.is_empty() {
            continue;
        }
        writeln!(out, "\ntotal {name}: {}", total(&rows))?;
        rows.retain(|row| row.1 != row.2);
        if !rows.is_empty() {
            let helped =
                rows.iter().filter(|row| (row.2 > row.1) == GAINS.contains(&&**name)).count();
            writeln!(
                out,
                "{name} in affected pipelines: {}\nhelped: {helped}, hurt: {}",
                total(&rows),
                rows.len() - helped
            )?;
        }
        rows.sort_by_key(|row| std::cmp::Reverse(row.1.abs_diff(row.2)));
        for (pipeline, before, after) in
            rows.into_iter().take(if index == 0 { CHANGES_SHOWN } else { 0 })
        {
            writeln!(out, "  {pipeline}: {}", change(before, after))?;
        }
    }
    Ok(())
}
