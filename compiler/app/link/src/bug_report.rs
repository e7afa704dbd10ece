//! The Markdown bug report. Whatever the user wrote goes inside a code fence, where markup stays text.

use std::borrow::Cow;

use core_pipeline::{Options, PipelineState};
use core_source::Content;
use run_data::Verdict;
use serde_json::json;

use crate::Workspace;
use crate::fragment::drop_defaults;

pub fn bug_report(workspace: &Workspace, link: &str, verdict: Option<&Verdict>) -> String {
    // The page's own address is the one part of a link that could end it early.
    let link = link.replace('<', "%3C").replace('>', "%3E").replace(['\n', '\r'], "");
    let mut sections = vec![format!(
        "# Shader bug report\n\n[Open in Shaderscope](<{link}>)\n\nShaderscope {}\n",
        env!("CARGO_PKG_VERSION"),
    )];
    let mut add =
        |title: &str, text: &str| sections.push(format!("## {title}\n\n{}", fenced(text)));
    if !workspace.note.is_empty() {
        add("Note", &workspace.note);
    }
    add(
        "Options",
        &format!(
            "--target {} {}",
            workspace.chips.main_target(),
            describe_options(&workspace.options)
        ),
    );
    match verdict {
        Some(Verdict::Fault(bad)) => {
            add("First bad pass", &format!("{} ({}): {}", bad.pass, bad.kind, bad.message))
        }
        Some(Verdict::CannotTell(reason)) => add("Verdict", &format!("cannot tell: {reason}")),
        Some(Verdict::NoFault) => add("Verdict", "no fault found"),
        None => {}
    }
    for source in &workspace.sources {
        add("File", &source.name);
        match &source.content {
            Content::Text(text) => add("Source", text),
            Content::Binary(bytes) => {
                add("Source", &format!("{} bytes of SPIR-V, held in the link", bytes.len()))
            }
        }
    }
    sections.join("\n")
}

/// The options that differ from the defaults, in the command line's words. Empty if none does.
pub fn describe_options(options: &Options) -> String {
    let mut flags = Vec::new();
    flags.extend(options.wave.map(|wave| format!("--wave {wave}")));
    flags.extend(options.ngg.map(|on| format!("--ngg {}", if on { "on" } else { "off" })));
    flags.extend(options.epilogs.then(|| "--epilogs".to_owned()));
    flags.extend(options.validate.then(|| "--validate".to_owned()));
    flags.extend(options.api.map(|api| format!("--api {api}")));
    flags.extend(options.entry.iter().map(|entry| format!("--entry {}", quoted(entry))));
    flags.extend(options.faults.iter().map(|fault| format!("--fault {fault}")));
    flags.extend(options.skip.iter().map(|pass| format!("--skip {}", quoted(pass))));
    flags.extend(
        options
            .defines
            .iter()
            .map(|(name, value)| format!("-D {}", quoted(&format!("{name}={value}")))),
    );
    flags.extend(
        options
            .spec_constants
            .iter()
            .map(|(id, value)| format!("--spec {}", quoted(&format!("{id}={value}")))),
    );
    if options.state != PipelineState::default() {
        let mut state = json!(options.state);
        drop_defaults(&mut state, &json!(PipelineState::default()));
        flags.push(format!("--state {}", quoted(&state.to_string())));
    }
    flags.join(" ")
}

/// One word for a POSIX shell, since readers paste the options into one.
fn quoted(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_=.-".contains(&byte))
        && !word.is_empty()
    {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

fn fenced(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}\n{}\n{fence}\n", text.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_words_for_a_shell() {
        let mut options = Options { defines: vec![("N".into(), "4".into())], ..Options::default() };
        options.spec_constants.insert(3, "$(it's)".into());
        options.state.flat_shading = true;
        assert_eq!(
            describe_options(&options),
            r#"-D N=4 --spec '3=$(it'\''s)' --state '{"flat_shading":true}'"#
        );
    }

    #[test]
    fn text_cannot_close_its_fence() {
        assert_eq!(fenced("a\n````\n<b>"), "`````\na\n````\n<b>\n`````\n");
    }
}
