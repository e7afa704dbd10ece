//! What a GPU is told, and that naga takes it. web/tests/live.test.ts draws the same shaders on
//! both APIs, and compares the pictures with the emulator's.

use core_source::Source;
use run_data::{
    Inputs, MeshInput, Orbit, RunRequest, TextureFilter, TextureInput, TextureSource, WebApi,
};
use shaderscope_live::Player;
use shaderscope_live::command::{Command, Device, Format, Frame, Usage};

const GPU: Device = Device { api: WebApi::WebGpu, filters_floats: true };
const GL: Device = Device { api: WebApi::WebGl, filters_floats: true };

const LAYOUTS: &[(&str, &str)] = &[("layouts.frag", include_str!("shaders/layouts.frag"))];
const SOLID: &[(&str, &str)] = &[
    ("solid.vert", include_str!("shaders/solid.vert")),
    ("solid.frag", include_str!("shaders/solid.frag")),
];
const PROJECT: &[(&str, &str)] = &[
    ("Buffer A.glsl", include_str!("shaders/Buffer A.glsl")),
    ("Image.glsl", include_str!("shaders/Image.glsl")),
];

fn player(files: &[(&str, &str)]) -> Result<Player, String> {
    let sources = files.iter().map(|&(name, text)| Source::text(name, text)).collect();
    Player::new(&RunRequest { sources, ..RunRequest::default() }).map_err(|error| error.message)
}

fn at_frame(frame: u32) -> Inputs {
    let mut inputs = Inputs { size: [16, 8], ..Inputs::default() };
    inputs.playback.frame = frame;
    inputs
}

/// How many programs the first frame has, once all are translated.
fn translate_all(files: &[(&str, &str)], device: Device) -> Result<usize, String> {
    let mut count = 0;
    for command in player(files)?.next_frame(device, &at_frame(0)).unwrap().commands {
        if let Command::Program { job, .. } = command {
            translate::translate(&job)?;
            count += 1;
        }
    }
    Ok(count)
}

/// The names of what a frame sends, but for uniforms.
fn sent(frame: &Frame) -> Vec<&str> {
    let mut names = Vec::new();
    for command in &frame.commands {
        match command {
            Command::Buffer { usage: Usage::Uniform, .. } | Command::Draw(_) => {}
            Command::Buffer { name, .. }
            | Command::Program { name, .. }
            | Command::Texture { name, .. } => names.push(&name[..]),
        }
    }
    names
}

/// How many frames it takes to reach the one that the inputs ask for.
fn frames_to(player: &mut Player, inputs: &Inputs) -> usize {
    (1..).find(|_| player.next_frame(GPU, inputs).unwrap().is_goal).unwrap()
}

#[test]
fn both_languages_are_written() {
    for device in [GPU, GL] {
        assert_eq!(translate_all(LAYOUTS, device), Ok(2));
        assert_eq!(translate_all(SOLID, device), Ok(2));
        assert_eq!(translate_all(PROJECT, device), Ok(4));
    }
}

#[test]
fn resources_that_share_a_number_get_slots_of_their_own() {
    let text = "cbuffer Tint : register(b0) { float4 tint; };
        Texture2D map : register(t0);
        SamplerState filtering : register(s0);
        float4 PSMain(float2 uv : TEXCOORD) : SV_Target {
            return tint * map.Sample(filtering, uv);
        }";
    let frame = player(&[("a.hlsl", text)]).unwrap().next_frame(GPU, &at_frame(0)).unwrap();
    let job = frame.commands.iter().find_map(|command| match command {
        Command::Program { job, .. } => Some(job),
        _ => None,
    });
    let uses = translate::translate(job.unwrap()).unwrap().fragment.uses;
    // The limits, the texture and its sampler, and then the buffer, which has moved to the end.
    assert_eq!(uses.iter().map(|used| used.slot).collect::<Vec<_>>(), [0, 3, 4, 5]);
}

#[test]
fn a_refusal_names_its_cause() {
    let refusal = |declaration: &str, statement: &str| {
        let text = format!(
            "#version 450\n{declaration}\nlayout(location = 0) out vec4 colour;\n\
             void main() {{ {statement}; }}"
        );
        translate_all(&[("a.frag", &text)], GPU).unwrap_err()
    };
    assert_eq!(refusal("", "colour.r = gl_ClipDistance[0]"), "it uses clip or cull distances");
    let buffer = "layout(binding = 0) buffer B { float x; };";
    assert_eq!(refusal(buffer, "x = 1.0"), "it writes to a buffer");
    let line = "layout(binding = 0) uniform sampler1D line;";
    assert_eq!(refusal(line, "colour = texture(line, 0.5)"), "it uses a 1D texture");
    let maps = "layout(binding = 0) uniform sampler2D maps[2];";
    let lookup = "colour = texture(maps[int(gl_FragCoord.z)], vec2(0.0))";
    assert!(refusal(maps, lookup).contains("index that is not constant"));
    assert_eq!(player(&SOLID[..1]).err().unwrap(), "there is no fragment shader");
}

#[test]
fn only_what_has_changed_is_sent_again() {
    let mut player = player(SOLID).unwrap();
    let mut inputs = Inputs { mesh: MeshInput::Cube, ..at_frame(0) };
    player.next_frame(GPU, &inputs).unwrap();

    inputs.playback.frame = 7;
    assert_eq!(sent(&player.next_frame(GPU, &inputs).unwrap()), [""; 0]);
    inputs.camera = Some(Orbit { yaw: 10.0, ..Orbit::default() });
    let turned = ["Image: vertices", "Image: indices", "Image: depth"];
    assert_eq!(sent(&player.next_frame(GPU, &inputs).unwrap()), turned);
    inputs.textures.insert("wood".to_owned(), TextureInput::of(TextureSource::Noise));
    let frame = player.next_frame(GPU, &inputs).unwrap();
    assert!(matches!(sent(&frame)[..], [only] if only.starts_with("Image: texture")));

    player.change_device();
    assert!(sent(&player.next_frame(GL, &inputs).unwrap()).contains(&"Image"));
}

#[test]
fn buffers_go_through_every_frame_and_start_again_if_the_past_changes() {
    let mut player = player(PROJECT).unwrap();
    assert_eq!(frames_to(&mut player, &at_frame(3)), 4);
    assert_eq!(frames_to(&mut player, &at_frame(5)), 2);
    assert_eq!(frames_to(&mut player, &at_frame(2)), 3);

    let mut inputs = at_frame(4);
    inputs.playback.mouse.insert(4, [1.0; 4]);
    assert_eq!(frames_to(&mut player, &inputs), 2);
    inputs.playback.mouse.insert(1, [2.0; 4]);
    assert_eq!(frames_to(&mut player, &inputs), 5);
}

#[test]
fn a_channel_has_mipmaps_if_asked_and_halves_if_floats_cannot_be_filtered() {
    let mut inputs = at_frame(0);
    let input = TextureInput {
        filter: TextureFilter::Mipmap,
        ..TextureInput::of(TextureSource::Buffer(0))
    };
    inputs.textures.insert("Image.iChannel0".to_owned(), input);
    let device = Device { filters_floats: false, ..GL };
    let frame = player(PROJECT).unwrap().next_frame(device, &inputs).unwrap();
    let channel = frame.commands.iter().find_map(|command| match command {
        Command::Texture { name, format, level_count, .. } if name.ends_with("channel") => {
            Some((*format, *level_count))
        }
        _ => None,
    });
    assert_eq!(channel, Some((Format::Rgba16Float, 5)));
}

#[test]
fn the_limit_on_iterations_rises_only_while_frames_are_short_and_not_for_ever() {
    let mut slow = player(PROJECT).unwrap();
    slow.raise_limit(5000.0).unwrap();
    assert!(slow.raise_limit(5000.0).unwrap_err().message.contains("1024 iterations"));

    let mut quick = player(PROJECT).unwrap();
    assert_eq!(frames_to(&mut quick, &at_frame(2)), 3);
    assert_eq!((0..100).take_while(|_| quick.raise_limit(1.0).is_ok()).count(), 8);
    // The frame that overran has spoilt the buffers.
    assert_eq!(frames_to(&mut quick, &at_frame(2)), 3);
}
