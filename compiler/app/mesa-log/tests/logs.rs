//! Logs are split into the right shaders and steps. The excerpts here are written in Mesa's formats
//! for these tests.

use std::path::Path;

use core_listing::TokenKind;
use core_session::IrKind;
use shaderscope_mesa_log::Log;

const RADV: &str = "\
some warning of the loader
SPIR-V assembly:
; SPIR-V
               OpEntryPoint Fragment %1 \"main\"
               OpFunctionEnd
shader: MESA_SHADER_FRAGMENT
impl main {
    con block b0:  // preds:
    div 32    %4 = fadd %2, %3
    con block b1:  // preds: b0, succs: b2
}
After RA:
ACO shader stage: SW (FS), HW (PIXEL_SHADER)
BB0
/* logical preds: / linear preds: / kind: top-level, branch, */
BB1
/* logical preds: BB0, / linear preds: BB0, / kind: uniform, export_end, */
\t(  3 vgpr,   2 sgpr)    v1: %7:v[0] = v_add_f32 %5:v[0], %6:v[1]
<b>a line that means nothing</b>
Pixel Shader
disasm:
BB0:
\tv_add_f32_e32 v0, v0, v1                ; 06000300
shader: MESA_SHADER_VERTEX
name: meta_clear
shader: MESA_SHADER_GEOMETRY
After RA:
ACO shader stage: SW (VS+GS), HW (LEGACY_GEOMETRY_SHADER)
";

const R600: &str = "\
bytecode 8 dw -- 1 gprs -- 0 nstack -------------
0000 00000002 A0040000  ALU 2 @4
 0004 00000000 0F800C90     1 x:     MOV                    T0.x,  R0.x
 0006 80000400 20004310       t:     RECIP_IEEE             R0.y,  R0.y
bytecode 2 dw -- 1 gprs -- 0 nstack -------------
";

fn read(text: &str) -> Option<Log> {
    shaderscope_mesa_log::read(text, &|word| {
        ["export_end", "v_add_f32"].contains(&word).then_some("a tooltip")
    })
}

#[test]
fn steps_join_their_shaders() {
    for text in [RADV.to_owned(), RADV.replace('\n', "\r\n")] {
        let log = read(&text).unwrap();
        let summary: Vec<_> =
            log.shaders.iter().map(|it| (&it.title[..], it.internal, it.steps.len())).collect();
        assert_eq!(
            summary,
            [("fragment shader", false, 4), ("vertex + geometry shader meta_clear", true, 3)]
        );
        let kinds: Vec<_> = log.shaders[0].steps.iter().map(|step| step.kind).collect();
        assert_eq!(kinds, [IrKind::Spirv, IrKind::Nir, IrKind::Aco, IrKind::Isa]);
        assert!(log.shaders[0].spirv_text.as_ref().unwrap().starts_with("; SPIR-V"));
        let lines: usize = log
            .shaders
            .iter()
            .flat_map(|shader| &shader.steps)
            .map(|step| step.listing.lines.len())
            .sum();
        assert_eq!(lines, text.lines().count());
    }
}

#[test]
fn listings_have_blocks_values_words_and_tooltips() {
    let steps = read(RADV).unwrap().shaders.remove(0).steps;
    assert_eq!(steps[1].listing.blocks[1].logical_preds, [0]);
    let aco = &steps[2].listing;
    assert_eq!(
        (&aco.blocks[1].kinds, &aco.blocks[1].linear_preds),
        (&vec!["uniform".into(), "export_end".into()], &vec![0])
    );
    let add = aco
        .lines
        .iter()
        .find(|line| line.pressure.is_some_and(|demand| demand.vector == 3))
        .unwrap();
    assert!(
        [TokenKind::Def(7), TokenKind::Use(5)]
            .iter()
            .all(|kind| add.tokens.iter().any(|token| token.kind == *kind))
    );
    assert_eq!(aco.glossary.len(), 2);
    assert_eq!(steps[3].listing.lines.last().unwrap().words, [0x0600_0300]);
}

#[test]
fn a_merged_shader_names_the_stage_of_each_step() {
    let titles: Vec<_> =
        read(RADV).unwrap().shaders.remove(1).steps.into_iter().map(|step| step.title).collect();
    assert_eq!(titles, ["NIR (vert)", "NIR (geom)", "After RA"]);
}

#[test]
fn an_edge_back_makes_a_loop() {
    let text = "shader: MESA_SHADER_VERTEX\nblock b0:\nblock b1: // preds: b0 b2\n\
                block b2: // preds: b1\nblock b3:";
    let blocks = read(text).unwrap().shaders.remove(0).steps.remove(0).listing.blocks;
    assert_eq!(blocks.iter().map(|block| block.loop_depth).collect::<Vec<_>>(), [0, 1, 1, 0]);
}

#[test]
fn bytecode_has_slots() {
    let log = read(R600).unwrap();
    assert_eq!(log.shaders.len(), 2);
    let slots: Vec<_> = log.shaders[0].steps[0]
        .listing
        .lines
        .iter()
        .filter_map(|line| line.vliw)
        .map(|it| (it.group, it.slot))
        .collect();
    assert_eq!(slots, [(1, 0), (1, 4)]);
}

#[test]
fn a_step_or_an_excerpt_reads_alone_and_source_code_does_not() {
    for step in &read(RADV).unwrap().shaders[0].steps {
        assert_eq!(
            read(&RADV[step.range.clone()]).unwrap().shaders[0].steps[0].listing,
            step.listing
        );
    }
    assert_eq!(read("\ts_endpgm   ; bf810000").unwrap().shaders[0].steps[0].kind, IrKind::Isa);
    assert_eq!(read("#version 450\nvoid main() { int a_b = 1; }\n"), None);
    // No cut may make it panic.
    for cut in 0..RADV.len() {
        read(&RADV[..cut]);
        read(&RADV[cut..]);
    }
}

/// Each shader in a real log ends in one piece of machine code, so counting those says how many
/// there must be.
#[test]
fn real_logs_give_all_their_shaders() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/mesa-logs");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    paths.retain(|path| path.is_file());
    assert!(!paths.is_empty());
    for path in paths {
        let text = std::fs::read_to_string(&path).unwrap();
        let ends = ["\ndisasm:", "\nbytecode ", "*** SHADER STATS", "Shader after scheduling"];
        let expected = ends.map(|end| text.matches(end).count()).into_iter().max().unwrap();
        assert_eq!(read(&text).unwrap().shaders.len(), expected, "{path:?}");
    }
}

#[test]
fn the_numbers_of_blocks_in_a_comment_are_mere_numbering() {
    let steps = read(RADV).unwrap().shaders.remove(0).steps;
    let line = steps[1].listing.lines.iter().find(|line| line.text.contains("succs")).unwrap();
    let marked = line.numbering.iter().map(|it| &line.text[it.start as usize..it.end as usize]);
    assert_eq!(marked.collect::<Vec<_>>(), ["0", "2"]);
}

#[test]
fn the_ir_that_stands_in_for_a_disassembly_stays_with_its_shader() {
    let text = "shader: MESA_SHADER_FRAGMENT\nPixel Shader\ndisasm:\n\
        Shader disassembly is not supported in the current configuration, falling back.\n\
        After lowering to hw instructions:\nACO shader stage: SW (FS), HW (PIXEL_SHADER)\n";
    let log = shaderscope_mesa_log::read(text, &|_| None).unwrap();
    let kinds: Vec<IrKind> = log.shaders[0].steps.iter().map(|step| step.kind).collect();
    assert_eq!(kinds, [IrKind::Nir, IrKind::Isa, IrKind::Aco]);
}
