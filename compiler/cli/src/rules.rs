//! `shaderscope rules`, and the options that change the compiler's rules and the order of its
//! passes.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use rulebook::{BuiltIn, JudgedRule, Verdict};
use shaderscope::{Diagnostic, FileId, Options, Placement, Source, Span};

use crate::failure::{Failure, Outcome, show_in_source, show_message};
use crate::files;

#[derive(Args)]
pub struct Rules {
    /// Try the rules in this file, one on each line [default: list the built-in rules]
    #[arg(value_name = "FILE", value_parser = read_rules)]
    file: Option<Source>,
    /// Try the built-in rules, rather than list them
    #[arg(long, conflicts_with = "file")]
    check: bool,
}

impl Rules {
    pub fn run(&self, out: &mut impl Write) -> Outcome {
        let mut all_hold = true;
        if let Some(file) = &self.file {
            let judged = rulebook::judge(file.content.text());
            if judged.is_empty() {
                return Err(Diagnostic::error(format!("{} has no rules", file.name)).into());
            }
            all_hold = show_mistakes(&judged, file).is_ok();
            for rule in judged.iter().filter(|rule| rule.verdict != Verdict::Unreadable) {
                all_hold &= print_verdict(&rule.name, rule, out)?;
            }
        } else {
            for BuiltIn { name, text } in rulebook::built_in_rules() {
                if self.check {
                    all_hold &= print_verdict(name, &rulebook::judge(&text)[0], out)?;
                } else {
                    writeln!(out, "{name:<36}{text}")?;
                }
            }
        }
        if all_hold { Ok(()) } else { Err(Failure::Refused) }
    }
}

/// Tells whether the rule holds.
fn print_verdict(name: &str, rule: &JudgedRule, out: &mut impl Write) -> Outcome<bool> {
    let word = match rule.verdict {
        Verdict::Holds => "holds",
        Verdict::Untested => "not tried",
        Verdict::Wrong | Verdict::Unreadable => "wrong",
    };
    writeln!(out, "{name}: {word}: {}", rule.message)?;
    if let Some(help) = &rule.help {
        writeln!(out, "  {help}")?;
    }
    Ok(rule.verdict == Verdict::Holds)
}

fn show_mistakes(judged: &[JudgedRule], source: &Source) -> Outcome {
    let mut outcome = Ok(());
    for rule in judged.iter().filter(|rule| rule.verdict == Verdict::Unreadable) {
        let span = Span::new(FileId(0), rule.bytes.clone());
        show_in_source(&Diagnostic::error(&rule.message).at(span), source);
        outcome = Err(Failure::Refused);
    }
    outcome
}

fn read_rules(path: &str) -> Result<Source, String> {
    let text = files::read_text(Path::new(path)).map_err(|error| error.message)?;
    Ok(Source::text(path, text))
}

#[derive(Args, Clone, Default)]
pub struct ChangeFlags {
    /// Move an optional pass, as in 'opt_sink after opt_licm', or run it once more, as in
    /// 'opt_cse+1 after opt_sink'; `shaderscope passes --places` lists the places
    #[arg(long, value_name = "PASS after PASS")]
    order: Vec<Placement>,
    /// Add the algebraic rules in this file, one on each line
    #[arg(long, value_name = "FILE", value_parser = read_rules)]
    rules: Vec<Source>,
    /// Add one algebraic rule, as in 'fmul(a, 2.0) => fadd(a, a)'
    #[arg(long, value_name = "TEXT")]
    rule: Vec<String>,
    /// Leave out a built-in algebraic rule; `shaderscope rules` lists them
    #[arg(long, value_name = "NAME")]
    skip_rule: Vec<String>,
}

impl ChangeFlags {
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.rules.iter().map(|source| PathBuf::from(&source.name))
    }

    fn sources(&self) -> impl Iterator<Item = Source> {
        let typed = self.rule.iter().map(|text| Source::text("--rule", text));
        self.rules.iter().cloned().chain(typed)
    }

    pub fn add_to(&self, options: &mut Options) {
        options.order.extend(self.order.iter().cloned());
        options.skip_rules.extend(self.skip_rule.iter().cloned());
        for source in self.sources() {
            if !options.rules.is_empty() && !options.rules.ends_with('\n') {
                options.rules.push('\n');
            }
            options.rules += source.content.text();
        }
    }

    /// Refuses what cannot be compiled, and warns of wrong rules. `options` have the flags in them,
    /// and whatever a link brought.
    pub fn check(&self, options: &Options) -> Outcome {
        if !self.order.is_empty() {
            rulebook::check_order(&options.order).map_err(Failure::Usage)?;
        }
        for name in &self.skip_rule {
            check_rule_name(name).map_err(Failure::Usage)?;
        }
        let judged = rulebook::judge(&options.rules);
        // A mistake is best shown in the file that has it.
        if judged.iter().any(|rule| rule.verdict == Verdict::Unreadable) {
            for source in self.sources() {
                show_mistakes(&rulebook::judge(source.content.text()), &source)?;
            }
        }
        for warning in judged.iter().filter_map(JudgedRule::warning) {
            let help = "it is applied all the same, so the results cannot be trusted";
            show_message(Diagnostic::warning(warning).with_help(help));
        }
        Ok(())
    }
}

fn check_rule_name(name: &str) -> Result<(), String> {
    let names: Vec<_> = rulebook::built_in_rules().into_iter().map(|rule| rule.name).collect();
    if names.contains(&name) {
        return Ok(());
    }
    let is_meant = |full: &&str| full.split_once('.').is_some_and(|(_, short)| short == name);
    let meant: Vec<_> = names.into_iter().filter(is_meant).collect();
    Err(match meant[..] {
        [] => format!("there is no rule `{name}` to leave out; `shaderscope rules` lists them"),
        _ => format!("a rule's name starts with its table, as in `{}`", meant.join("` or `")),
    })
}
