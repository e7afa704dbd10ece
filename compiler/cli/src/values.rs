//! Parsers for the values of options. Each lists what it takes, in `--help` and in completions.

use std::ffi::OsStr;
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

/// A parser that takes more than the values that it lists.
#[derive(Clone)]
struct Listing<P> {
    parser: P,
    listed: Vec<PossibleValue>,
}

impl<P: TypedValueParser> TypedValueParser for Listing<P> {
    type Value = P::Value;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<P::Value, clap::Error> {
        self.parser.parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.listed.iter().cloned()))
    }
}

/// Takes what `parse` does, and lists `listed`.
pub fn listing<T, E>(
    listed: impl IntoIterator<Item = PossibleValue>,
    parse: fn(&str) -> Result<T, E>,
) -> impl TypedValueParser<Value = T>
where
    T: Clone + Send + Sync + 'static,
    E: Into<Box<dyn std::error::Error + Send + Sync>> + 'static,
{
    Listing { parser: parse, listed: listed.into_iter().collect() }
}

/// A chip, with the products whose names can stand for it.
pub fn chip(target: Target) -> PossibleValue {
    let help = format!("{}: {}", target.architecture(), target.products().join(", "));
    PossibleValue::new(target.to_string()).help(help)
}

pub fn targets() -> impl TypedValueParser<Value = Target> {
    listing(Target::ALL.map(chip), Target::from_str)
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
    one_of([(32, "RDNA only"), (64, "every chip")])
}
