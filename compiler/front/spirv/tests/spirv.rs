//! Assembly text against `spirv-as`, and the translation of odd and damaged modules.

use std::path::{Path, PathBuf};

use core_pipeline::{Fault, Options, Stage, Target};
use core_session::{Ir, Session};
use core_source::{FileId, SpirvModule};
use shaderscope_spirv::{assemble, disassemble, reflect, spirv_to_nir};

const SWITCH: &str = include_str!("switch.spvasm");

fn tool(name: &str, args: &[&str], input: &[u8]) -> Option<Vec<u8>> {
    outside_tool::output_of(name, &[args, &["-", "-o", "-"]].concat(), input)
}

fn bytes(module: &SpirvModule) -> Vec<u8> {
    module.words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn module(text: &str) -> SpirvModule {
    assemble(text, FileId(0)).unwrap()
}

fn translate(
    module: &SpirvModule,
    entry: Option<&str>,
    options: &Options,
) -> Result<nir::Shader, String> {
    spirv_to_nir(module, entry, &mut Session::new(Target::Gfx1030, options))
        .map_err(|error| error.message)
}

fn refusal(text: &str) -> String {
    translate(&module(text), None, &Options::default()).unwrap_err()
}

/// Checks both styles of `spirv-dis` and our own listing against `spirv-as`.
fn check_against_tools(binary: &[u8], name: &str) -> Option<()> {
    let words = binary.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let listing = disassemble(&SpirvModule { words, ..Default::default() }).unwrap();
    let ours = listing.to_string().into_bytes();
    let mut assembled = Vec::new();
    for text in [tool("spirv-dis", &[], binary)?, tool("spirv-dis", &["--raw-id"], binary)?, ours] {
        assembled.push(bytes(&module(str::from_utf8(&text).unwrap())));
        assert!(
            assembled.last() == Some(&tool("spirv-as", &[], &text)?),
            "{name} differs from spirv-as"
        );
    }
    assert!(assembled[0] == assembled[2], "our listing of {name} is another module");
    Some(())
}

#[test]
fn text_assembles_as_with_spirv_as() {
    let text = SWITCH.replace(
        "%one = ",
        "%nan = OpConstant %float -0x1.8p+128\n%tiny = OpConstant %float 0x1p-140\n%one = ",
    );
    let original = module(&text);
    check_against_tools(&bytes(&original), "switch.spvasm");
    let listing = disassemble(&original).unwrap().to_string();
    assert_eq!(module(&listing).words, original.words);
}

#[test]
#[ignore = "needs SPIRV_CORPUS, a folder of binaries"]
fn a_corpus_assembles_as_with_spirv_as() {
    fn walk(folder: &Path) -> Vec<PathBuf> {
        let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.flat_map(|path| if path.is_dir() { walk(&path) } else { vec![path] }).collect()
    }
    let mut paths = walk(Path::new(&std::env::var("SPIRV_CORPUS").unwrap()));
    paths.retain(|path| path.extension().is_some_and(|suffix| suffix == "spv"));
    for path in &paths {
        check_against_tools(&std::fs::read(path).unwrap(), &path.to_string_lossy()).unwrap();
    }
    println!("{} binaries", paths.len());
}

#[test]
fn an_assembly_error_points_at_its_token() {
    let text = SWITCH.replace("OriginUpperLeft", "OriginUpperRight");
    let error = assemble(&text, FileId(0)).unwrap_err();
    assert_eq!(&text[error.span.unwrap().range()], "OriginUpperRight");
}

#[test]
fn the_stage_comes_from_the_entry_point_and_not_from_a_capability() {
    let text = SWITCH.replace("OpCapability Shader", "OpCapability Shader\nOpCapability Geometry");
    let shader = translate(&module(&text), None, &Options::default()).unwrap();
    assert_eq!(shader.stage(), Stage::Fragment);
    let expecting = SpirvModule { stage: Some(Stage::Vertex), ..module(SWITCH) };
    let message = translate(&expecting, None, &Options::default()).unwrap_err();
    assert!(message.contains("vertex") && message.contains("fragment"), "{message}");
}

#[test]
fn what_is_lacking_is_named() {
    for (old, new, name) in [
        ("EntryPoint Fragment", "EntryPoint MeshNV", "MeshNV"),
        ("Capability Shader", "Capability Kernel", "Kernel"),
        ("OpFAdd", "OpLessOrGreater", "OpLessOrGreater"),
    ] {
        assert!(refusal(&SWITCH.replace(old, new)).contains(name));
    }
}

#[test]
fn the_user_picks_among_entry_points() {
    let other = "OpEntryPoint Vertex %main \"other\" %selector %colour";
    let two = module(&SWITCH.replace("OpExecutionMode %main OriginUpperLeft", other));
    let message = translate(&two, None, &Options::default()).unwrap_err();
    assert!(message.contains("`main`") && message.contains("`other`"), "{message}");
    assert_eq!(translate(&two, Some("other"), &Options::default()).unwrap().stage(), Stage::Vertex);
}

#[test]
fn assuming_the_fragment_stage_fails_validation() {
    let vertex = SWITCH
        .replace("EntryPoint Fragment", "EntryPoint Vertex")
        .replace("OpExecutionMode %main OriginUpperLeft", "");
    let vertex = module(&vertex.replace("%colour Location 0", "%colour BuiltIn Position"));
    assert_eq!(translate(&vertex, None, &Options::default()).unwrap().validate(), Ok(()));
    let faulty = Options { faults: vec![Fault::AssumeFragmentStage], ..Options::default() };
    assert!(translate(&vertex, None, &faulty).unwrap().validate().is_err());
}

#[test]
fn a_specialisation_constant_has_its_default_until_it_is_set() {
    let reflected = reflect(&module(SWITCH), FileId(1)).unwrap().spec_constants;
    assert_eq!((reflected[0].id, &reflected[0].default[..]), (7, "3"));
    let with = |value: Option<&str>| {
        let options = Options {
            spec_constants: value.map(|value| (7, value.into())).into_iter().collect(),
            ..Options::default()
        };
        translate(&module(SWITCH), None, &options).map(|shader| shader.listing().to_string())
    };
    // The shader uses the constant's square.
    assert!(with(None).unwrap().contains("0x00000009"));
    assert!(with(Some("-5")).unwrap().contains("0x00000019"));
    assert!(with(Some("many")).unwrap_err().contains("`many`"));
}

#[test]
fn lines_of_embedded_source_become_spans() {
    let source = "%file = OpString \"a.hlsl\"\nOpSource HLSL 600 %file \"first\n  second line\n\"";
    let text = SWITCH
        .replace("OpName %main", &format!("{source}\nOpName %main"))
        .replace("%sum = ", "OpLine %file 2 1\n%sum = ");
    let reflection = reflect(&module(&text), FileId(1)).unwrap();
    let span = reflection.spans.iter().flatten().next().unwrap();
    assert_eq!((span.file, &reflection.files[0].text[span.range()]), (FileId(1), "second line"));
}

#[test]
fn damage_gives_an_error_and_never_a_panic() {
    const HEADER_WORDS: usize = 5;
    let whole = module(SWITCH);
    let id_bound = whole.words[3] as usize;
    let mut refused = 0;
    let mut state = 0x9e37_79b9_u32;
    let mut random = |bound: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 8) as usize % bound
    };
    for round in 0..4000 {
        let mut damaged = whole.clone();
        let at = HEADER_WORDS + random(damaged.words.len() - HEADER_WORDS);
        // Cut the module short, flip a bit, or put in what could be another id.
        match round % 4 {
            0 => damaged.words.truncate(at),
            1 => damaged.words[at] ^= 1 << random(32),
            _ => damaged.words[at] = damaged.words[at] & 0xffff_0000 | random(id_bound) as u32,
        }
        let _ = disassemble(&damaged);
        let _ = reflect(&damaged, FileId(1));
        refused += usize::from(translate(&damaged, None, &Options::default()).is_err());
    }
    assert!(refused > 1000);
    for (end, _) in SWITCH.char_indices() {
        let _ = assemble(&SWITCH[..end], FileId(0));
    }
}
