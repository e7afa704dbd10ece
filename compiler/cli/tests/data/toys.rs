//! Shadertoy projects.

use serde_json::{Value, json};

use crate::Folder;

const COMMON: &str = "#define LAST(channel) texelFetch(channel, ivec2(pixel), 0)";
/// Counts in thousands, which no 8-bit target holds, and keeps what B had in the frame before.
const A: &str = "void mainImage(out vec4 c, vec2 pixel) {
    c = vec4(LAST(iChannel0).x + 1000.0, LAST(iChannel1).x, 0, 0);
}";
const B: &str = "void mainImage(out vec4 c, vec2 pixel) { c = 2.0 * LAST(iChannel0); }";
const IMAGE: &str = "void mainImage(out vec4 c, vec2 pixel) {
    c = vec4(vec2(LAST(iChannel1).x, LAST(iChannel0).y) / 1000.0, iFrame, 0) / 255.0;
}";
/// After five frames.
const COUNTED: [[u8; 3]; 1] = [[10, 8, 4]];

/// In the API's spelling or in the editor's.
fn export(is_api: bool) -> Value {
    let id = |buffer: usize| {
        if is_api { json!(257 + buffer) } else { json!(["4dXGR8", "XsXGR8"][buffer]) }
    };
    let kind = if is_api { "ctype" } else { "type" };
    let input =
        |channel: u8, buffer| json!({ "channel": channel, "id": id(buffer), kind: "buffer" });
    // The channels are the other way round from the usual wiring.
    let swapped = |code: &str| code.replace("l0", "l_").replace("l1", "l0").replace("l_", "l1");
    let pass = |kind: &str, name: &str, code: &str, output: usize| {
        json!({ "type": kind, "name": name, "code": swapped(code), "outputs": [{ "id": id(output) }],
                "inputs": [input(0, 1), input(1, 0)] })
    };
    let passes = [
        pass("image", "Image", IMAGE, 0),
        pass("buffer", "Buf B", B, 1),
        pass("buffer", "", A, 0),
        pass("common", "Common", COMMON, 0),
    ];
    json!({ "info": { "name": "Counter" }, "renderpass": passes })
}

#[test]
fn buffers_feed_back_from_tabs_from_json_and_from_a_link() {
    let tabs =
        [("common.glsl", COMMON), ("bufA.frag", A), ("Buffer_B.glsl", B), ("image.fs", IMAGE)];
    let folder = Folder::with(&tabs);
    folder.write("api.json", json!({ "Shader": export(true) }).to_string());
    let other = json!({ "renderpass": [{ "type": "image", "code": B }] });
    folder.write("list.json", json!([other, export(false)]).to_string());
    folder.write("toy.shaderscope", folder.succeeds("link api.json"));
    let names = tabs.map(|(name, _)| name).join(" ");
    let as_vulkan = format!("{names} --api vulkan");
    for inputs in [
        &names,
        &as_vulkan,
        "api.json --target cypress",
        "list.json --shader Counter",
        "toy.shaderscope",
    ] {
        assert_eq!(folder.draws(&format!("{inputs} --frames 5 --size 4x4"), [[1, 2]]), COUNTED);
    }
}

#[test]
fn each_tab_has_its_listing_and_its_errors() {
    let folder = Folder::with(&[("common.glsl", COMMON), ("bufA.frag", A), ("image.frag", IMAGE)]);
    let compile = "compile common.glsl bufA.frag image.frag --emit nir";
    assert!(folder.succeeds(compile).contains("iFrame"));
    assert!(!folder.succeeds(&format!("{compile} --entry buffer-a")).contains("iFrame"));
    folder.refuses(&format!("{compile} --entry bufC"), &["Buffer A, Image"]);
    folder.write("bufA.frag", A.replace("1000.0", "thousand"));
    folder.refuses(compile, &["bufA.frag:2:"]);
    folder.refuses("run common.glsl bufA.frag image.frag", &["bufA.frag:2:"]);
}

#[test]
fn the_mouse_and_the_keyboard_are_replayed() {
    let text = "void mainImage(out vec4 c, vec2 pixel) {
        if (pixel.x < 1.0) c = vec4(iMouse.x, iMouse.zw + 100.0, 0) / 255.0;
        else for (int row = 0; row < 3; row++) c[row] = texelFetch(iChannel0, ivec2(37, row), 0).x;
    }";
    let folder = Folder::with(&[("a.frag", text)]);
    let actions = "--mouse 5,6@1 --mouse 9,9@2 --mouse up@3 --keys left@1 --keys @3";
    let frames = [
        [[0, 100, 100], [0, 0, 0]],
        [[5, 105, 106], [255, 255, 255]],
        [[9, 105, 94], [255, 0, 255]],
        [[9, 95, 94], [0, 0, 255]],
    ];
    for (expected, count) in frames.into_iter().zip(1..) {
        let arguments =
            format!("a.frag --texture iChannel0=keyboard --size 2x1 {actions} --frames {count}");
        assert_eq!(folder.draws(&arguments, [[0, 0], [1, 0]]), expected);
    }
}

#[test]
fn missing_media_get_a_stand_in_of_their_shape() {
    let code = "void mainImage(out vec4 c, vec2 pixel) {
        c = vec4(iChannelResolution[1].z, iChannelResolution[0].xy, 0) / 255.0;
        c.a = texture(iChannel0, pixel).x + texture(iChannel1, c.xyz).x;
    }";
    let inputs = json!([{ "channel": 0, "ctype": "video", "src": "/media/a/cat.webm" },
                        { "channel": 1, "ctype": "volume" }]);
    let toy = json!({ "renderpass": [{ "type": "image", "code": code, "inputs": inputs }] });
    let folder = Folder::with(&[("toy.json", &toy.to_string())]);
    folder.write("flag.png", crate::pictures::flag());
    assert!(
        folder.exits(0, "run toy.json --size 2x2").1.contains("iChannel0 (the video cat.webm)")
    );
    assert_eq!(
        folder.draws("toy.json --size 2x2 --texture iChannel0=flag.png", [[0, 0]]),
        [[32, 1, 2]]
    );
}

#[test]
fn projects_whose_channels_differ_are_not_the_same() {
    let mut rewired = export(true);
    rewired["renderpass"][0]["inputs"][0]["id"] = json!(257);
    let [first, second] = [export(true), rewired].map(|json| json.to_string());
    let folder = Folder::with(&[("a.json", &first), ("b.json", &second)]);
    folder.succeeds("same a.json --entry Image --as a.json --entry Image");
    let (verdict, _) = folder.exits(1, "same a.json --entry Image --as b.json --entry Image");
    assert!(verdict.starts_with("cannot tell") && verdict.contains("Image.iChannel0"), "{verdict}");
}
