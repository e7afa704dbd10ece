//! Links survive a round trip, old links still open, and bad links say what is wrong with them.

use core_pipeline::{Api, DepthTextureMode, Family, Fault, Options, Part, Stage, Target, Topology};
use core_source::{FileId, Language, Source, SourceFile, Span};
use run_data::{Inputs, Watch};
use serde_json::{Value, json};
use shaderscope_link::{
    Baseline, Camera, Debugging, Lesson, LinkError, MAX_DECODED_BYTES, Pane, PaneKind,
    Presentation, Provenance, Variant, View, Workspace, decode, encode, from_json, is_link, url,
};

fn plain() -> Workspace {
    Workspace::new(
        vec![Source::text("a.frag", "void main() {} // é\n")],
        Target::Gfx1030,
        Options::default(),
    )
}

/// Sets every field of format 1, so that renaming any of them fails the frozen link.
fn elaborate() -> Workspace {
    let mut options = Options {
        wave: Some(32),
        ngg: Some(false),
        epilogs: true,
        validate: true,
        ..Options::default()
    };
    options.faults = vec![Fault::NoExportEnd, Fault::StaleBlockIds];
    options.skip = vec!["opt_cse".into()];
    options.entry = Some("shade".into());
    options.api = Some(Api::OpenGl);
    options.defines = vec![("N".into(), "4".into())];
    options.spec_constants.insert(3, "1.5".into());
    options.state.patch_control_points = Some(4);
    options.state.flat_shading = true;
    options.state.two_sided_color = true;
    options.state.clip_planes = 5;
    options.state.topology = Some(Topology::Patches);
    options.state.view_mask = Some(3);
    options.state.depth_texture_modes = vec![("shadow".into(), DepthTextureMode::Red)];

    let chosen = Source {
        language: Some(Language::Glsl),
        stage: Some(Stage::Vertex),
        ..Source::text("b", "x")
    };
    let mut workspace = Workspace::new(
        vec![chosen, Source::binary("c.spv", vec![3, 2, 35, 7])],
        Target::Cayman,
        options,
    );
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
    pane.share = 70;
    pane.family = Family::R600;
    pane.pass = "a_pass_that_is_gone:2".parse().ok();
    pane.presentation = Presentation::Diff;
    pane.baseline = Baseline::Pinned;
    pane.lines = Some((3, 9));
    pane.timeline = true;
    pane.words = false;
    pane.maximised = true;
    pane.concealed = true;
    pane.log_step = Some((1, 2));
    pane.search = Some("fadd".into());
    pane.pass_search = "opt".into();
    pane.unchanged_passes = true;
    pane.all_figures = true;
    pane.at_peak = true;
    pane.internal_shaders = true;
    pane.camera = Some(Camera { x: 1.5, y: -2.0, zoom: 0.5 });
    let breakpoints = vec![(Part::Epilog, 4), (Stage::Fragment.into(), 8)];
    pane.debugging =
        Debugging { steps: 9, lane: Some(3), breakpoints, hex: true, ..Debugging::default() };
    let wave32 = Options { wave: Some(32), ..Options::default() };
    workspace.previous_edit = Some(Variant { options: wave32, ..Variant::default() });
    workspace.inputs = Inputs {
        time: 2.5,
        uniforms: [("gain".into(), vec![0.5])].into(),
        size: [64, 32],
        workgroups: [2, 1, 1],
        ..Inputs::default()
    };
    workspace.note = "<b>look</b>".into();
    workspace.lesson = Some(Lesson::new("# Why?"));
    workspace.pinned = Some(Variant { sources: plain().sources, ..Variant::default() });
    workspace.log = Some(SourceFile::new("radv.log", "shader: MESA_SHADER_VERTEX"));
    workspace.provenance = Some(Provenance {
        compiler_version: "0.1.0".into(),
        output_hashes: [(Target::Cayman, 7)].into(),
    });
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
    assert_eq!(
        frozen,
        [Ok(plain()), Ok(elaborate())],
        "now:\n{}\n{}\n",
        encode(&plain()),
        encode(&elaborate())
    );
}

/// Whether `now` has all that `frozen` has. It may have gained fields.
fn keeps(now: &Value, frozen: &Value) -> bool {
    match (now, frozen) {
        (Value::Object(now), Value::Object(frozen)) => {
            frozen.iter().all(|(name, frozen)| now.get(name).is_some_and(|now| keeps(now, frozen)))
        }
        (Value::Array(now), Value::Array(frozen)) => {
            now.len() == frozen.len()
                && now.iter().zip(frozen).all(|(now, frozen)| keeps(now, frozen))
        }
        _ => now == frozen,
    }
}

/// Links leave defaults out, so another default would change what old links mean.
#[test]
fn the_defaults_of_format_1_stay() {
    let now = json!({ "workspace": Workspace::default(), "pane": Pane::default() });
    assert!(
        keeps(&now, &serde_json::from_str(include_str!("format-1-defaults.json")).unwrap()),
        "{now}"
    );
}

#[test]
fn every_word_of_format_1_still_reads_and_writes() {
    let in_pane = |field: &str| {
        format!(r#"{{"view":{{"columns":[{{"share":1,"panes":[{{"{field}":"?"}}]}}]}}}}"#)
    };
    let in_source = |field: &str| {
        format!(r#"{{"sources":[{{"name":"","content":{{"text":""}},"{field}":"?"}}]}}"#)
    };
    let faults = "assume-fragment-stage stale-interp-flag no-export-end \
                  tcs-epilog-after-endif stale-block-ids wrong-algebraic-rule";
    let topologies = "points lines lines_adjacency triangles triangles_adjacency patches";
    let rows = [
        (
            &in_pane("kind")[..],
            "source spirv nir aco clauses isa registers preview debugger triage log lesson",
        ),
        (&in_pane("family"), "gcn r600"),
        (&in_pane("presentation"), "text graph grid diff"),
        (&in_pane("baseline"), "previous_pass previous_edit pinned"),
        (
            &in_source("language"),
            "glsl glsl_header spirv_assembly spirv_binary wgsl nir shader_test",
        ),
        (&in_source("stage"), "vert tesc tese geom frag comp"),
        (r#"{"chips":{"gcn":"?"}}"#, "gfx803 gfx900 gfx1030 gfx1100"),
        (r#"{"chips":{"r600":"?"}}"#, "rv770 cypress cayman"),
        (r#"{"options":{"api":"?"}}"#, "vulkan opengl"),
        (r#"{"options":{"faults":["?"]}}"#, faults),
        (r#"{"options":{"state":{"topology":"?"}}}"#, topologies),
        (
            r#"{"options":{"state":{"depth_texture_modes":[["s","?"]]}}}"#,
            "luminance intensity alpha red",
        ),
        (r#"{"view":{"extra":"?"}}"#, "gs_copy epilog fetch vert comp"),
        (
            r#"{"view":{"watch":?}}"#,
            r#"{"Pixel":[1,2]} {"Invocation":[1,2,3]} {"Vertex":{"stage":"geom","index":1}}"#,
        ),
    ];
    for (template, words) in rows {
        for frozen in words.split(' ').map(|word| template.replace('?', word)) {
            let now = json!(from_json(frozen.as_bytes()).unwrap());
            assert!(keeps(&now, &serde_json::from_str(&frozen).unwrap()), "{frozen}");
        }
    }
}

#[test]
fn an_unknown_word_is_put_down_to_the_release_that_wrote_it() {
    let json = r#"{"chips":{"gcn":"gfx9999"},
        "provenance":{"compiler_version":"99.0.0","output_hashes":{}}}"#;
    let message = from_json(json.as_bytes()).unwrap_err().to_string();
    assert!(message.contains("Shaderscope 99.0.0") && message.contains("gfx9999"), "{message}");
    assert!(matches!(from_json(br#"{"chips":{"gcn":"gfx9999"}}"#), Err(LinkError::Damaged(_))));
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
        changed
            .replace_range(index..=index, if &fragment[index..=index] == "Q" { "w" } else { "Q" });
        match decode(&changed) {
            Ok(workspace) => assert_eq!(workspace, elaborate()),
            Err(error) => assert!(matches!(error, LinkError::Damaged(_)), "{error}"),
        }
    }
}

#[test]
fn wrapped_lines_and_trailing_punctuation_are_forgiven() {
    let fragment = encode(&plain());
    assert_eq!(
        decode(&format!("https://example.org/#{}\r\n {}).", &fragment[..30], &fragment[30..])),
        Ok(plain())
    );
}

#[test]
fn other_text_is_told_apart() {
    assert_eq!(decode("https://example.org/#v3.AAAA.end"), Err(LinkError::Newer(3)));
    assert_eq!(decode("https://example.org/#section"), Err(LinkError::NotALink));
    assert!(!is_link("#version 450\nvoid main() {}") && !is_link("v1.frag"));
}

#[test]
fn a_link_past_the_limits_is_refused() {
    let huge = Workspace { note: " ".repeat(MAX_DECODED_BYTES), ..Workspace::default() };
    let crowded = Workspace { view: View::of(&[&[PaneKind::Nir; 33]]), ..Workspace::default() };
    assert_eq!(decode(&encode(&huge)), Err(LinkError::TooLarge));
    assert_eq!(decode(&encode(&crowded)), Err(LinkError::TooLarge));
    let objects = format!("[{}", "{},".repeat(20_000));
    assert_eq!(from_json(objects.as_bytes()), Err(LinkError::TooLarge));
    let quoted = Workspace { note: format!("\"{objects}"), ..Workspace::default() };
    assert_eq!(decode(&encode(&quoted)), Ok(quoted));
}

#[test]
fn changed_output_is_noticed_only_for_the_chips_that_were_shared() {
    let with = |hashes: &[(Target, u32)]| Provenance {
        compiler_version: String::new(),
        output_hashes: hashes.iter().copied().collect(),
    };
    let now = with(&[(Target::Gfx1030, 1), (Target::Cypress, 2)]);
    assert_eq!(with(&[(Target::Gfx1030, 1)]).changed_chips(&now), []);
    assert_eq!(
        with(&[(Target::Gfx1030, 1), (Target::Cypress, 3)]).changed_chips(&now),
        [Target::Cypress]
    );
}

#[test]
fn a_wrapped_link_is_a_link_and_a_shader_that_quotes_one_is_not() {
    let link = url("https://example.org/scope/", &plain());
    for width in [5, 27, 29, 72] {
        let lines: Vec<_> = link.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
        for wrapped in [lines.join("\r\n"), format!("> {}\n", lines.join("\n> "))] {
            assert!(is_link(&wrapped), "{wrapped}");
            assert_eq!(decode(&wrapped), Ok(plain()));
        }
    }
    assert!(!is_link(&format!("// {link}\nvoid main() {{}}")));
}

#[test]
fn any_field_may_be_left_out() {
    let pane = json!({ "pass": { "name": "opt_dce" }, "camera": {} });
    let view = json!({ "columns": [{ "panes": [pane] }, {}], "selection": {} });
    let sparse = json!({ "sources": [{}], "view": view, "log": {}, "provenance": {} });
    let view = from_json(sparse.to_string().as_bytes()).unwrap().view;
    assert_eq!(view.columns[0].share, 100);
    assert_eq!(view.columns[0].panes[0].pass, "opt_dce".parse().ok());
}

#[test]
fn what_no_pane_shows_is_not_shared() {
    let seen_in =
        |kinds: &[PaneKind]| Workspace { view: View::of(&[kinds]), ..elaborate() }.as_seen();
    let editor = seen_in(&[PaneKind::Source]);
    assert_eq!(
        (editor.log, editor.lesson, editor.pinned, editor.previous_edit),
        (None, None, None, None)
    );
    assert_eq!((editor.inputs, editor.sources), (Inputs::default(), elaborate().sources));
    let log = seen_in(&[PaneKind::Log]);
    assert_eq!((log.log, log.sources), (elaborate().log, Vec::new()));
    assert_eq!(seen_in(&[PaneKind::Preview]).inputs, elaborate().inputs);
}

#[test]
fn the_pinned_variant_goes_with_a_lesson_only_if_a_command_compares_with_it() {
    let keeps_pinned = |markdown: &str| {
        let view = View::of(&[&[PaneKind::Lesson]]);
        let lesson = Some(Lesson::new(markdown));
        Workspace { view, lesson, ..elaborate() }.as_seen().pinned.is_some()
    };
    assert!(keeps_pinned(r"[a](<do: edit=a \> b into b; pane=isa; against=pinned>)"));
    assert!(keeps_pinned("[a](do:find=f(x);%20against=pinned) and more"));
    assert!(keeps_pinned("[a]\n\n[a]: do:against=pinned"));
    assert!(!keeps_pinned("To do: against=pinned"));
    assert!(!keeps_pinned("[a](<do: find=against=pinned>) against=pinned"));
    assert!(!keeps_pinned("[a](<do: against=previous_edit>)"));
}
