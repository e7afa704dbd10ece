//! The Markdown bug report. Whatever the user wrote goes inside a code fence, where markup stays
//! text.

use std::borrow::Cow;

use core_pipeline::{BufferLayoutRules, HlslOptions, Options, PipelineState};
use core_source::Content;
use run_data::Verdict;
use serde_json::json;

use crate::Workspace;
use crate::json::drop_defaults;

pub fn bug_report(workspace: &Workspace, link: &str, verdict: Option<&Verdict>) -> String {
    // The page's own address is the one part of a link that could end it early.
    let link = link.replace('<', "%3C").replace('>', "%3E").replace(['\n', '\r'], "");
    let version = env!("CARGO_PKG_VERSION");
    let mut report = format!(
        "# Shader bug report\n\n[Open in Shaderscope](<{link}>)\n\nShaderscope {version}\n"
    );
    let mut add_section =
        |title: &str, text: &str| report += &format!("\n## {title}\n\n{}", fenced(text));

    if !workspace.note.is_empty() {
        add_section("Note", &workspace.note);
    }
    let target = workspace.chips.main_target();
    let options = describe_options(&workspace.options);
    add_section("Options", &format!("--target {target} {options}"));
    let files = workspace.inputs.files();
    if !files.is_empty() {
        let lines: Vec<_> =
            files.iter().map(|(name, size)| format!("{name}: {size} bytes")).collect();
        add_section("Data, held in the link", &lines.join("\n"));
    }
    match verdict {
        Some(Verdict::Fault(bad)) => {
            add_section("First bad pass", &format!("{} ({}): {}", bad.pass, bad.kind, bad.message))
        }
        Some(Verdict::CannotTell(why)) => add_section("Verdict", &format!("cannot tell: {why}")),
        Some(Verdict::NoFault) => add_section("Verdict", "no fault found"),
        None => {}
    }
    for source in &workspace.sources {
        add_section("File", &source.name);
        match &source.content {
            Content::Text(text) => add_section("Source", text),
            Content::Binary(bytes) => {
                add_section("Source", &format!("{} bytes of SPIR-V, held in the link", bytes.len()))
            }
        }
    }
    report
}

/// The options that differ from the defaults, in the command line's words. Empty if none does.
pub fn describe_options(options: &Options) -> String {
    let mut flags = Vec::new();
    if let Some(wave) = options.wave {
        flags.push(format!("--wave {wave}"));
    }
    if let Some(is_on) = options.ngg {
        flags.push(format!("--ngg {}", if is_on { "on" } else { "off" }));
    }
    if options.epilogs {
        flags.push("--epilogs".to_owned());
    }
    for (file, limit) in options.budget.limits() {
        flags.push(format!("--{} {limit}", file.to_string().replace('_', "-")));
    }
    if options.validate {
        flags.push("--validate".to_owned());
    }
    if let Some(api) = options.api {
        flags.push(format!("--api {api}"));
    }
    if let Some(entry) = &options.entry {
        flags.push(format!("--entry {}", quoted(entry)));
    }
    for fault in &options.faults {
        flags.push(format!("--fault {fault}"));
    }
    for pass in &options.skip {
        flags.push(format!("--skip {}", quoted(pass)));
    }
    for placement in &options.order {
        flags.push(format!("--order {}", quoted(&placement.to_string())));
    }
    for name in &options.skip_rules {
        flags.push(format!("--skip-rule {}", quoted(name)));
    }
    for line in options.rules.lines().map(str::trim).filter(|line| !line.is_empty()) {
        flags.push(format!("--rule {}", quoted(line)));
    }
    for (name, value) in &options.defines {
        flags.push(format!("-D {}", quoted(&format!("{name}={value}"))));
    }
    for (id, value) in &options.spec_constants {
        flags.push(format!("--spec {}", quoted(&format!("{id}={value}"))));
    }
    if options.state != PipelineState::default() {
        let mut state = json!(options.state);
        drop_defaults(&mut state, &json!(PipelineState::default()));
        flags.push(format!("--state {}", quoted(&state.to_string())));
    }
    flags.extend(dxc_flags(&options.hlsl));
    flags.join(" ")
}

fn dxc_flags(options: &HlslOptions) -> Vec<String> {
    let mut flags = Vec::new();
    if let Some((major, minor)) = options.shader_model {
        // A library's profile gives the model, and leaves the stage open.
        flags.push(format!("-T lib_{major}_{minor}"));
    }
    if let Some(year) = options.version {
        flags.push(format!("-HV {year}"));
    }
    let switches = [
        (options.enable_16bit_types, "-enable-16bit-types"),
        (options.row_major, "-Zpr"),
        (options.layout == Some(BufferLayoutRules::Direct3d), "-fvk-use-dx-layout"),
        (options.layout == Some(BufferLayoutRules::OpenGl), "-fvk-use-gl-layout"),
        (options.layout == Some(BufferLayoutRules::Scalar), "-fvk-use-scalar-layout"),
        (options.invert_y, "-fvk-invert-y"),
        (options.reciprocal_position_w, "-fvk-use-dx-position-w"),
    ];
    for (is_on, flag) in switches {
        if is_on {
            flags.push(flag.to_owned());
        }
    }
    for shift in &options.register_shifts {
        let space = shift.space.map_or("all".to_owned(), |space| space.to_string());
        // A link may hold any character as the class.
        let flag = format!("-fvk-{}-shift", shift.class);
        flags.push(format!("{} {} {space}", quoted(&flag), shift.amount));
    }
    flags
}

/// One word for a POSIX shell, since readers paste the options into one.
fn quoted(word: &str) -> Cow<'_, str> {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"_=.-".contains(&byte);
    if !word.is_empty() && word.bytes().all(is_safe) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

/// The fence is longer than any run of backticks in the text, which therefore cannot close it.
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
