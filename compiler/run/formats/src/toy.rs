//! Shadertoy's JSON, as its API gives it and as its editor and its export do.
//!
//! | | The API | The editor |
//! |---|---|---|
//! | A shader | `{"Shader": {...}}` | `{...}`, alone or in a list |
//! | What an input is, and its file | `ctype`, `src` | `type`, `filepath` |
//! | An `id` | A number | A string |

use std::collections::BTreeMap;

use core_source::{Diagnostic, Source};
use run_data::{TextureInput, TextureSource};
use serde::Deserialize;
use serde_json::Value;
use shadertoy::{BUFFERS, Tab};

use crate::{Result, extension, file_name, text, unreadable};

/// The ids that the API and the editor give the outputs of Buffers A to D.
const BUFFER_IDS: [(u64, &str); BUFFERS] =
    [(257, "4dXGR8"), (258, "XsXGR8"), (259, "4sXGR8"), (260, "XdfGR8")];

/// One shader of the site.
pub struct Toy {
    pub name: String,
    /// A file for each tab, with the Image tab first.
    pub sources: Vec<Source>,
    /// For [`run_data::Inputs::textures`].
    pub textures: BTreeMap<String, TextureInput>,
}

#[derive(Deserialize)]
struct Pass {
    code: String,
    name: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    #[serde(default)]
    inputs: Vec<Input>,
    #[serde(default)]
    outputs: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    channel: u8,
    id: Value,
    ctype: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    src: Option<String>,
    filepath: Option<String>,
    sampler: Value,
}

pub fn is_export(path: &str) -> bool {
    extension(path) == "json"
}

/// Gives at least one toy.
pub fn read(path: &str, bytes: &[u8]) -> Result<Vec<Toy>> {
    let name = file_name(path);
    crate::check_size(name, bytes.len() as u64)?;
    let json: Value = serde_json::from_str(&text(bytes)).map_err(|why| unreadable(name, why))?;
    let listed = json.as_array().or_else(|| json["shaders"].as_array());
    let mut toys = Vec::new();
    for entry in listed.map_or(std::slice::from_ref(&json), Vec::as_slice) {
        let shader = entry.get("Shader").unwrap_or(entry);
        let Some(passes) = shader.get("renderpass") else { continue };
        let passes = Vec::<Pass>::deserialize(passes).map_err(|why| unreadable(name, why))?;
        let title = shader["info"]["name"].as_str().unwrap_or(name);
        toys.push(toy(title, &passes).map_err(|why| unreadable(name, why))?);
    }
    if toys.is_empty() {
        let message = format!("{name} is no export of Shadertoy's: it has no `renderpass`");
        return Err(Diagnostic::error(message));
    }
    Ok(toys)
}

fn toy(title: &str, passes: &[Pass]) -> std::result::Result<Toy, String> {
    let mut tabs = BTreeMap::new();
    let mut common = None;
    for pass in passes {
        let tab = match pass.kind.as_deref() {
            Some("common") => {
                common = Some(Source::text("Common.glsl", &pass.code));
                continue;
            }
            Some("buffer") => buffer_tab(pass, &tabs).ok_or("it has more than four buffers")?,
            Some("cubemap") => Tab::Cube,
            Some("sound") => Tab::Sound,
            // The oldest toys have one pass, of no type.
            Some("image") | None => Tab::Image,
            Some(other) => return Err(format!("`{title}` has a pass of the type `{other}`")),
        };
        if tabs.insert(tab, pass).is_some() {
            return Err(format!("`{title}` has two {tab} tabs"));
        }
    }
    let image = tabs.get(&Tab::Image).ok_or_else(|| format!("`{title}` has no Image tab"))?;

    let mut sources = vec![source(Tab::Image, image)];
    sources.extend(common);
    let mut textures = BTreeMap::new();
    for (&tab, pass) in &tabs {
        if tab != Tab::Image {
            sources.push(source(tab, pass));
        }
        for channel in 0..4 {
            let name = format!("iChannel{channel}");
            let texture = match pass.inputs.iter().find(|input| input.channel == channel) {
                Some(input) => input.texture(&tabs),
                None if pass.code.contains(&name) => TextureInput::of(TextureSource::Black),
                None => continue,
            };
            textures.insert(if tabs.len() > 1 { format!("{tab}.{name}") } else { name }, texture);
        }
    }
    Ok(Toy { name: title.to_owned(), sources, textures })
}

/// By its name, else by its output, else the first that is free.
fn buffer_tab(pass: &Pass, taken: &BTreeMap<Tab, &Pass>) -> Option<Tab> {
    let named = pass.name.as_deref().and_then(Tab::named).filter(|it| matches!(it, Tab::Buffer(_)));
    let by_output = || Some(Tab::Buffer(buffer_with_id(&pass.outputs.first()?["id"])?));
    let free = || (0..BUFFERS as u8).map(Tab::Buffer).find(|tab| !taken.contains_key(tab));
    named.or_else(by_output).or_else(free)
}

fn buffer_with_id(id: &Value) -> Option<u8> {
    let index = BUFFER_IDS.iter().position(|&(number, text)| *id == number || *id == text)?;
    Some(index as u8)
}

/// A pragma at the end, where it moves no line, keeps what the text cannot show: that a channel
/// is a volume.
fn source(tab: Tab, pass: &Pass) -> Source {
    let mut code = pass.code.clone();
    for input in pass.inputs.iter().filter(|input| input.kind() == "volume" && input.channel < 4) {
        code += &format!("\n#pragma shadertoy_channel({}, sampler3D)\n", input.channel);
    }
    Source::text(format!("{tab}.glsl"), code)
}

impl Input {
    fn kind(&self) -> &str {
        self.ctype.as_deref().or(self.kind.as_deref()).unwrap_or("texture")
    }

    fn texture(&self, tabs: &BTreeMap<Tab, &Pass>) -> TextureInput {
        let path = self.src.as_deref().or(self.filepath.as_deref()).unwrap_or_default();
        // The site names its files by long hashes.
        let lacking =
            |what: &str| Some(format!("{what} {:.12}", file_name(path)).trim().to_owned());
        let (source, lacks) = match self.kind() {
            "keyboard" => (TextureSource::Keyboard, None),
            "buffer" => match self.buffer(path, tabs) {
                Some(index) => (TextureSource::Buffer(index), None),
                None => (TextureSource::Black, Some("an unknown buffer".to_owned())),
            },
            // Most of the site's PNGs are noise, and its JPEGs are photographs.
            "texture" if extension(path) == "png" => (TextureSource::Noise, lacking("the picture")),
            "texture" => (TextureSource::MadeUp, lacking("the picture")),
            "volume" => (TextureSource::Noise, lacking("the volume")),
            "cubemap" => (TextureSource::MadeUp, lacking("the cube map")),
            "video" => (TextureSource::MadeUp, lacking("the video")),
            "webcam" => (TextureSource::MadeUp, Some("the webcam".to_owned())),
            "mic" => (TextureSource::Noise, Some("the microphone".to_owned())),
            "music" | "musicstream" => (TextureSource::Noise, lacking("the music")),
            other => (TextureSource::MadeUp, lacking(other)),
        };
        let usual = TextureInput::of(source);
        let word = |key: &str| self.sampler[key].as_str().unwrap_or_default();
        // The site writes its Booleans as strings.
        let switch = |key: &str| self.sampler[key].as_bool().or_else(|| word(key).parse().ok());
        TextureInput {
            filter: word("filter").parse().unwrap_or(usual.filter),
            wrap: word("wrap").parse().unwrap_or(usual.wrap),
            flip: switch("vflip"),
            srgb: switch("srgb").unwrap_or(false),
            lacks,
            ..usual
        }
    }

    /// The buffer whose output has this input's id. Failing that, the id or the path of the
    /// buffer's thumbnail, such as `buffer01.png`, tells.
    fn buffer(&self, path: &str, tabs: &BTreeMap<Tab, &Pass>) -> Option<u8> {
        for (&tab, pass) in tabs {
            if let Tab::Buffer(index) = tab
                && pass.outputs.iter().any(|output| !self.id.is_null() && output["id"] == self.id)
            {
                return Some(index);
            }
        }
        let is_in_path = |index: &u8| path.ends_with(&format!("buffer0{index}.png"));
        buffer_with_id(&self.id).or_else(|| (0..BUFFERS as u8).find(is_in_path))
    }
}
