//! Turns what `lint` says of a log's shaders into marks for the page.

use mesa_log::LogShader;
use model::lazy_listing::{Flag, Verdict};
use model::protocol::{LintFinding, LintResult};
use shaderscope::lint::{self, ShaderReport};

fn verdict(verdict: lint::Verdict) -> Verdict {
    match verdict {
        lint::Verdict::Clean => Verdict::Clean,
        lint::Verdict::Incomplete => Verdict::Incomplete,
        lint::Verdict::Broken => Verdict::Broken,
    }
}

/// The findings at one address become one, with the worst of their verdicts.
pub fn result(checked: &ShaderReport, shader: &LogShader) -> LintResult {
    let mut findings: Vec<LintFinding> = Vec::new();
    for finding in checked.report.iter().flat_map(|report| &report.findings) {
        let Ok(index) =
            shader.code.binary_search_by_key(&finding.address, |instruction| instruction.address)
        else {
            continue;
        };
        let instruction = shader.code[index];
        let verdict = verdict(finding.problem.verdict());
        let message = finding.problem.to_string();
        let flag = Flag { row: instruction.line, verdict, message };
        findings.push(LintFinding {
            step: instruction.step as u32,
            address: finding.address,
            flag,
        });
    }
    findings.dedup_by(|later, first| first.step == later.step && first.flag.absorb(&later.flag));
    let summary = checked.summary();
    LintResult { verdict: verdict(checked.verdict()), summary, findings, unplaced: Vec::new() }
}
