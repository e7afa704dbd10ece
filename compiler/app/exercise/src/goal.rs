//! A goal is a limit on a number: one of the compiler's figures, something that a run measures, or
//! how many instructions match a pattern. "Present" is at least one, and "absent" is none.

use run_data::Cost;
use strum::{Display, EnumString, VariantNames};

use crate::notation::one_of;
use crate::pattern::Pattern;

#[derive(Clone, Debug)]
pub struct Goal {
    pub line: usize,
    pub quantity: Quantity,
    relation: Relation,
    bound: Bound,
}

#[derive(Clone, Debug)]
pub enum Quantity {
    /// By the name that the ISA pane gives it.
    Figure(String),
    Measured(Measure),
    Count(Pattern),
}

/// What the profile finds in one run.
#[derive(Clone, Copy, Debug, Display, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    RunCycles,
    Issued,
    ActiveLanes,
    CacheLines,
    LdsConflicts,
}

impl Measure {
    pub fn of(self, cost: &Cost) -> f64 {
        match self {
            Self::RunCycles => cost.cycles.sum().round(),
            Self::Issued => cost.counts.issued as f64,
            Self::ActiveLanes => cost.active_lanes(),
            Self::CacheLines => cost.counts.cache_lines as f64,
            Self::LdsConflicts => cost.counts.lds_conflicts as f64,
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::RunCycles => "Cycles of a run",
            Self::Issued => "Instructions issued in a run",
            Self::ActiveLanes => "The share of lanes that are active in a run",
            Self::CacheLines => "Cache lines touched in a run",
            Self::LdsConflicts => "Bank conflicts in a run",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, EnumString, VariantNames)]
enum Relation {
    #[strum(serialize = "<")]
    Below,
    #[strum(serialize = "<=")]
    AtMost,
    #[strum(serialize = "=")]
    Exactly,
    #[strum(serialize = ">=")]
    AtLeast,
    #[strum(serialize = ">")]
    Above,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bound {
    Number(f64),
    /// Of the original's value. Such a limit outlasts changes to the compiler.
    Percent(f64),
}

impl Bound {
    fn parse(text: &str) -> Result<Self, String> {
        let digits = text.strip_suffix('%');
        let number = digits.unwrap_or(text).trim().parse().ok();
        let Some(number) = number.filter(|number: &f64| number.is_finite() && *number >= 0.0)
        else {
            return Err(format!("`{text}` is neither a number, nor a percentage such as `80%`"));
        };
        Ok(if digits.is_some() { Self::Percent(number) } else { Self::Number(number) })
    }
}

impl Goal {
    /// `vgprs <= 24`, or `isa image_sample < 100%`.
    pub fn limit(line: usize, text: &str) -> Result<Self, String> {
        const SIGNS: [char; 3] = ['<', '=', '>'];
        let last_sign = text.rfind(SIGNS).ok_or("a limit looks like `vgprs <= 24`")?;
        let (left, bound) = text.split_at(last_sign + 1);
        let subject = left.trim_end_matches(SIGNS);
        let relation = one_of(&left[subject.len()..], "comparison")?;

        let subject = subject.trim();
        let quantity = if subject.contains(char::is_whitespace) {
            Quantity::Count(Pattern::parse(subject)?)
        } else {
            let name = subject.to_lowercase();
            name.parse().map_or(Quantity::Figure(name), Quantity::Measured)
        };
        Ok(Self { line, quantity, relation, bound: Bound::parse(bound.trim())? })
    }

    pub fn present(line: usize, pattern: &str) -> Result<Self, String> {
        let quantity = Quantity::Count(Pattern::parse(pattern)?);
        Ok(Self { line, quantity, relation: Relation::Above, bound: Bound::Number(0.0) })
    }

    pub fn absent(line: usize, pattern: &str) -> Result<Self, String> {
        Ok(Self { relation: Relation::Exactly, ..Self::present(line, pattern)? })
    }

    pub fn pattern(&self) -> Option<&Pattern> {
        match &self.quantity {
            Quantity::Count(pattern) => Some(pattern),
            _ => None,
        }
    }

    /// `original` is the original's value, here and below.
    fn threshold(&self, original: f64) -> f64 {
        match self.bound {
            Bound::Number(number) => number,
            Bound::Percent(percent) => original * percent / 100.0,
        }
    }

    pub fn is_met(&self, value: f64, original: f64) -> bool {
        let threshold = self.threshold(original);
        match self.relation {
            Relation::Below => value < threshold,
            Relation::AtMost => value <= threshold,
            Relation::Exactly => value == threshold,
            Relation::AtLeast => value >= threshold,
            Relation::Above => value > threshold,
        }
    }

    /// Such as `` `vgprs`: at most 24 ``.
    pub fn in_words(&self, original: f64) -> String {
        let subject = match &self.quantity {
            Quantity::Figure(name) => format!("`{name}`"),
            Quantity::Measured(measure) => measure.in_words().to_owned(),
            Quantity::Count(Pattern { level, selector }) => match (self.relation, self.bound) {
                (Relation::Exactly, Bound::Number(0.0)) => {
                    return format!("No {selector} in {level}");
                }
                (Relation::Above, Bound::Number(0.0)) => {
                    return format!("At least one {selector} in {level}");
                }
                _ => format!("The count of {selector} in {level}"),
            },
        };

        // A whole number is told the nearest whole limit that means the same.
        let threshold = self.threshold(original);
        let is_whole = !matches!(self.quantity, Quantity::Measured(Measure::ActiveLanes));
        let (relation, nearest_whole) = match self.relation {
            Relation::Below => ("less than", threshold.ceil()),
            Relation::AtMost => ("at most", threshold.floor()),
            Relation::Exactly => ("exactly", threshold),
            Relation::AtLeast => ("at least", threshold.ceil()),
            Relation::Above => ("more than", threshold.floor()),
        };
        format!(
            "{subject}: {relation} {}",
            number(if is_whole { nearest_whole } else { threshold })
        )
    }
}

/// With no more than three decimals.
pub fn number(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}
