//! Writes the table from which the page tells how near our figures come to Mesa's on each chip.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::figures::{Ratios, alu_group_ratio, geometric_mean};
use crate::gallium::{Piglit, R600_CHIPS};
use crate::pipelines::{self, Shaders};
use crate::radv::{self, CHIPS, DebugFlags};

const TABLE: &str = "web/model/src/accuracy.csv";
const COLUMNS: &str = "chip,shaders,near,low,high,vgprs";
/// A length is *near* Mesa's if it is within this fraction of it.
const TOLERANCE: f64 = 0.1;
/// The range that is given leaves out this fraction of the shaders at each end.
const TAIL: f64 = 0.05;

/// A chip for which the folder has no shader gets no row.
pub fn write(shaderscope: &Path, folder: &Path) -> Result<()> {
    let shaders = Shaders::find(shaderscope, folder)?;
    let mut table = format!("{COLUMNS}\n");
    for chip in CHIPS {
        let compare = |files: &Vec<PathBuf>| -> Result<Ratios> {
            let ours = pipelines::compile(shaderscope, files, chip.target, 1)?.executables;
            Ok(Ratios::of(&ours, &radv::compile(files, chip, DebugFlags::default(), 0)?))
        };
        let all: Vec<Ratios> = shaders.pipelines.par_iter().flat_map(compare).collect();
        let vgprs = geometric_mean(all.iter().map(|ratios| ratios.vgprs));
        let lengths = all.iter().map(|ratios| ratios.instructions).collect();
        add_row(&mut table, chip.target, lengths, Some(vgprs))?;
    }
    if !shaders.tests.is_empty() {
        let piglit = Piglit::find()?;
        for chip in R600_CHIPS {
            let ratio = |test: &PathBuf| alu_group_ratio(shaderscope, &piglit, test, chip);
            add_row(&mut table, chip, shaders.tests.par_iter().filter_map(ratio).collect(), None)?;
        }
    }
    ensure!(table.lines().count() > 1, "nothing could be compared, so {TABLE} stays as it is");
    print!("{table}");
    Ok(fs::write(TABLE, table)?)
}

fn add_row(
    table: &mut String,
    chip: &str,
    mut lengths: Vec<f64>,
    vgprs: Option<f64>,
) -> Result<()> {
    let count = lengths.len();
    if count == 0 {
        return Ok(());
    }
    lengths.sort_by(f64::total_cmp);
    let near = lengths.iter().filter(|&&ratio| (ratio - 1.0).abs() <= TOLERANCE).count();
    let left_out = (count as f64 * TAIL) as usize;
    let low = lengths[left_out];
    let high = lengths[count - 1 - left_out];
    let vgprs = vgprs.map_or(String::new(), |ratio| format!("{ratio:.2}"));
    Ok(writeln!(table, "{chip},{count},{near},{low:.2},{high:.2},{vgprs}")?)
}
