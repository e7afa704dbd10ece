//! Writes an exercise on the shaders that a lecturer has open, for them to fill in.

use core_pipeline::{Family, RegisterBudget};
use core_source::{Content, Source};
use itertools::Itertools;
use lesson::fences::fences;
use link::Workspace;

/// Markdown to add to the end of the workspace's lesson.
pub fn template(workspace: &Workspace) -> Result<String, String> {
    let markdown = workspace.lesson.as_ref().map_or("", |lesson| &lesson.markdown);
    let fences = fences(markdown);
    let named = |kind, name: &str| fences.iter().find(|it| it.kind == kind && it.name == name);
    let mut titles = (1..).map(|number| format!("Exercise {number}"));
    let title = titles.find(|title| named("exercise", title).is_none()).unwrap_or_default();

    let mut names = Vec::new();
    let mut files = String::new();
    for Source { name, content, .. } in &workspace.sources {
        let Content::Text(text) = content else {
            return Err(format!("{name} is a binary, and a lesson can hold only text"));
        };
        // Another text may have the name by now.
        let fits = |name: &String| {
            named("file", name).is_none_or(|file| file.body.iter().copied().eq(text.lines()))
        };
        let plain = name.replace([',', '`'], "_");
        let numbered = (2..).map(|number| format!("{number}-{plain}"));
        let name = std::iter::once(plain.clone()).chain(numbered).find(fits).unwrap_or_default();
        if named("file", &name).is_none() {
            files += &file_block(&name, text);
        }
        names.push(name);
    }
    let is_r600 = workspace.chips.main == Family::R600;
    let figure = if is_r600 { "alu_instructions" } else { "instructions" };
    Ok(format!(
        "\n```exercise {title}\n\
         task: Get the same results with fewer instructions.\n\
         files: {}\n\
         start: {}\n\
         change: source\n\
         limit: {figure} < 100%\n\
         ```\n{files}",
        names.join(", "),
        start(workspace)?
    ))
}

/// Its fence is longer than any that the text holds.
fn file_block(name: &str, text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("\n{fence}file {name}\n{}\n{fence}\n", text.lines().format("\n"))
}

/// The commands that set the workspace's chip and options.
fn start(workspace: &Workspace) -> Result<String, String> {
    let Workspace { chips, options, inputs, .. } = workspace;
    let switch = |is_on| if is_on { "on" } else { "off" };
    let mut commands = vec![format!("chip={}", chips.main_target())];
    commands.extend(options.wave.map(|wave| format!("wave={wave}")));
    commands.extend(options.ngg.map(|is_on| format!("ngg={}", switch(is_on))));
    commands.extend(options.epilogs.then(|| "epilogs=on".to_owned()));
    if !options.faults.is_empty() {
        commands.push(format!("fault={}", options.faults.iter().format(" ")));
    }
    if !options.skip.is_empty() {
        commands.push(format!("skip={}", options.skip.join(" ")));
    }
    if !options.order.is_empty() {
        commands.push(format!("order={}", options.order.iter().format(", ")));
    }
    if !options.skip_rules.is_empty() {
        commands.push(format!("skip-rules={}", options.skip_rules.join(" ")));
    }
    let RegisterBudget { vgprs, sgprs, gprs } = options.budget;
    for (name, most) in [("max_vgprs", vgprs), ("max_sgprs", sgprs), ("max_gprs", gprs)] {
        commands.extend(most.map(|most| format!("{name}={most}")));
    }
    if inputs.workgroups != [1; 3] {
        commands.push(format!("groups={}", inputs.workgroups.iter().format(" ")));
    }
    let script = commands.join("; ");

    // An option that has no command would be dropped without a word.
    let mut rebuilt = Workspace::default();
    lesson::script::run(&script, &mut rebuilt)?;
    if rebuilt.options != *options {
        let options = link::describe_options(options);
        return Err(format!(
            "only commands can set an exercise's options, and not all of {options} \
                            are written for you; reset them, and add to `start` what it needs"
        ));
    }
    Ok(script)
}
