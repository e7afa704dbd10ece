//! Links survive a round trip, old links still open, and bad links say what is wrong with them.

use base::run::{Inputs, Watch};
use base::{Api, Family, Fault, FileId, Language, Options, Part, Source, SourceFile, Span, Stage, Target};
use shaderscope_link::{
    Baseline, Lesson, LinkError, MAX_DECODED_BYTES, PaneKind, Presentation, Provenance, Variant, View, Workspace,
    decode, encode, is_link, url,
};

fn plain() -> Workspace {
    Workspace::new(vec![Source::text("a.frag", "void main() {} // é\n")], Target::Gfx1030, Options::default())
}

/// Sets every field of format 1, so that renaming any of them fails the frozen link.
fn elaborate() -> Workspace {
    let mut options = Options { wave: Some(32), ngg: Some(false), epilogs: true, validate: true, ..Options::default() };
    options.faults = vec![Fault::NoExportEnd, Fault::StaleBlockIds];
    options.skip = vec!["opt_cse".into()];
    options.entry = Some("shade".into());
    options.api = Some(Api::OpenGl);
    options.defines = vec![("N".into(), "4".into())];
    options.spec_constants.insert(3, "1.5".into());
    options.state.patch_control_points = Some(4);
    options.state.flat_shading = true;

    let chosen = Source { language: Some(Language::Glsl), stage: Some(Stage::Vertex), ..Source::text("b", "x") };
    let mut workspace =
        Workspace::new(vec![chosen, Source::binary("c.spv", vec![3, 2, 35, 7])], Target::Cayman, options);
    workspace.view = View {
        file: 1,
        stage: Some(Stage::Geometry),
        extra: Some(Part::GsCopy),
        selection: Some(Span::new(FileId(1), 2..5)),
        watch: Some(Watch::Pixel([1, 2])),
        embed: true,
        ..View::of(&[&[PaneKind::Nir], &[PaneKind::Source, PaneKind::Preview]])
    };
    let pane = &mut workspace.view.columns[0].panes[0];
    (pane.share, pane.family, pane.pass) = (70, Family::R600, "a_pass_that_is_gone:2".parse().ok());
    (pane.presentation, pane.baseline, pane.lines) = (Presentation::Diff, Baseline::Pinned, Some((3, 9)));
    (pane.timeline, pane.words, pane.maximised, pane.concealed, pane.log_step) =
        (true, false, true, true, Some((1, 2)));
    workspace.inputs =
        Inputs { time: 2.5, uniforms: [("gain".into(), vec![0.5])].into(), size: [64, 32], workgroups: [2, 1, 1] };
    workspace.note = "<b>look</b>".into();
    workspace.lesson = Some(Lesson { markdown: "# Why?".into() });
    workspace.pinned = Some(Variant { sources: plain().sources, ..Variant::default() });
    workspace.log = Some(SourceFile::new("radv.log", "shader: MESA_SHADER_VERTEX"));
    workspace.provenance =
        Some(Provenance { compiler_version: "0.1.0".into(), output_hashes: [(Target::Cayman, 7)].into() });
    workspace
}

#[test]
fn a_workspace_survives_the_round_trip() {
    for workspace in [Workspace::default(), plain(), elaborate()] {
        let link = url("https://example.org/scope/#old", &workspace);
        assert!(is_link(&link));
        assert_eq!(decode(&link), Ok(workspace));
    }
}

#[test]
fn links_of_format_1_still_open() {
    let frozen: Vec<_> = include_str!("format-1.txt").lines().map(decode).collect();
    assert_eq!(frozen, [Ok(plain()), Ok(elaborate())], "now:\n{}\n{}\n", encode(&plain()), encode(&elaborate()));
}

#[test]
fn every_cut_is_reported_as_one() {
    let fragment = encode(&elaborate());
    for length in "v1.".len()..fragment.len() {
        assert_eq!(decode(&fragment[..length]), Err(LinkError::CutShort));
    }
}

#[test]
fn a_changed_character_never_gives_another_workspace() {
    let fragment = encode(&elaborate());
    for index in "v1.".len()..fragment.len() - ".end".len() {
        let mut changed = fragment.clone();
        changed.replace_range(index..=index, if &fragment[index..=index] == "Q" { "w" } else { "Q" });
        match decode(&changed) {
            Ok(workspace) => assert_eq!(workspace, elaborate()),
            Err(error) => assert!(matches!(error, LinkError::Damaged(_)), "{error}"),
        }
    }
}

#[test]
fn wrapped_lines_and_trailing_punctuation_are_forgiven() {
    let fragment = encode(&plain());
    assert_eq!(decode(&format!("https://example.org/#{}\r\n {}).", &fragment[..30], &fragment[30..])), Ok(plain()));
}

#[test]
fn other_text_is_told_apart() {
    assert_eq!(decode("https://example.org/#v2.AAAA.end"), Err(LinkError::Newer(2)));
    assert_eq!(decode("https://example.org/#section"), Err(LinkError::NotALink));
    assert!(!is_link("#version 450\nvoid main() {}") && !is_link("v1.frag"));
}

#[test]
fn a_link_past_the_limits_is_refused() {
    let huge = Workspace { note: " ".repeat(MAX_DECODED_BYTES), ..Workspace::default() };
    let crowded = Workspace { view: View::of(&[&[PaneKind::Nir; 33]]), ..Workspace::default() };
    assert_eq!(decode(&encode(&huge)), Err(LinkError::TooLarge));
    assert_eq!(decode(&encode(&crowded)), Err(LinkError::TooLarge));
}

#[test]
fn changed_output_is_noticed_only_for_the_chips_that_were_shared() {
    let with = |hashes: &[(Target, u32)]| Provenance {
        compiler_version: String::new(),
        output_hashes: hashes.iter().copied().collect(),
    };
    let now = with(&[(Target::Gfx1030, 1), (Target::Cypress, 2)]);
    assert_eq!(with(&[(Target::Gfx1030, 1)]).changed_chips(&now), []);
    assert_eq!(with(&[(Target::Gfx1030, 1), (Target::Cypress, 3)]).changed_chips(&now), [Target::Cypress]);
}
