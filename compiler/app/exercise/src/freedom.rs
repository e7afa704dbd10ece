//! What an exercise lets a student change.
//!
//! The variant that is checked starts as the original, and takes from the answer only what is
//! listed. So a switch that nobody thought of, or that a later release adds, is not allowed.

use link::Variant;
use strum::{EnumString, VariantNames};

#[derive(Clone, Copy, Debug, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Freedom {
    Source,
    Constants,
    Chip,
    Wave,
    Ngg,
    Epilogs,
    Passes,
    Order,
    Rules,
    Budget,
}

impl Freedom {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Source => "the source",
            Self::Constants => "macros and specialisation constants under Options",
            Self::Chip => "the chip",
            Self::Wave => "the wave size",
            Self::Ngg => "the NGG switch",
            Self::Epilogs => "the epilog switch",
            Self::Passes => "which passes run",
            Self::Order => "the order of the passes",
            Self::Rules => "the algebraic rules",
            Self::Budget => "the register budget",
        }
    }

    fn take(self, checked: &mut run_data::Variant, answer: &Variant) {
        let options = &mut checked.options;
        let given = answer.options.clone();
        match self {
            Self::Source => checked.sources = answer.sources.clone(),
            Self::Constants => {
                options.defines = given.defines;
                options.spec_constants = given.spec_constants;
            }
            // The goals speak of one family's listings and figures.
            Self::Chip => checked.target = answer.chips.of(checked.target.family()),
            Self::Wave => options.wave = given.wave,
            Self::Ngg => options.ngg = given.ngg,
            Self::Epilogs => options.epilogs = given.epilogs,
            Self::Passes => options.skip = given.skip,
            Self::Order => options.order = given.order,
            Self::Rules => {
                options.rules = given.rules;
                options.skip_rules = given.skip_rules;
            }
            Self::Budget => options.budget = given.budget,
        }
    }
}

/// The variant to check, and a sentence on each part of the answer that was left out of it.
pub fn allowed(
    freedoms: &[Freedom],
    original: &run_data::Variant,
    answer: &Variant,
) -> (run_data::Variant, Vec<String>) {
    let mut checked = original.clone();
    for freedom in freedoms {
        freedom.take(&mut checked, answer);
    }

    let mut ignored = Vec::new();
    if checked.sources != answer.sources {
        ignored.push("Changes to the source do not count here.".to_owned());
    }
    if checked.target != answer.chips.of(checked.target.family()) {
        ignored.push(format!("Another chip does not count: this is for {}.", checked.target));
    }
    if checked.options != answer.options {
        let options = link::describe_options(&checked.options);
        let used = if options.is_empty() { "the defaults".to_owned() } else { code(&options) };
        ignored.push(format!("Other options do not count: this is checked with {used}."));
    }
    (checked, ignored)
}

/// The text on one line, between backticks.
pub fn code(text: &str) -> String {
    format!("`{}`", text.replace('`', "'").split_whitespace().collect::<Vec<_>>().join(" "))
}
