//! Parsers for the values of options. Each lists what it takes, in `--help` and in completions.

use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use shaderscope::{Api, Fault, Stage, Target};

/// Takes the values that are listed, each with a few words about it.
pub fn one_of<T>(
    values: impl IntoIterator<Item = (impl ToString, &'static str)>,
) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: std::error::Error + Send + Sync + 'static> + Clone + Send + Sync + 'static,
{
    let values =
        values.into_iter().map(|(name, about)| PossibleValue::new(name.to_string()).help(about));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<T>())
}

pub fn targets() -> impl TypedValueParser<Value = Target> {
    one_of(Target::ALL.map(|target| (target, target.about())))
}

pub fn stages() -> impl TypedValueParser<Value = Stage> {
    one_of(Stage::ALL.map(|stage| (stage, stage.long_name())))
}

pub fn apis() -> impl TypedValueParser<Value = Api> {
    one_of([(Api::Vulkan, "as for Vulkan"), (Api::OpenGl, "as for OpenGL and ES")])
}

pub fn faults(offered: &'static [Fault]) -> impl TypedValueParser<Value = Fault> {
    one_of(offered.iter().map(|fault| (fault, fault.about())))
}

/// For code that exists already.
pub fn wave_sizes() -> impl TypedValueParser<Value = u8> {
    one_of([(32, ""), (64, "")])
}

/// For code that is to be compiled.
pub fn wave_sizes_with_chips() -> impl TypedValueParser<Value = u8> {
    one_of([(32, "gfx1030 and gfx1100 only"), (64, "every chip")])
}
