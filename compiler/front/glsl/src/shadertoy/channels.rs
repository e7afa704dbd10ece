//! Finds the types of a toy's channels. On Shadertoy they are settings of the page, and not in the
//! text.
//!
//! Each trial checks the toy with one choice of types. An error in a statement that names some
//! channels rules out every choice that gives those channels the same types, so few trials are
//! needed.

use core_source::Span;
use hir::Program;
use preprocess::{Report, Token};

use super::uniforms::{CHANNELS, ChannelTypes, Uniforms};
use crate::check::check;
use crate::source::Preprocessed;
use crate::syntax::parse;

/// The likeliest first. A channel that is only ever looked up by a `vec3` is taken for a cube.
const TYPES: [&str; 3] = ["sampler2D", "samplerCube", "sampler3D"];

/// The search stops once its trials have read this many tokens, which only a huge toy with a
/// mistake reaches.
const MOST_TOKENS_TRIED: usize = 1 << 21;

/// A statement that names channels.
struct Use<'t> {
    tokens: &'t [Token],
    channels: Vec<usize>,
}

impl Use<'_> {
    fn is_blamed_by(&self, errors: &[Span]) -> bool {
        let starts_at = |token: &Token, error: &Span| {
            token.span.file == error.file && token.span.start == error.start
        };
        errors.iter().any(|error| self.tokens.iter().any(|token| starts_at(token, error)))
    }

    /// Whether it makes any difference here which of the two choices is taken.
    fn tells_apart(&self, one: &ChannelTypes, other: &ChannelTypes) -> bool {
        self.channels.iter().any(|&channel| one[channel] != other[channel])
    }
}

/// Obeys `#pragma shadertoy_channel(0, sampler3D)`, since no use need tell a volume from a cube.
pub fn declare_channel(unit: &mut Preprocessed, pragma: &[Token], report: &mut Report) {
    let words: Vec<&str> = pragma.iter().map(|token| &*token.text).collect();
    if let [_, "(", number, ",", name, ")"] = words[..]
        && let Ok(channel @ 0..4) = number.parse::<usize>()
        && let Some(ty) = TYPES.into_iter().find(|ty| *ty == name)
    {
        unit.channel_types[channel] = Some(ty);
    } else {
        report.error(pragma[0].span, "write this as `#pragma shadertoy_channel(0, sampler3D)`");
    }
}

/// The first choice that suits every use, or else the one with the fewest errors.
pub fn infer(source: &Preprocessed, uniforms: &Uniforms) -> ChannelTypes {
    let uses = find_uses(&source.tokens, uniforms);
    let mut choices = all_choices();
    for (channel, declared) in source.channel_types.iter().enumerate() {
        choices.retain(|choice| declared.is_none_or(|ty| ty == choice[channel]));
    }
    let mut best = choices[0];
    if uses.is_empty() {
        return best;
    }
    let mut fewest_errors = usize::MAX;
    for _ in 0..MOST_TOKENS_TRIED.div_ceil(source.tokens.len()) {
        let Some(&choice) = choices.first() else { break };
        let errors = errors_with(source, uniforms, choice);
        for misuse in uses.iter().filter(|it| it.is_blamed_by(&errors)) {
            choices.retain(|other| misuse.tells_apart(other, &choice));
        }
        // No use ruled it out, so any errors are about something else.
        if choices.first() == Some(&choice) {
            return choice;
        }
        if errors.len() < fewest_errors {
            fewest_errors = errors.len();
            best = choice;
        }
    }
    best
}

/// Counts in base 3, with a digit for each channel.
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
