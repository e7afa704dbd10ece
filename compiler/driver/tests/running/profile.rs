//! The profile agrees with the textbook, and finds what is wrong and nothing else.

use super::*;

const MACHINES: [(Target, Option<u8>); 7] = [
    (Target::Gfx803, None),
    (Target::Gfx1030, Some(32)),
    (Target::Gfx1030, Some(64)),
    (Target::Gfx1100, Some(32)),
    (Target::Gfx1201, Some(64)),
    (Target::Cypress, None),
    (Target::Cayman, None),
];

/// The body's first line is line 5. `a` and `b` have 4096 made-up numbers each.
fn kernel(size: &str, declarations: &str, body: &str, workgroups: u32) -> RunRequest {
    let text = format!(
        "#version 450\n{declarations}\nlayout({size}) in; layout(binding = 0) buffer A {{ float a[]; }}; \
         layout(binding = 1) buffer B {{ float b[]; }};\n\
         void main() {{ uint i = gl_LocalInvocationIndex, g = gl_GlobalInvocationID.x;\n{body}\n}}"
    );
    let mut request = request("a.comp", &text);
    request.inputs.workgroups = [workgroups, 1, 1];
    request
}

fn on_each_machine(check: impl Fn(&dyn Fn(&RunRequest) -> Profile, Target)) {
    for (target, wave) in MACHINES {
        let options = Options { wave, ..Options::default() };
        check(
            &|it| profile(&RunRequest { target, options: options.clone(), ..it.clone() }),
            target,
        );
    }
}

fn profile(request: &RunRequest) -> Profile {
    let mut previewer = Previewer::profiled(request, Thoroughness::Sample).unwrap();
    let preview = finished(&mut previewer);
    assert!(!preview.diagnostics.iter().any(|it| it.is_error()), "{:?}", preview.diagnostics);
    let profile = previewer.profile().unwrap();
    let of_lines: u64 = profile.lines.iter().map(|line| line.cost.counts.issued).sum();
    assert_eq!(of_lines, profile.total.counts.issued);
    profile
}

fn line(profile: &Profile, number: u32) -> Cost {
    profile.lines.iter().find(|line| line.place.line == number).unwrap().cost
}

fn findings(request: &RunRequest) -> Vec<(DefectKind, Vec<u32>)> {
    let lines = |defect: &Defect| defect.places.iter().map(|place| place.line).collect();
    profile(request).findings.iter().map(|defect| (defect.kind, lines(defect))).collect()
}

#[test]
fn padding_takes_the_conflicts_out_of_a_transpose() {
    let transpose = |columns: u32| {
        let body = "uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
            for (uint row = y; row < 32u; row += 8u) tile[row][x] = a[row * 32u + x];
            barrier();
            for (uint row = y; row < 32u; row += 8u) { float moved =
                tile[x][row];
                b[row * 32u + x] = moved; }";
        let tile = format!("shared float tile[32][{columns}];");
        kernel("local_size_x = 32, local_size_y = 8", &tile, body, 1)
    };
    on_each_machine(|profile, target| {
        let (plain, padded) = (profile(&transpose(32)), profile(&transpose(33)));
        assert_eq!(padded.total.counts.lds_conflicts, 0, "{target}");
        // All the lanes of a pass want one bank, so each of the 1024 reads takes its own.
        let passes = 1024 / u64::from(plain.memory.most_lanes_per_pass);
        assert_eq!(line(&plain, 9).counts.lds_conflicts, 1024 - passes, "{target}");
        assert_eq!(plain.total.counts.lds_conflicts, 1024 - passes, "{target}");
        assert!(plain.total.cycles.sum() > padded.total.cycles.sum(), "{target}");
        assert_eq!((plain.findings, padded.findings), (vec![], vec![]));

        let mut samples = plain.instructions.iter().filter_map(|it| it.sample.as_ref());
        let worst = samples.find(|sample| sample.is_lds && sample.cost > 0).unwrap();
        let bank = |lane: usize| plain.memory.bank_of(worst.addresses[lane].unwrap());
        assert_eq!(bank(0), bank(15));
    });
}

#[test]
fn a_strided_load_touches_more_lines() {
    let copy = |stride| {
        kernel("local_size_x = 64", "", &format!("float x = a[g * {stride}u];\nb[g] = x;"), 2)
    };
    on_each_machine(|profile, target| {
        let (dense, strided) = (profile(&copy(1)), profile(&copy(32)));
        let in_a_row = 128 * 4 / u64::from(dense.memory.line_bytes);
        assert_eq!(line(&dense, 5).counts.cache_lines, in_a_row, "{target}");
        assert_eq!(line(&strided, 5).counts.cache_lines, 128, "{target}");
        assert_eq!(line(&strided, 6).counts.cache_lines, in_a_row, "{target}");
        assert!(strided.total.cycles.sum() > dense.total.cycles.sum(), "{target}");
    });
}

#[test]
fn a_uniform_branch_costs_less_than_a_divergent_one() {
    let branching = |chooser: &str| {
        let body = format!(
            "float x = a[g]; if (({chooser} & 1u) == 0u) {{
                for (int k = 0; k < 90; k++) x = sin(x) + 0.5;
            }} else {{ for (int k = 0; k < 90; k++) x = cos(x) * 0.7; }}
            b[g] = x;"
        );
        kernel("local_size_x = 64", "", &body, 2)
    };
    on_each_machine(|profile, target| {
        let (uniform, divergent) =
            (profile(&branching("gl_WorkGroupID.x")), profile(&branching("i")));
        assert_eq!(line(&uniform, 6).active_lanes(), 1.0, "{target}");
        assert_eq!(line(&divergent, 6).active_lanes(), 0.5, "{target}");
        assert!(1.5 * uniform.total.cycles.sum() < divergent.total.cycles.sum(), "{target}");
        let heat: f32 = divergent.heat.unwrap().cycles.iter().sum();
        assert!((f64::from(heat) / divergent.total.cycles.sum() - 1.0).abs() < 1e-3, "{target}");
    });
}

#[test]
fn calls_form_a_tree_and_a_costly_pixel_is_hot() {
    let text = "#version 450\nlayout(location = 0) out vec4 colour;
        float wave(float x) { return sin(x) + 0.5; }
        float waves(float x, int n) { for (int i = 0; i < n; i++) x = wave(x); return x; }
        void main() { colour = vec4(waves(gl_FragCoord.y, int(gl_FragCoord.x)), wave(gl_FragCoord.x), 0, 1); }";
    on_each_machine(|profile, target| {
        let Profile { calls, heat, total, .. } = profile(&request("a.frag", text));
        let path = |call: &Call| {
            let callers = std::iter::successors(Some(call), |it| Some(&calls[it.caller? as usize]));
            callers.map(|call| &*call.function).collect::<Vec<_>>().join(" in ")
        };
        let mut paths: Vec<String> = calls.iter().map(path).collect();
        paths.sort();
        assert_eq!(
            paths,
            ["frag", "wave in frag", "wave in waves in frag", "waves in frag"],
            "{target}"
        );
        assert_eq!(calls[0].total.counts, total.counts);
        let cycles = heat.unwrap().cycles;
        assert!(cycles[31] > 2.0 * cycles[0], "{target}");
    });
}

#[test]
fn races_are_reported_with_both_lines() {
    use DefectKind::Race;
    let shared = "shared float s[256];";
    for size in [16, 256] {
        let body = format!("s[i] = a[g];\nb[g] = s[{size}u - 1u - i];");
        assert_eq!(
            findings(&kernel(&format!("local_size_x = {size}"), shared, &body, 1))[0].0,
            Race
        );
        let found = findings(&kernel(&format!("local_size_x = {size}"), shared, &body, 1));
        assert!(
            found.iter().all(|(_, lines)| lines.contains(&5) && lines.contains(&6)),
            "{found:?}"
        );
    }
    // A barrier does nothing for two workgroups.
    let halo = "b[g] = a[g];\nbarrier();\na[g] = b[g + 64u];";
    assert_eq!(findings(&kernel("local_size_x = 64", "", halo, 3)), [(Race, vec![7, 5])]);
    let lost_update = "b[0] += a[g];";
    assert_eq!(findings(&kernel("local_size_x = 1", "", lost_update, 2)), [(Race, vec![5, 5])]);
}

#[test]
fn correct_reductions_and_scans_have_no_races() {
    let declarations = "#extension GL_KHR_shader_subgroup_basic : enable\nshared float s[128]; shared bool last; \
        layout(binding = 2) coherent buffer C { uint finished; };";
    let reduction = "s[i] = a[g];
        for (uint n = gl_WorkGroupSize.x / 2u; n > 0u; n /= 2u) { barrier(); if (i < n) s[i] += s[i + n]; }
        if (i == 0u) { b[gl_WorkGroupID.x] = s[0]; memoryBarrierBuffer(); last = atomicAdd(finished, 1u) % 4u == 0u; }
        barrier();
        if (last && i == 0u) b[8u + gl_WorkGroupID.x] = b[0];";
    let scan = "s[i] = a[g];
        for (uint n = 1u; n < gl_WorkGroupSize.x; n *= 2u) { barrier(); float x = i >= n ? s[i - n] : 0.0; barrier(); s[i] += x; }
        a[g] = s[i];";
    let in_a_wave = "s[i] = a[g]; subgroupBarrier(); b[g] = s[i ^ 1u];";
    for body in [reduction, scan, in_a_wave] {
        for size in ["local_size_x = 32", "local_size_x = 128"] {
            assert_eq!(findings(&kernel(size, declarations, body, 8)), [], "{body}");
        }
    }
}

#[test]
fn atomic_loads_and_stores_race_only_with_plain_accesses() {
    let declarations = "#extension GL_KHR_memory_scope_semantics : enable\nshared uint flag;";
    let load = "b[g] = atomicLoad(flag, gl_ScopeWorkgroup, 0, 0);";
    let store = "atomicStore(flag, i, gl_ScopeWorkgroup, 0, 0);";
    let cases = [
        ([store, load, "atomicAdd(flag, 1u);"], false),
        ([load, "a[g] = flag;", ""], false),
        ([store, "a[g] = flag;", ""], true),
        ([load, "if (i == 0u) flag = 1u;", ""], true),
    ];
    for (statements, races) in cases {
        let found = findings(&kernel("local_size_x = 64", declarations, &statements.concat(), 1));
        assert_eq!(!found.is_empty(), races, "{statements:?}");
    }
}

#[test]
fn a_stray_access_and_the_first_nan_are_found_anywhere_in_a_long_run() {
    let body = "float x = 1.0; for (int k = 0; k < 300; k++) x = sin(x) + float(i);
        x += g == 9001u ? a[g] : 0.0;
        x += sqrt(g == 12345u ? -2.0 : 2.0);
        if (i == 0u) b[gl_WorkGroupID.x] = x > 0.0 ? log(x) : 0.0;";
    let request = kernel("local_size_x = 64", "", body, 400);
    on_each_machine(|profile, target| {
        let Profile { findings, searched, .. } = profile(&request);
        assert!(searched.done < searched.all);
        let found: Vec<_> = findings.iter().map(|it| (it.kind, it.places[0].line)).collect();
        assert_eq!(found, [(DefectKind::OutOfRange, 6), (DefectKind::FirstNan, 7)], "{target}");
        assert!(findings[1].message.contains("invocation 57 of workgroup (192, 0, 0)"));
    });
    let past_the_array = kernel("local_size_x = 8", "shared float s[8];", "s[i + 1u] = 1.0;", 1);
    assert_eq!(findings(&past_the_array), [(DefectKind::OutOfRange, vec![5])]);
}
