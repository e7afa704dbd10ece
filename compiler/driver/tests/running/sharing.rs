//! Work that is shared among cores or workers gives what one alone does.

use super::*;

const BUSY: &str = "uint x = g; for (int k = 0; k < 200; k++) x = x * 1664525u + (x >> 7);";

/// With whether its workgroups are independent.
fn requests() -> Vec<(RunRequest, bool)> {
    let kernel = |body: &str| {
        let text = format!(
            "#version 450\nlayout(local_size_x = 32) in; layout(binding = 0) coherent buffer B {{ uint b[]; }};\n\
             void main() {{ uint g = gl_GlobalInvocationID.x; {BUSY} {body} }}"
        );
        let mut request = request("a.comp", &text);
        request.inputs.workgroups = [120, 1, 1];
        request
    };
    let picture = format!(
        "#version 450\nlayout(location = 0) out vec4 colour;\n\
         void main() {{ uint g = uint(gl_FragCoord.x * gl_FragCoord.y); {BUSY} colour = vec4(x % 7u, x % 5u, 1, 7) / 7.0; }}"
    );
    let mut picture = request("a.frag", &picture);
    picture.inputs.size = [150, 75];
    let all = [
        (kernel("b[g] += x;"), true),
        (kernel("b[g * 37u % 128u] = x;"), true),
        (kernel("b[1u + atomicAdd(b[0], 1u) % 4000u] = x;"), false),
        (kernel("b[g + 32u] = b[g] + x;"), false),
        (picture, true),
    ];
    let on = |target| all.clone().map(|(it, is_free)| (RunRequest { target, ..it }, is_free));
    [Target::Gfx1030, Target::Cypress].into_iter().flat_map(on).collect()
}

fn results(mut previewer: Previewer) -> (Option<Picture>, Option<Vec<u8>>) {
    let preview = finished(&mut previewer);
    assert!(!preview.diagnostics.iter().any(|it| it.is_error()), "{:?}", preview.diagnostics);
    (preview.picture, previewer.buffer_contents("0.0").ok().map(|contents| contents.bytes))
}

/// An engine that is made on one of a pool's threads stays on that thread.
fn alone<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(work)
}

#[test]
fn all_cores_give_the_results_and_the_profile_of_one() {
    for (request, _) in requests() {
        let run = || {
            let mut previewer = Previewer::profiled(&request, Thoroughness::Sample).unwrap();
            finished(&mut previewer);
            let Profile { instructions, heat, .. } = previewer.profile().unwrap();
            (instructions, heat, results(previewer))
        };
        assert!(run() == alone(run), "{request:?}");
    }
}

#[test]
fn workers_give_the_results_of_one() {
    const PARTS: usize = 7;
    for (request, is_independent) in requests() {
        let start = || Previewer::new(&request).unwrap();
        let mut helpers = [start(), start()];
        let mut leader = start();
        let mut accept =
            |part: usize| leader.accept_part(part, PARTS, &helpers[part % 2].run_part(part, PARTS));
        assert_eq!((0..PARTS).all(&mut accept), is_independent, "{request:?}");
        assert!(results(leader) == alone(|| results(start())), "{request:?}");
    }
}

#[test]
fn a_long_dispatch_goes_in_slices() {
    let (mut request, _) = requests().remove(0);
    request.inputs.workgroups = [4000, 1, 1];
    let progress = alone(|| Previewer::new(&request).unwrap().advance().progress);
    assert!(0.0 < progress && progress < 0.9, "{progress}");
}
