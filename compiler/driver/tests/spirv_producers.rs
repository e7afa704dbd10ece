//! The same shader gives the same results however its SPIR-V is shaped, and behaviour that the front end owns.

use std::path::Path;

use rayon::prelude::*;
use shaderscope::run::{Inputs, Preview, Previewer, RunRequest};
use shaderscope::{DumpRequest, Fault, IrKind, Options, Request, Source, Target};

/// Early exits of every kind, which an optimiser turns into phis, nested merges and values that leave their loops.
const EXITS: &str = "#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
struct Hit { float at; int steps; };
Hit search(vec2 p) {
    for (int i = 0; i < 9; i++) {
        for (int j = i; j < 6; j++) {
            if (float(i * j) > p.x * 30.0) return Hit(float(j) / 6.0, i);
            if (j == int(p.y * 7.0)) break;
        }
    }
    return Hit(0.1, 9);
}
void main() {
    float sum = 0.0;
    int n = 0;
    do {
        switch (int(uv.x * 11.0) + n) {
        case 1: sum += 0.1;
        default: if (uv.y > 0.7) break; sum *= 0.9;
        case 4: case 5: if (uv.y < 0.3) { if (uv.x > 0.2) continue; sum += 0.05; } sum += 0.2; break;
        case 7: continue;
        case 9: if (sum > 0.5) discard;
        }
        sum = sqrt(sum + 0.01);
    } while (++n < 4 && sum < 0.95);
    Hit hit = search(uv);
    colour = vec4(sum, hit.at, float(hit.steps + n) / 13.0, 1.0);
}";

/// `None` also where the optimiser refuses the module.
fn optimised(binary: &[u8]) -> Option<Vec<u8>> {
    let output =
        outside_tool::run("spirv-opt", &["-O", "--preserve-bindings", "-", "-o", "-"], binary)?;
    Some(output.stdout).filter(|output| !output.is_empty())
}

fn run(source: Source) -> Result<Preview, String> {
    let inputs = Inputs { size: [24, 24], ..Inputs::default() };
    let request =
        RunRequest { sources: vec![source], interpret: true, inputs, ..RunRequest::default() };
    let mut previewer = Previewer::new(&request).map_err(|error| error.message)?;
    Ok(std::iter::repeat_with(|| previewer.advance())
        .find(|preview| preview.progress >= 1.0)
        .unwrap())
}

/// The share of bytes that differ by more than rounding does.
fn difference(one: &Preview, other: &Preview) -> f32 {
    let [one, other] = [one, other].map(|preview| &preview.picture.as_ref().unwrap().rgba);
    one.iter().zip(other).filter(|(a, b)| a.abs_diff(**b) > 1).count() as f32 / one.len() as f32
}

#[test]
fn optimised_spirv_draws_the_same() {
    let source = Source::text("exits.frag", EXITS);
    let words = shaderscope::to_spirv(std::slice::from_ref(&source), &Options::default())
        .unwrap()
        .remove(0)
        .1;
    let Some(binary) = optimised(&words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>())
    else {
        return;
    };
    let expected = run(source).unwrap();
    let colours: std::collections::BTreeSet<_> =
        expected.picture.as_ref().unwrap().rgba.chunks(4).collect();
    assert!(colours.len() > 20);
    assert_eq!(difference(&expected, &run(Source::binary("exits.spv", binary)).unwrap()), 0.0);
}

#[test]
#[ignore = "needs GLSL_CORPUS, whose folders hold NAME.frag and another compiler's NAME.frag.spv"]
fn a_corpus_draws_the_same_from_source_from_binaries_and_optimised() {
    let folders = Path::new(&std::env::var("GLSL_CORPUS").unwrap()).read_dir().unwrap();
    let files = folders
        .flat_map(|folder| folder.unwrap().path().read_dir())
        .flatten()
        .map(|file| file.unwrap().path());
    let paths: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|suffix| suffix == "frag")).collect();
    let compare = |path: &std::path::PathBuf| {
        let binary = std::fs::read(path.with_added_extension("spv")).unwrap();
        let ours = run(shaderscope::open_file("a.frag", std::fs::read(path).unwrap()).unwrap());
        let others = [optimised(&binary).unwrap(), binary]
            .map(|binary| run(Source::binary("a.spv", binary)));
        let differences = others.map(|other| Ok::<_, String>(difference(&ours.clone()?, &other?)));
        differences
            .iter()
            .any(|it| !it.as_ref().is_ok_and(|&it| it < 0.01))
            .then(|| format!("{path:?} {differences:?}"))
    };
    let different: Vec<_> = paths.par_iter().filter_map(compare).collect();
    assert!(different.is_empty(), "{} of {}: {different:#?}", different.len(), paths.len());
}

/// The flag after translation and at the end, and the instructions of the result.
fn interpolating(expression: &str, faults: &[Fault]) -> (bool, bool, u32) {
    let text = format!(
        "#version 450\nlayout(location = 0) in vec4 v;\nlayout(location = 0) out vec4 colour;\n\
         void main() {{ vec4 shifted = interpolateAtOffset(v, vec2(0.25)); colour = {expression}; }}"
    );
    let target = Target::Gfx1030;
    let dump = |after: Option<&str>| DumpRequest {
        after: after.map(|it| it.parse().unwrap()),
        ..DumpRequest::new(target, IrKind::Nir)
    };
    let report = shaderscope::explore(&Request {
        sources: vec![Source::text("a.frag", text)],
        targets: vec![target],
        options: Options { faults: faults.to_vec(), ..Options::default() },
        dumps: vec![dump(Some("spirv_to_nir")), dump(None)],
        ..Request::default()
    });
    let has_flag = |index: usize| {
        report.dumps[index][0].listing.to_string().contains("uses_interp_var_at_offset: true")
    };
    (has_flag(0), has_flag(1), report.targets[0].executables[0].stats.get("instructions").unwrap())
}

#[test]
fn the_offset_flag_follows_the_code_unless_it_is_left_stale() {
    assert!(matches!(interpolating("shifted", &[]), (true, true, _)));
    assert!(matches!(
        interpolating("interpolateAtSample(v, 1) + interpolateAtCentroid(v)", &[]),
        (true, false, _)
    ));
    let (fresh, stale) = (interpolating("v", &[]), interpolating("v", &[Fault::StaleInterpFlag]));
    assert!(matches!((fresh, stale), ((true, false, _), (true, true, _))));
    assert!(stale.2 > fresh.2, "the stale flag costs nothing");
}
