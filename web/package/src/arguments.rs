//! What JavaScript passes in. `types.d.ts` declares the same.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_bytes::ByteBuf;
use shaderscope::{
    Api, Diagnostic, Fault, HlslOptions, Language, Options, RegisterBudget, Source, Stage,
};

#[derive(Deserialize)]
pub struct Input {
    pub name: String,
    pub content: Content,
    pub stage: Option<Stage>,
    pub language: Option<Language>,
    #[serde(flatten)]
    pub unknown: Unknown,
}

/// `deny_unknown_fields` would see none, since serde-wasm-bindgen looks up only the fields that it
/// is asked for.
type Unknown = BTreeMap<String, IgnoredAny>;

#[derive(Deserialize)]
#[serde(untagged, expecting = "an input's content must be a string or a Uint8Array")]
pub enum Content {
    Text(String),
    Bytes(ByteBuf),
}

impl Input {
    pub fn open(self) -> Result<Source, Diagnostic> {
        let bytes = match self.content {
            Content::Text(text) => text.into_bytes(),
            Content::Bytes(bytes) => bytes.into_vec(),
        };
        let source = shaderscope::open_file(&self.name, bytes)?;
        Ok(Source { stage: self.stage, language: self.language, ..source })
    }
}

/// Any field may be `undefined`.
#[derive(Default, Deserialize)]
pub struct Switches {
    wave: Option<u8>,
    ngg: Option<bool>,
    epilogs: Option<bool>,
    skip: Option<Vec<String>>,
    faults: Option<Vec<Fault>>,
    entry: Option<String>,
    validate: Option<bool>,
    api: Option<Api>,
    defines: Option<BTreeMap<String, String>>,
    spec_constants: Option<BTreeMap<String, String>>,
    hlsl: Option<HlslOptions>,
    budget: Option<RegisterBudget>,
    #[serde(flatten)]
    unknown: Unknown,
}

impl TryFrom<Switches> for Options {
    type Error = String;

    fn try_from(switches: Switches) -> Result<Self, String> {
        let Switches {
            wave,
            ngg,
            epilogs,
            skip,
            faults,
            entry,
            validate,
            api,
            defines,
            spec_constants,
            hlsl,
            budget,
            unknown,
        } = switches;
        if let Some(name) = unknown.keys().next() {
            return Err(format!("there is no option `{name}`"));
        }
        if let Some(lanes) = wave.filter(|lanes| ![32, 64].contains(lanes)) {
            return Err(format!("a wave has 32 or 64 lanes, not {lanes}"));
        }
        for pass in skip.iter().flatten() {
            shaderscope::check_optional(pass)?;
        }
        let mut constants_by_id = BTreeMap::new();
        for (id, value) in spec_constants.unwrap_or_default() {
            let Ok(number) = id.parse() else {
                return Err(format!("`{id}` is not the id of a specialisation constant"));
            };
            constants_by_id.insert(number, value);
        }
        Ok(Options {
            wave,
            ngg,
            epilogs: epilogs.unwrap_or_default(),
            skip: skip.unwrap_or_default(),
            faults: faults.unwrap_or_default(),
            entry,
            validate: validate.unwrap_or_default(),
            api,
            defines: defines.into_iter().flatten().collect(),
            spec_constants: constants_by_id,
            hlsl: hlsl.unwrap_or_default(),
            budget: budget.unwrap_or_default(),
            ..Options::default()
        })
    }
}
