//! The Markdown bug report. Whatever the user wrote goes inside a code fence, where markup stays text.

use base::Options;
use base::request::Content;
use base::run::Finding;
use link::Workspace;

pub fn bug_report(workspace: &Workspace, link: &str, finding: Option<&Finding>) -> String {
    let mut sections = vec![format!(
        "# Shader bug report\n\n[Open in Shaderscope](<{link}>)\n\nShaderscope {}, {}\n",
        env!("CARGO_PKG_VERSION"),
        workspace.chips.main_target()
    )];
    let mut add = |title: &str, text: &str| sections.push(format!("## {title}\n\n{}", fenced(text)));
    if !workspace.note.is_empty() {
        add("Note", &workspace.note);
    }
    add("Options", &describe_options(&workspace.options));
    if let Some(Finding { pass, kind, message, .. }) = finding {
        add("First bad pass", &format!("{pass} ({kind}): {message}"));
    }
    for source in &workspace.sources {
        add("File", &source.name);
        match &source.content {
            Content::Text(text) => add("Source", text),
            Content::Binary(bytes) => add("Source", &format!("{} bytes of SPIR-V, held in the link", bytes.len())),
        }
    }
    sections.join("\n")
}

/// The options that differ from the defaults, in the command line's words.
pub fn describe_options(options: &Options) -> String {
    let mut flags = Vec::new();
    flags.extend(options.wave.map(|wave| format!("--wave {wave}")));
    flags.extend(options.ngg.map(|on| format!("--ngg {}", if on { "on" } else { "off" })));
    flags.extend(options.epilogs.then(|| "--epilogs".to_owned()));
    flags.extend(options.validate.then(|| "--validate".to_owned()));
    flags.extend(options.api.map(|api| format!("--api {api}")));
    flags.extend(options.entry.iter().map(|entry| format!("--entry {entry}")));
    flags.extend(options.faults.iter().map(|fault| format!("--fault {fault}")));
    flags.extend(options.skip.iter().map(|pass| format!("--skip {pass}")));
    flags.extend(options.defines.iter().map(|(name, value)| format!("-D {name}={value}")));
    flags.extend(options.spec_constants.iter().map(|(id, value)| format!("(constant {id} = {value})")));
    if flags.is_empty() { "default options".to_owned() } else { flags.join(" ") }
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
    fn text_cannot_close_its_fence() {
        assert_eq!(fenced("a\n````\n<b>"), "`````\na\n````\n<b>\n`````\n");
    }
}
