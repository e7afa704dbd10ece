//! What an exercise lets a student change.
//!
//! The variant that is checked starts as the original, and takes from the answer only what is
//! listed. So a switch that nobody thought of, or that a later release adds, is not allowed.

use core_session::IrKind;
use core_source::Source;
use link::Variant;
use request::CopyHeader;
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
    Nir,
    Aco,
    Isa,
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
            Self::Nir => "a copy of the NIR",
            Self::Aco => "a copy of the ACO IR",
            Self::Isa => "a copy of the ISA",
        }
    }

    /// The listing that it allows a copy of.
    pub fn copied(self) -> Option<IrKind> {
        match self {
            Self::Nir => Some(IrKind::Nir),
            Self::Aco => Some(IrKind::Aco),
            Self::Isa => Some(IrKind::Isa),
            _ => None,
        }
    }

    fn take(self, checked: &mut run_data::Variant, answer: &Variant) {
        let options = &mut checked.options;
        let given = answer.options.clone();
        match self {
            Self::Source => checked.sources = answer.clone().original().sources,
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
            // Copies come after the sources, whichever those are.
            Self::Nir | Self::Aco | Self::Isa => {}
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
    if checked.sources != answer.clone().original().sources {
        ignored.push("Changes to the source do not count here.".to_owned());
    }
    let is_allowed = |copy: &&Source| {
        let header = copy.copy_header().and_then(|line| line.parse::<CopyHeader>().ok());
        header.is_some_and(|header| freedoms.iter().any(|it| it.copied() == Some(header.kind)))
    };
    let (copies, others): (Vec<_>, Vec<_>) =
        answer.sources.iter().filter(|source| source.is_copy()).partition(is_allowed);
    // Without the language that the answer chose for it, which could make it a shader.
    checked.sources.extend(copies.iter().map(|it| Source::text(&it.name, it.content.text())));
    if let Some(copy) = others.first() {
        ignored.push(format!("The copy {} does not count here.", code(&copy.name)));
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
