//! The options that give a run its data. Every command that runs or shares a pipeline takes them.

mod syntax;

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use link::Workspace;
use shaderscope::Diagnostic;
use shaderscope::run::{
    BufferInput, BufferSource, Dispatch, Inputs, Interface, MAX_DATA_BYTES, MAX_FRAMES, MeshInput,
    Number, Orbit, TextureFilter, TextureInput, TextureSource, TextureWrap,
};

use crate::failure::{Failure, Outcome, show_report};
use crate::files::read_up_to;
use crate::requests::{request, run_request};
pub use syntax::named;

#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct DataFlags {
    /// Fill a buffer from a .npy, .csv or .bin; or with zeros[:N], ramp[:N] or noise[:N[:SEED]]
    #[arg(long, value_name = "SET.BINDING=FILE", value_parser = named)]
    buffer: Vec<(String, String)>,
    /// Set one value in a buffer, as in '0.1:bodies[3].speed=0,1,0'
    #[arg(long, value_name = "SET.BINDING:MEMBER=VALUE", value_parser = syntax::edit)]
    edit: Vec<(String, String, String)>,
    /// Set a uniform or a push constant; a matrix goes column by column
    #[arg(long, value_name = "NAME=VALUE", value_parser = syntax::uniform)]
    uniform: Vec<(String, Vec<Number>)>,
    /// Fill a texture from a PNG or JPEG; or with noise, black, keyboard, or buffer-a to buffer-d
    #[arg(long, value_name = "NAME=FILE", value_parser = named)]
    texture: Vec<(String, String)>,
    /// nearest, linear or mipmap; without a name, for every texture [default: mipmap]
    #[arg(long, value_name = "[NAME=]FILTER", value_parser = syntax::setting::<TextureFilter>)]
    filter: Vec<(Option<String>, TextureFilter)>,
    /// repeat, clamp or mirror; without a name, for every texture [default: repeat]
    #[arg(long, value_name = "[NAME=]WRAP", value_parser = syntax::setting::<TextureWrap>)]
    wrap: Vec<(Option<String>, TextureWrap)>,
    /// Draw a quad, a cube, a sphere, or a .gltf, .glb or .obj file
    #[arg(long)]
    mesh: Option<String>,
    /// Where the camera is, in degrees and in radii of the mesh [default: 30,20,3]
    #[arg(long, value_name = "YAW,PITCH,DISTANCE[,transposed]", value_parser = syntax::camera)]
    #[arg(allow_hyphen_values = true)]
    camera: Option<Orbit>,
    /// The workgroups to dispatch, or those of a task or mesh shader to draw [default: 1,1,1]
    #[arg(long, value_name = "X,Y,Z", value_parser = syntax::groups)]
    groups: Option<[u32; 3]>,
    /// Give each meshlet a colour of its own, in place of running the fragment shader
    #[arg(long)]
    meshlets: bool,
    /// The picture's size [default: 256x256]
    #[arg(long, value_name = "WxH", value_parser = syntax::size)]
    size: Option<[u32; 2]>,
    /// The time of the first frame [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = syntax::finite, allow_negative_numbers = true)]
    time: Option<f32>,
    /// Show the last of N frames, which are a sixtieth of a second apart [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_FRAMES)))]
    frames: Option<u32>,
    /// Hold the mouse down at this pixel from a frame on, or let it go with up@FRAME
    #[arg(long, value_name = "X,Y[@FRAME]", value_parser = syntax::mouse)]
    mouse: Vec<(u32, Option<[f32; 2]>)>,
    /// The keys that are down from a frame on, as in left,space@10; none, as in @20
    #[arg(long, value_name = "KEYS[@FRAME]", value_parser = syntax::keys)]
    keys: Vec<(u32, Vec<u8>)>,
}

/// For the commands that run several variants of a kernel.
#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct DispatchFlag {
    /// Dispatch as many workgroups as cover these invocations, whatever size a workgroup has
    #[arg(long, value_name = "X,Y,Z", value_parser = syntax::groups, conflicts_with = "groups")]
    invocations: Option<[u32; 3]>,
}

impl DispatchFlag {
    /// What this option or the data's `--groups` asks for, if either is given.
    pub fn of(&self, data: Option<&DataFlags>) -> Option<Dispatch> {
        let groups = data.and_then(|data| data.groups);
        self.invocations.map(Dispatch::Invocations).or(groups.map(Dispatch::Workgroups))
    }
}

fn read_data(path: &str) -> Result<Vec<u8>, Diagnostic> {
    read_up_to(Path::new(path), MAX_DATA_BYTES)
}

impl DataFlags {
    /// The files that the options name. Some may be no files, but fills.
    pub fn files(&self) -> Vec<PathBuf> {
        let values = self.buffer.iter().chain(&self.texture).map(|(_, value)| value);
        let mut files: Vec<PathBuf> = values.chain(&self.mesh).map(PathBuf::from).collect();
        // A glTF's buffers are files of their own, and only reading it tells which.
        if let Some(mesh) = &self.mesh {
            let _ = read_mesh(mesh, &mut files);
        }
        files
    }

    /// Puts the data on top of what a link or a project brought.
    pub fn add_to(&self, mut workspace: Workspace) -> Outcome<Workspace> {
        self.add_playback(&mut workspace.inputs);
        let has_names =
            !(self.buffer.is_empty() && self.edit.is_empty() && self.uniform.is_empty());
        let has_textures =
            !(self.texture.is_empty() && self.filter.is_empty() && self.wrap.is_empty());
        if !has_names && !has_textures && self.mesh.is_none() {
            return Ok(workspace);
        }
        let interface = interface(&workspace)?;
        let inputs = &mut workspace.inputs;
        let has_only_uniforms = self.buffer.is_empty() && self.edit.is_empty() && !has_textures;
        if interface.is_test() && !(has_only_uniforms && self.mesh.is_none()) {
            let message = "a .shader_test makes its own data, and takes only --uniform";
            return Err(Diagnostic::error(message).into());
        }
        for (name, numbers) in &self.uniform {
            inputs.uniforms.extend(interface.uniform_values(name, numbers)?);
        }
        self.add_buffers(&interface, inputs)?;
        self.add_textures(&interface, inputs)?;
        if let Some(mesh) = &self.mesh {
            if !interface.slots(inputs).takes_mesh {
                return Err(Diagnostic::error(
                    "--mesh needs a vertex shader that has inputs, or a ray query",
                )
                .into());
            }
            inputs.mesh = read_mesh(mesh, &mut Vec::new())?;
        }
        if inputs.files().values().sum::<usize>() > MAX_DATA_BYTES {
            let message =
                format!("the data is over the limit of {} MiB in all", MAX_DATA_BYTES >> 20);
            return Err(Diagnostic::error(message).into());
        }
        Ok(workspace)
    }

    /// What needs no name from the shaders.
    fn add_playback(&self, inputs: &mut Inputs) {
        inputs.workgroups = self.groups.unwrap_or(inputs.workgroups);
        inputs.shows_meshlets |= self.meshlets;
        inputs.size = self.size.unwrap_or(inputs.size);
        inputs.time = self.time.unwrap_or(inputs.time);
        inputs.camera = self.camera.or(inputs.camera);
        let playback = &mut inputs.playback;
        playback.frame = self.frames.map_or(playback.frame, |frames| frames - 1);
        playback.keys.extend(self.keys.iter().cloned());

        let mut moves = self.mouse.clone();
        moves.sort_by_key(|&(frame, _)| frame);
        let mut mouse = [0.0; 4];
        for (frame, place) in moves {
            mouse = shaderscope::run::Playback::moved_mouse(mouse, place);
            playback.mouse.insert(frame, mouse);
        }
    }

    fn add_buffers(&self, interface: &Interface, inputs: &mut Inputs) -> Outcome {
        let mut changed = Vec::new();
        for (name, value) in &self.buffer {
            let key = interface.buffer_key(name)?;
            if changed.contains(&key) {
                return Err(Failure::Usage(format!("--buffer gives {key} twice")));
            }
            let input = match syntax::fill(value).map_err(Failure::Usage)? {
                Some(fill) => fill,
                None => {
                    let source =
                        BufferSource::File(formats::buffer::read(value, read_data(value)?)?);
                    BufferInput { source, ..BufferInput::default() }
                }
            };
            inputs.buffers.insert(key.clone(), input);
            changed.push(key);
        }
        for (name, member, value) in &self.edit {
            let key = interface.buffer_key(name)?;
            inputs
                .buffers
                .entry(key.clone())
                .or_default()
                .edits
                .insert(member.clone(), value.clone());
            changed.push(key);
        }
        for (key, input) in inputs.buffers.iter().filter(|(key, _)| changed.contains(key)) {
            interface.check_buffer(key, input)?;
        }
        Ok(())
    }

    fn add_textures(&self, interface: &Interface, inputs: &mut Inputs) -> Outcome {
        for (name, value) in &self.texture {
            let keys = interface.texture_keys(name)?;
            let source = match syntax::texture_source(value) {
                Some(source) => source,
                None => TextureSource::Image(formats::picture::read(value, read_data(value)?)?),
            };
            for key in keys {
                // A picture in place of a project's stand-in is read as the project says.
                let input = match inputs.textures.remove(&key).filter(|old| old.lacks.is_some()) {
                    Some(old) => TextureInput { source: source.clone(), lacks: None, ..old },
                    None => TextureInput::of(source.clone()),
                };
                inputs.textures.insert(key, input);
            }
        }
        for (name, filter) in &self.filter {
            change_textures(interface, inputs, name.as_deref(), |input| input.filter = *filter)?;
        }
        for (name, wrap) in &self.wrap {
            change_textures(interface, inputs, name.as_deref(), |input| input.wrap = *wrap)?;
        }
        Ok(())
    }
}

/// Changes the textures of this name, or else all.
fn change_textures(
    interface: &Interface,
    inputs: &mut Inputs,
    name: Option<&str>,
    change: impl Fn(&mut TextureInput),
) -> Outcome {
    let slots = interface.slots(inputs).textures;
    let keys = match name {
        Some(name) => interface.texture_keys(name)?,
        None => slots.iter().map(|slot| &slot.key).chain(inputs.textures.keys()).cloned().collect(),
    };
    for key in keys {
        let present = slots.iter().find(|slot| slot.key == key).map(|slot| slot.input.clone());
        change(inputs.textures.entry(key).or_insert(present.unwrap_or_default()));
    }
    Ok(())
}

/// Adds the other files that it reads to `opened`.
fn read_mesh(value: &str, opened: &mut Vec<PathBuf>) -> Result<MeshInput, Diagnostic> {
    let opened = std::cell::RefCell::new(opened);
    let neighbours = |name: &str| {
        let path = Path::new(value).with_file_name(name);
        opened.borrow_mut().push(path.clone());
        read_up_to(&path, MAX_DATA_BYTES)
    };
    Ok(match value {
        "quad" => MeshInput::Quad,
        "cube" => MeshInput::Cube,
        "sphere" => MeshInput::Sphere,
        path => MeshInput::File(formats::mesh::read(path, &read_data(path)?, &neighbours)?),
    })
}

/// If the shaders do not compile, the user is shown all their errors.
pub fn interface(workspace: &Workspace) -> Outcome<Interface> {
    Interface::of(&run_request(workspace)).or_else(|error| {
        show_report(&shaderscope::explore(&request(workspace)), &workspace.sources)?;
        Err(error.into())
    })
}
