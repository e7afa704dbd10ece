//! What the checker says of an answer.

/// In all its texts, backticks mark code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub conditions: Vec<Condition>,
    /// On the changes that did not count.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// What is asked.
    pub goal: String,
    /// What the answer has.
    pub found: String,
    /// `None` if it was not judged.
    pub holds: Option<bool>,
}

impl Condition {
    pub(crate) fn judged(goal: impl Into<String>, found: impl Into<String>, holds: bool) -> Self {
        Self { goal: goal.into(), found: found.into(), holds: Some(holds) }
    }

    pub(crate) fn unjudged(goal: impl Into<String>, found: impl Into<String>) -> Self {
        Self { goal: goal.into(), found: found.into(), holds: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Grade {
    Pass,
    Fail,
    /// Only the lecturer's copy of the lesson has the answer.
    Unmarked,
}

impl Verdict {
    pub fn grade(&self) -> Grade {
        if self.conditions.iter().any(|condition| condition.holds == Some(false)) {
            Grade::Fail
        } else if self.conditions.iter().all(|condition| condition.holds == Some(true)) {
            Grade::Pass
        } else {
            Grade::Unmarked
        }
    }
}
