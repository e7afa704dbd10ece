//! What the rules pane and its banner ask of a worker, and what they are given to draw.

use std::ops::Range;

use core_pipeline::{Family, Stage};
use core_session::PassRef;
use link::Variant;
use run_data::SourceLine;
use serde::{Deserialize, Serialize};

use crate::Shared;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum RulesJob {
    /// Tries the user's rules, which are in this text.
    Judge(String),
    /// The same, and finds which rules fire for one family's chip.
    Survey(Box<Variant>, Family),
}

#[derive(Serialize, Deserialize)]
pub enum RulesReply {
    Judged(Judgement),
    Surveyed(Shared<Survey>),
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    /// The text that was judged.
    pub text: String,
    /// How many lines are rules, readable or not.
    pub rules: usize,
    /// A sentence for each rule that may change results.
    pub warnings: Vec<String>,
    /// The text with those rules made comments.
    pub without_wrong: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Survey {
    /// The text of the user's rules, which they may have changed since.
    pub text: String,
    pub own: Vec<OwnRow>,
    /// Those that fired or are off come first.
    pub built_in: Vec<BuiltInRow>,
    /// Why a rule was not applied, or nothing was counted.
    pub notes: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnRow {
    /// Its name, or its line if it cannot be read.
    pub title: String,
    /// The class of its style: `unreadable`, `wrong`, `untested` or `holds`.
    pub class: String,
    /// The verdict in a word or two.
    pub verdict: String,
    pub message: String,
    pub help: Option<String>,
    /// The bytes of the text to underline.
    pub mark: Option<Range<usize>>,
    pub uses: Uses,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BuiltInRow {
    pub name: String,
    pub text: String,
    pub uses: Uses,
}

/// Where a rule fired.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Uses {
    /// Such as `fired 3 times`. Empty if there is nothing to say.
    pub summary: String,
    pub lines: Vec<SourceLine>,
    /// The first few runs of a pass, each with a label.
    pub runs: Vec<(String, Option<Stage>, PassRef)>,
}
