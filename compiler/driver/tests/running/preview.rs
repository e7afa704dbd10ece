//! Previews and the debugger.

use super::*;

#[test]
fn a_lone_fragment_shader_gets_inputs_and_follows_the_user() {
    for target in [Target::Gfx1030, Target::Cypress] {
        let request = RunRequest { target, ..request("a.frag", GRADIENT) };
        let mut previewer = Previewer::new(&request).unwrap();
        let preview = finished(&mut previewer);
        assert_eq!((preview.uses_time(), &preview.diagnostics[..]), (true, &[][..]));
        assert_eq!(preview.picture.unwrap().rgba[4 * (32 * 8 + 31)..][..4], [251, 68, 0, 255]);
        previewer.restart(Inputs {
            time: 0.2,
            uniforms: [("gain".to_owned(), vec![0.5])].into(),
            ..request.inputs
        });
        assert_eq!(
            finished(&mut previewer).picture.unwrap().rgba[4 * (32 * 8 + 31)..][..4],
            [126, 34, 51, 255]
        );
    }
}

#[test]
fn a_slow_picture_comes_coarse_first() {
    let text = "void mainImage(out vec4 colour, in vec2 at) {
        float x = at.y / iResolution.y;
        for (int i = 0; i < int(iResolution.x) * 40; i++) x = min(x + iTime, 1.0);
        colour = vec4(x, 1.0, 0.0, 1.0);
    }";
    let mut request = RunRequest { interpret: true, ..request("toy.frag", text) };
    request.inputs.size = [64, 64];
    let mut previewer = Previewer::new(&request).unwrap();
    let first = previewer.advance();
    let (coarse, fine) =
        (first.picture.unwrap().rgba, finished(&mut previewer).picture.unwrap().rgba);
    assert!(
        first.progress < 0.5 && coarse != fine && coarse.chunks(4).all(|pixel| pixel[1] == 255)
    );
    assert_eq!((fine[0], fine[4 * 64 * 63]), (253, 2));
}

const DOUBLING: &str = "#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { int values[]; };
void main() { values[gl_GlobalInvocationID.x] *= 2; }";

#[test]
fn a_dispatch_shows_its_buffers() {
    let preview = finished(&mut Previewer::new(&request("a.comp", DOUBLING)).unwrap());
    let row = |at: usize| &preview.buffers[0].rows[at];
    assert_eq!([&row(2).name, &row(2).before, &row(2).after], ["values[2]", "8", "16"]);
    assert_eq!(row(4).before, row(4).after);
}

#[test]
fn only_a_clock_follows_the_time_and_an_initialiser_of_zero_holds() {
    let names = [
        "iTime",
        "u_time",
        "uElapsedTime",
        "time_secs",
        "lifetime",
        "startTime",
        "iTimeDelta",
        "times",
    ];
    let text = format!(
        "#version 330\nuniform float {}, zero = 0.0;\nvoid main() {{ gl_FragColor = vec4({} + zero); }}",
        names.join(", "),
        names.join(" + ")
    );
    let uniforms = finished(&mut Previewer::new(&request("a.frag", &text)).unwrap()).uniforms;
    let named = |name: &str| uniforms.iter().find(|uniform| uniform.name == name).unwrap();
    assert_eq!(
        names.map(|name| named(name).is_clock),
        [true, true, true, true, false, false, false, false]
    );
    assert_eq!(named("zero").values, [0.0]);
}

#[test]
fn a_pixel_of_a_compute_shader_leads_to_the_invocation_that_wrote_it() {
    let text = "#version 450
        layout(local_size_x = 100) in;
        layout(set = 0, binding = 0, rgba8) uniform image2D picture;
        void main() { int id = int(gl_GlobalInvocationID.x); imageStore(picture, ivec2(id % 10, id / 10), vec4(1)); }";
    let writer = |pixel| {
        debug(&request("a.comp", text), Watch::Pixel(pixel)).ok()?.seek(&Seek::default()).writer
    };
    assert_eq!([writer([3, 8]), writer([20, 20])], [Some([83, 0, 0]), None]);
}

/// One pixel of each quad takes the other side of the branch, so never computes the sine.
#[test]
fn a_derivative_in_a_split_quad_is_drawn_with_a_warning_but_fails_a_test() {
    let body = "if (((int(gl_FragCoord.x) | int(gl_FragCoord.y)) & 1) != 0) {
            vec4 wave = sin(gl_FragCoord.xyxy * vec4(1, 2, 3, 4) + float(n));
            gl_FragColor = vec4(0, 1, dot(fwidth(wave), wave), 1);
        } else {
            gl_FragColor = vec4(0, 1, 0, 1);
        }";
    for target in [Target::Gfx1030, Target::Gfx1100] {
        let test = fragment_test(body, "draw rect -1 -1 2 2\nprobe rgba 0 0 0 1 0 1");
        let request = RunRequest { target, interpret: false, ..test };
        let preview = finished(&mut Previewer::new(&request).unwrap());
        let [warning] = &preview.diagnostics[..] else { panic!("{:?}", preview.diagnostics) };
        assert!(warning.message.contains("lane that is not running"), "{}", warning.message);
        assert!(preview.picture.unwrap().rgba.chunks(4).all(|pixel| pixel[1] == 255));
        assert!(failure(&request).contains("poison"), "{target}");
    }
}
