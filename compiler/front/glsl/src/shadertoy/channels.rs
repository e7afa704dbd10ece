//! Finds the types of a toy's channels. On Shadertoy they are settings of the page, and not in the text.
//!
//! Each trial checks the toy with one choice of types. An error in a statement that names some channels rules out
//! every choice that gives those channels the same types, so few trials are needed.

use core_source::Span;

use super::uniforms::Uniforms;
use crate::check::check;
use crate::hir::Program;
use crate::preprocess::Preprocessed;
use crate::report::Report;
use crate::syntax::parse;
use crate::token::Token;

pub const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// The likeliest first. A channel that is only ever looked up by a `vec3` is taken for a cube.
const TYPES: [&str; 3] = ["sampler2D", "samplerCube", "sampler3D"];

/// The search stops once its trials have read this many tokens, which only a huge toy with a mistake reaches.
const MOST_TOKENS_TRIED: usize = 1 << 21;

pub type ChannelTypes = [&'static str; 4];

/// A statement that names channels.
struct Use<'t> {
    tokens: &'t [Token],
    channels: Vec<usize>,
}

impl Use<'_> {
    fn is_blamed_by(&self, error: Span) -> bool {
        self.tokens
            .iter()
            .any(|token| token.span.file == error.file && token.span.start == error.start)
    }
}

/// The first choice that suits every use, or else the one with the fewest errors.
pub fn infer(source: &Preprocessed, uniforms: &Uniforms) -> ChannelTypes {
    let uses = find_uses(&source.tokens, uniforms);
    let mut choices = all_choices();
    let mut best = (usize::MAX, choices[0]);
    if uses.is_empty() {
        return choices[0];
    }
    for _ in 0..MOST_TOKENS_TRIED.div_ceil(source.tokens.len()) {
        let Some(&choice) = choices.first() else { break };
        let errors = errors_with(source, uniforms, choice);
        for misuse in uses.iter().filter(|it| errors.iter().any(|&error| it.is_blamed_by(error))) {
            choices.retain(|other| {
                misuse.channels.iter().any(|&channel| other[channel] != choice[channel])
            });
        }
        if choices.first() == Some(&choice) {
            return choice;
        }
        if errors.len() < best.0 {
            best = (errors.len(), choice);
        }
    }
    best.1
}

fn all_choices() -> Vec<ChannelTypes> {
    let digit = |number: usize, place: usize| number / TYPES.len().pow(place as u32) % TYPES.len();
    let count = TYPES.len().pow(CHANNELS.len() as u32);
    (0..count).map(|number| std::array::from_fn(|channel| TYPES[digit(number, channel)])).collect()
}

fn find_uses<'t>(tokens: &'t [Token], uniforms: &Uniforms) -> Vec<Use<'t>> {
    let supplied: Vec<usize> =
        (0..CHANNELS.len()).filter(|&it| uniforms.first_use(CHANNELS[it]).is_some()).collect();
    let mut uses = Vec::new();
    for statement in tokens.split(|token| token.is(";") || token.is("{") || token.is("}")) {
        let is_named = |channel: &usize| statement.iter().any(|token| token.is(CHANNELS[*channel]));
        let channels: Vec<usize> = supplied.iter().copied().filter(is_named).collect();
        if !channels.is_empty() {
            uses.push(Use { tokens: statement, channels });
        }
    }
    uses
}

fn errors_with(source: &Preprocessed, uniforms: &Uniforms, types: ChannelTypes) -> Vec<Span> {
    let mut trial = source.clone();
    trial.prepend(uniforms.header(&source.language, types));
    let mut report = Report::default();
    let tree = parse(&trial, &mut report);
    check(&tree, &trial, &mut Program::default(), &mut report);
    report.finish().iter().filter(|it| it.is_error()).filter_map(|error| error.span).collect()
}
