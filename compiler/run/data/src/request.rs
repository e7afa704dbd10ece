//! What a run is given.

use std::collections::BTreeMap;

use core_pipeline::{Options, Target};
use core_source::Source;
use serde::{Deserialize, Serialize};

use crate::{
    Blob, BufferInput, BufferSource, FRAMES_PER_SECOND, MeshInput, Orbit, Playback, TextureInput,
    TextureSource, channel_number,
};

/// What to run, and on what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRequest {
    pub sources: Vec<Source>,
    pub options: Options,
    pub target: Target,
    /// Runs the target's last NIR in the interpreter, in place of its machine code in the emulator.
    pub interpret: bool,
    pub inputs: Inputs,
}

#[doc(hidden)]
impl RunRequest {
    /// Whether they differ in nothing but their inputs.
    pub fn has_same_code(&self, other: &Self) -> bool {
        let Self { sources, options, target, interpret, inputs: _ } = self;
        (sources, options, target, interpret)
            == (&other.sources, &other.options, &other.target, &other.interpret)
    }
}

/// What the user has set. Everything else gets a generated value, or the one that the `[test]`
/// section gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inputs {
    /// In seconds, for uniforms such as `iTime` and `time`. It is that of frame 0.
    pub time: f32,
    /// By name; a block's member is `Block.member`.
    pub uniforms: BTreeMap<String, Vec<f64>>,
    /// The picture's width and height. A `.shader_test` with commands has its own.
    pub size: [u32; 2],
    /// Of a dispatch, or of a draw of meshlets.
    pub workgroups: [u32; 3],
    /// Gives each meshlet a colour of its own, in place of running the fragment shader.
    #[doc(hidden)]
    pub shows_meshlets: bool,
    /// By `SET.BINDING`, or by the block's name where several buffers have that number.
    #[doc(hidden)]
    pub buffers: BTreeMap<String, BufferInput>,
    /// By name. In a Shadertoy project, a name such as `Buffer A.iChannel0` is for one tab alone.
    #[doc(hidden)]
    pub textures: BTreeMap<String, TextureInput>,
    #[doc(hidden)]
    pub mesh: MeshInput,
    /// Unset until the user moves it.
    #[doc(hidden)]
    pub camera: Option<Orbit>,
    #[doc(hidden)]
    pub playback: Playback,
}

impl Default for Inputs {
    fn default() -> Self {
        Self {
            time: 0.0,
            uniforms: BTreeMap::new(),
            size: [256, 256],
            workgroups: [1, 1, 1],
            shows_meshlets: false,
            buffers: BTreeMap::new(),
            textures: BTreeMap::new(),
            mesh: MeshInput::MadeUp,
            camera: None,
            playback: Playback::default(),
        }
    }
}

#[doc(hidden)]
impl Inputs {
    /// Of a picture, in pixels.
    pub const MAX_SIDE: u32 = 2048;

    /// The time of the frame that is shown.
    pub fn now(&self) -> f32 {
        self.time + self.playback.frame as f32 / FRAMES_PER_SECOND as f32
    }

    /// The camera that feeds the matrices. A made-up mesh has none until the user moves it.
    pub fn orbit(&self) -> Option<Orbit> {
        self.camera.or((self.mesh != MeshInput::MadeUp).then(Orbit::default))
    }

    /// Whether they would draw the same as `other` in all frames before this one.
    pub fn agrees_before(&self, other: &Self, frame: u32) -> bool {
        let timeless = |inputs: &Self| Self { playback: Playback::default(), ..inputs.clone() };
        timeless(self) == timeless(other) && self.playback.agrees_before(&other.playback, frame)
    }

    /// Whether they hold more than a time, uniforms and sizes.
    pub fn has_data(&self) -> bool {
        !self.buffers.is_empty()
            || !self.textures.is_empty()
            || self.orbit().is_some()
            || self.playback != Playback::default()
    }

    /// Each piece of large data, with the name of its file.
    pub fn blobs_mut(&mut self) -> Vec<(&str, &mut Blob)> {
        let mut blobs = Vec::new();
        for buffer in self.buffers.values_mut() {
            if let BufferSource::File(file) = &mut buffer.source {
                blobs.push((&*file.name, &mut file.data));
            }
        }
        for texture in self.textures.values_mut() {
            if let TextureSource::Image(file) = &mut texture.source {
                blobs.push((&*file.name, &mut file.data));
            }
        }
        if let MeshInput::File(file) = &mut self.mesh {
            blobs.push((&*file.name, &mut file.vertices));
            blobs.push((&*file.name, &mut file.indices));
        }
        blobs
    }

    /// Each piece of large data once, however many bindings have it.
    pub fn blobs(&self) -> Vec<Blob> {
        let mut distinct = Vec::new();
        for (_, blob) in self.clone().blobs_mut() {
            if !distinct.contains(blob) {
                distinct.push(blob.clone());
            }
        }
        distinct
    }

    /// The name and size of each file that they hold.
    pub fn files(&self) -> BTreeMap<String, usize> {
        let mut seen = Vec::new();
        let mut files = BTreeMap::new();
        for (name, blob) in self.clone().blobs_mut() {
            let size = files.entry(name.to_owned()).or_default();
            if !seen.contains(blob) {
                *size += blob.size();
                seen.push(blob.clone());
            }
        }
        files
    }

    /// Gives each blob its bytes from among these, and tells whether all have them now.
    pub fn attach(&mut self, among: &[Blob]) -> bool {
        let mut is_whole = true;
        for (_, blob) in self.blobs_mut() {
            is_whole &= blob.attach(among);
        }
        is_whole
    }

    /// What one tab of a project is given, with its channels under their plain names. `buffers`
    /// are those that the project has.
    pub fn for_tab(&self, tab: &str, buffers: &[u8]) -> Self {
        let mut textures = BTreeMap::new();
        // Tabs that came as files say nothing of their channels, and this is the usual wiring.
        for &buffer in buffers {
            let source = TextureSource::Buffer(buffer);
            textures.insert(format!("iChannel{buffer}"), TextureInput::of(source));
        }
        textures.extend(self.textures.clone());
        for (name, texture) in &self.textures {
            if let Some((owner, channel)) = name.split_once('.')
                && owner == tab
                && channel_number(channel).is_some()
            {
                textures.insert(channel.to_owned(), texture.clone());
            }
        }
        Self { textures, ..self.clone() }
    }
}
