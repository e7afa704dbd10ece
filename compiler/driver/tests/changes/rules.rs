//! A user's own rules, and built-in rules that are off.

use nir::{AluOp, BaseType};
use rayon::prelude::*;
use shaderscope::run::{Comparer, Likeness, RunRequest, SameRequest, Variant, Verdict, bisect};
use shaderscope::{Front, Options, Severity, Target};

use crate::{compile, diagnostics, kernel, nir, refusal};

fn with_rules(rules: &str) -> Options {
    Options { rules: rules.to_owned(), ..Options::default() }
}

fn without(rule: &str, options: Options) -> Options {
    Options { skip_rules: vec![rule.to_owned()], ..options }
}

#[test]
fn a_rule_of_ones_own_fires_and_is_counted() {
    let body = "f = sqrt(x * 2.0);\nf *= sqrt(y * 2.0); n = i * 8;";
    let options = with_rules("twice: fmul(a, 2.0) => fadd(a, a)");
    assert!(!nir(body, &Options::default()).contains("fadd"));
    assert_eq!(nir(body, &options).matches("fadd").count(), 2);

    let sources = kernel(body);
    let uses = rulebook::firings(&Front::new(&sources, &options), &options, Target::Gfx1030).uses;
    let text = sources[0].content.text();
    let places: Vec<_> = uses["twice"].iter().map(|it| &text[it.span.unwrap().range()]).collect();
    assert_eq!(places, ["x * 2.0", "y * 2.0"]);
    assert_eq!(uses["twice"][0].pass.to_string(), "opt_algebraic");
    let is_product = |it: &rulebook::RuleUse| &text[it.span.unwrap().range()] == "i * 8";
    assert!(uses["integer.mul_by_pow2"].iter().any(is_product));
}

#[test]
fn only_the_rule_that_is_named_is_off() {
    let body = "n = i * 8; f = x * 1.0;";
    let listing = nir(body, &without("float.mul_one", Options::default()));
    assert!(listing.contains("fmul") && listing.contains("ishl"), "{listing}");
    let listing = nir(body, &without("integer.mul_by_pow2", Options::default()));
    assert!(!listing.contains("fmul") && !listing.contains("ishl"), "{listing}");
}

#[test]
fn an_inexact_rule_leaves_precise_code_alone() {
    let options = with_rules("inexact fmul(a, 3.0) => fadd(fabs(a), a)");
    assert!(nir("f = x * 3.0;", &options).contains("fabs"));
    assert!(!nir("precise float p = x * 3.0; f = p;", &options).contains("fabs"));
}

#[test]
fn a_rule_applies_only_at_the_sizes_that_suit_it() {
    let options = with_rules("fmul(a, b) => fmulz(a, b)");
    let listing = nir("f = x * y + float(double(x) * double(y));", &options);
    assert!(listing.contains("fmulz") && listing.contains("fmul "), "{listing}");
}

#[test]
fn rules_that_never_end_are_named() {
    let body = "n = i << 3; f = x + y;";
    let message = refusal(body, &with_rules("swap: fadd(a, b) => fadd(b, a)"));
    assert!(message.contains("`swap` matches what it has made"), "{message}");
    let message = refusal(body, &with_rules("fadd(a, b) => fadd(fadd(a, b), fadd(a, b))"));
    assert!(message.contains("do not come to an end"), "{message}");

    let undo = "back: ishl(a, 3) => imul(a, 8)";
    let message = refusal(body, &with_rules(undo));
    assert!(message.contains("`back` and `integer.mul_by_pow2`"), "{message}");
    let times_eight = |options| {
        nir(body, &options).lines().any(|line| line.contains("imul") && line.contains("(0x8)"))
    };
    assert!(!times_eight(Options::default()));
    assert!(times_eight(without("integer.mul_by_pow2", with_rules(undo))));
    assert!(times_eight(with_rules(&undo.replace(": ", ": late "))));
}

#[test]
fn a_rule_that_grows_the_code_a_round_at_a_time_is_named() {
    // Each use leaves work for the next round only: nothing matches through the `mov`.
    let rule = "slow: fmul(fsqrt(a), b) => fmul(mov(fsqrt(a)), fexp2(b))";
    let message = refusal("f = sqrt(x) * y;", &with_rules(rule));
    assert!(message.contains("`slow` still fires"), "{message}");
}

#[test]
fn rules_that_end_but_make_too_much_are_named() {
    let ops = ["fsqrt", "fexp2", "flog2", "frcp", "frsq", "ffloor", "fceil", "ftrunc", "ffract"];
    let rule = |pair: &[&str]| {
        format!("{0}(a) => ffma({1}(a), {1}(a), ffma({1}(a), {1}(a), a))\n", pair[0], pair[1])
    };
    let message =
        refusal("f = sqrt(x);", &with_rules(&ops.windows(2).map(rule).collect::<String>()));
    assert!(message.contains("`line_1` makes the code grow"), "{message}");
}

#[test]
fn a_rule_that_cannot_be_read_stops_the_compilation() {
    let options = with_rules("// fine\nflt(a, b) => a");
    assert!(refusal("", &options).starts_with("line 2 of your rules: the replacement is a 32-bit"));
    assert!(shaderscope::compile(&kernel(""), Target::Cypress, &options).is_err());
}

#[test]
fn a_rule_is_not_applied_where_the_chip_lacks_what_it_makes() {
    let options = with_rules("divide: approximate fmul(a, frcp(b)) => fdiv(a, b)");
    let report = compile("f = x / y;", Target::Cypress, &options);
    let [warning] = diagnostics(&report)[..] else { panic!("{:?}", diagnostics(&report)) };
    assert!(warning.message.contains("32-bit fdiv, which cypress lacks") && warning.span.is_some());
    assert!(!report.targets[0].executables.is_empty());
}

/// A rule that makes the opcode, with all its open sizes at `bits`.
fn rule_that_makes(op: AluOp, bits: u8) -> String {
    let size = |fixed| if fixed == 0 { bits } else { fixed };
    let mut sources = Vec::new();
    for (input, name) in op.info().inputs.iter().zip(["a", "b", "a", "b"]) {
        sources.push(match (input.base, size(input.bits)) {
            (_, 1) => "ilt(a, b)".to_owned(),
            (_, 32) => name.to_owned(),
            (BaseType::Float, bits) => format!("f2f{bits}({name})"),
            (_, bits) => format!("u2u{bits}({name})"),
        });
    }
    let made = format!("{}({})", op.name(), sources.join(", "));
    let result = match size(op.info().output.bits) {
        1 => format!("b2i32({made})"),
        32 => made,
        _ => format!("u2u32({made})"),
    };
    format!("late imul_high@32(a, b) => {result}")
}

#[test]
fn any_opcode_that_a_rule_makes_is_compiled_or_refused_by_name() {
    let cases = [
        (Target::Gfx803, 32),
        (Target::Gfx1100, 16),
        (Target::Gfx1030, 64),
        (Target::Gfx900, 8),
        (Target::Cayman, 32),
    ];
    let problems: Vec<String> = AluOp::ALL
        .par_iter()
        .flat_map_iter(|&op| cases.map(|(target, bits)| (rule_that_makes(op, bits), target)))
        .filter_map(|(rule, target)| {
            let report = compile("imulExtended(i, j, n, i);", target, &with_rules(&rule));
            let problem = diagnostics(&report).into_iter().find(|it| {
                let is_clear = it.message.contains("rule") || it.severity == Severity::ChipLimit;
                it.severity == Severity::Invalid || !is_clear
            });
            problem.map(|it| format!("{rule} on {target}: {}", it.message))
        })
        .collect();
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn likeness(body: &str, options: [Options; 2]) -> Likeness {
    let variant = |options| Variant { sources: kernel(body), options, target: Target::Gfx1030 };
    let request =
        SameRequest { variants: options.map(variant), inputs: Default::default(), dispatch: None };
    let mut comparer = Comparer::new(&request).unwrap();
    loop {
        if let Some(sameness) = comparer.advance() {
            return sameness.verdict;
        }
    }
}

#[test]
fn bisect_and_same_catch_a_wrong_rule_and_pass_a_right_one() {
    let body = "f = x * 4.0 * y;";
    let blamed = |options| {
        let request = RunRequest { sources: kernel(body), options, ..RunRequest::default() };
        match bisect(&request).unwrap().verdict {
            Verdict::Fault(finding) => Some(finding.pass.name),
            _ => None,
        }
    };
    let wrong = with_rules("fmul(a, 4.0) => fadd(a, 4.0)");
    assert_eq!(shaderscope::wrong_rules(&wrong.rules).len(), 1);
    assert_eq!(blamed(wrong.clone()).as_deref(), Some("opt_algebraic"));
    assert!(matches!(likeness(body, [Options::default(), wrong]), Likeness::Differs(_)));

    let right = with_rules("fmul(a, 4.0) => b = fadd(a, a); fadd(b, b)");
    assert!(shaderscope::wrong_rules(&right.rules).is_empty());
    assert_eq!(blamed(right.clone()), None);
    assert!(matches!(likeness(body, [Options::default(), right]), Likeness::Same));
}

#[test]
fn mutated_rules_are_refused_or_give_valid_code() {
    let body =
        "f = max(x * 2.0 + y, 0.0) * -abs(y); n = (i * 8 + j & 255) + int(x < y) - (j >> 2);";
    let rules = rulebook::built_in_rules();
    let words = |text: &str| -> Vec<String> {
        text.split_inclusive(['(', ',', ')', ' ', ':']).map(str::to_owned).collect()
    };
    let mut pool: Vec<String> = rules.iter().flat_map(|rule| words(&rule.text)).collect();
    pool.extend(["é", "@1", "@64", "\"", "//", "late ", "1e99", "\r", "[fdiv]"].map(String::from));
    let starts = ["fadd(a, b)", "fmul(a, b)", "iadd(a, b)", "iand(a, #b)", "flt(a, b)", "fabs(a)"];
    let compiled = (0..600).into_par_iter().filter(|&seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut text = random.choice(&rules).unwrap().text.clone();
        // Few rules match this shader, so every other one gets a pattern that does.
        if random.bool() {
            let replacement = text.split_once("=>").unwrap().1;
            text = format!("{} =>{replacement}", random.choice(starts).unwrap());
        }
        let mut pieces = words(&text);
        for _ in 0..random.usize(0..3) {
            let index = random.usize(..pieces.len());
            pieces[index] = random.choice(&pool).unwrap().clone();
        }
        let text = pieces.concat();
        for rule in rulebook::judge(&text) {
            assert!(text.get(rule.bytes).is_some(), "{text}");
        }
        let target = random.choice([Target::Gfx1030, Target::Cypress]).unwrap();
        let report = compile(body, target, &with_rules(&text));
        let found = diagnostics(&report);
        assert!(found.iter().all(|it| it.severity != Severity::Invalid), "{text}: {found:?}");
        !found.iter().any(|it| it.is_error())
    });
    assert!(compiled.count() > 100);
}
