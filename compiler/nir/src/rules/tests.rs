//! Holds every built-in rule to its promise, and tries the reader and the checker on users' rules.

use std::collections::BTreeSet;

use super::*;

fn all_rules() -> impl Iterator<Item = &'static Rule> {
    use lowering::*;
    let lowering =
        [FLOAT, BLEND, TURNS, FRACT_TURNS, CENTERED_TURNS, CENTERED_RADIANS, INT64, OTHER];
    let doubles = [
        doubles::NEWTON,
        doubles::NEWTON_WITH_DENORMALS,
        doubles::ROUNDING,
        doubles::EXPONENTS,
        doubles::CONVERSIONS,
    ];
    let required = lowering.into_iter().chain(doubles).chain([dots::LOWERING]).flatten();
    optional_rules().chain(required)
}

fn describe(verdict: Verdict) -> String {
    match verdict {
        Verdict::Holds { sizes, .. } => format!("holds at {sizes:?}"),
        Verdict::Untested => "untested".to_owned(),
        Verdict::Wrong(Counterexample { variables, bits, pattern, replacement, .. }) => {
            let values: Vec<_> = variables.into_iter().map(|(_, value)| value).collect();
            format!("{} at {bits}: {pattern}, not {replacement}", values.join(", "))
        }
    }
}

#[test]
fn every_rule_keeps_its_promise() {
    let mut problems = Vec::new();
    for rule in all_rules() {
        let parsed = rule.parse();
        let sizings = parsed.pattern_sizings().unwrap();
        if let Some(bad) = sizings.iter().find(|it| parsed.replacement_size(it) != Some(it.result))
        {
            problems.push(format!("{}: the replacement does not fit {bad:?}", rule.text));
            continue;
        }
        match check(&parsed, rule.precision) {
            Verdict::Holds { .. } => {}
            verdict => problems.push(format!("{}: {}", rule.text, describe(verdict))),
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn the_rule_of_the_fault_switch_is_wrong() {
    let verdict = check(&integer::WRONG[0].parse(), Precision::Exact);
    assert_eq!(describe(verdict), "-1 (0xffffffff), 2 at 32: 0, not -1 (0xffffffff)");
}

#[test]
fn a_rule_that_can_be_switched_off_has_a_name_of_its_own() {
    let mut names = BTreeSet::new();
    for rule in optional_rules() {
        assert!(rule.name.contains('.') && names.insert(rule.name), "{}", rule.name);
    }
}

#[test]
fn any_optional_rule_can_be_typed_in() {
    for rule in optional_rules() {
        let line = format!("{} {}", rule.precision, rule.text);
        let read = read_own_rules(&line).remove(0).rule.unwrap().parsed;
        assert_eq!(read.only_at, rule.parse().pattern_sizings(), "{line}");
    }
}

/// The verdict on one rule, or else the text that is at fault and why.
fn judge(line: &str) -> String {
    match read_own_rules(line).remove(0).rule {
        Ok(OwnRule { parsed, .. }) => describe(check(&parsed, parsed.precision)),
        Err(Mistake { text, message }) => format!("[{text}] {message}"),
    }
}

#[test]
fn a_true_rule_holds_at_the_sizes_that_suit_both_sides() {
    for (line, verdict) in [
        ("fmul(a, 2.0) => fadd(a, a)", "holds at [16, 32, 64]"),
        ("twice: late \"imul(a, 2) => iadd(a, a)\"; // as in a table", "holds at [8, 16, 32, 64]"),
        ("imul:once(a:u24, b:u24) => umul24(a, b)", "holds at [32]"),
        ("bcsel(c, 1.0, 0) => b2f32(c)", "holds at [32]"),
        ("fmul(a, 1e5) => fmul(1e5, a)", "holds at [32, 64]"),
        ("signless fabs(fadd:non_negative(a, b)) => fadd(a, b)", "holds at [16, 32, 64]"),
        ("iadd(a:pow2:neg_pow2, b) => a", "untested"),
    ] {
        assert_eq!(judge(line), verdict, "{line}");
    }
}

#[test]
fn a_rule_that_breaks_its_promise_gets_a_counterexample() {
    for (line, verdict) in [
        ("fmul(a, a) => a", "-1.0 at 32: 1.0, not -1.0"),
        ("inexact fmul(a, frcp(a)) => 1.0", "0.0 at 32: NaN, not 1.0"),
        ("inexact fmax(a:non_negative, 0.0) => a", "-0.0 at 32: 0.0, not -0.0"),
        ("signless fmax(a:non_negative, 0.0) => a", "NaN at 32: 0.0, not NaN"),
        ("fneg(fadd(a, b)) => fadd(fneg(a), fneg(b))", "-1.0, 1.0 at 32: -0.0, not 0.0"),
        ("inexact fadd(a, 0.0) => a", "-0.0 at 32: 0.0, not -0.0"),
        ("finite fmin(a, 100.0) => a", "200.0 at 32: 100.0, not 200.0"),
        ("ieq(a, 12345) => false", "12345 (0x3039) at 32: true, not false"),
        (
            "iand(a, 0xffffffff) => a",
            "-1 (0xffffffffffffffff) at 64: 4294967295 (0xffffffff), not -1 (0xffffffffffffffff)",
        ),
    ] {
        assert_eq!(judge(line), verdict, "{line}");
    }
    for line in [
        "fmin(fmax(a, 0.0), 1.0) => fsat(a)",
        "fadd(fadd(a, b), c) => fadd(a, fadd(b, c))",
        "ilt(a, iadd(a, 1)) => true",
    ] {
        assert!(judge(line).contains(", not "), "{line}");
    }
}

#[test]
fn a_mistake_is_pointed_at() {
    for (line, problem) in [
        ("a * 2 => a + a", "[a] a pattern starts with an opcode"),
        ("fmull(a, b) => a", "[fmull] there is no opcode"),
        ("fmul(a) => a", "[fmul] `fmul` takes 2 sources"),
        ("fneg(a, b) => a", "[fneg] `fneg` takes 1 source"),
        ("fmul(a, 2) => a", "[2] a float goes here"),
        ("iadd(a, 2.0) => a", "[2.0] an integer goes here"),
        ("fneg(a) => b", "[b] the pattern has no `b`"),
        ("fneg(a) → a", "[→] expected `=>`"),
        ("fneg(a) =>", "[] expected a name"),
        ("fneg(a) => a a", "[a] the rule has ended"),
        ("fneg(a:big) => a", "[big] there is no condition"),
        ("fneg(a@7) => a", "[7] a size is"),
        ("fneg(a) => a = a; a", "[a] a part needs a name"),
        ("fdot2(a, b) => a", "[fdot2] `fdot2` works on vectors"),
        ("flt(a, b) => a", "[a] the replacement is a 32-bit value, where the pattern is a 1-bit"),
        ("fadd(flt(a, b), a) => a", "[fadd(flt(a, b), a)] the sizes in the pattern"),
        ("fneg(a) => bcsel(a, a, a)", "[bcsel(a, a, a)] the sizes in the replacement"),
    ] {
        assert!(judge(line).starts_with(problem), "{line}: {}", judge(line));
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested =
        |opening: &str, depth| format!("{}a{} => a", opening.repeat(depth), ")".repeat(depth));
    assert!(judge(&nested("fneg(", 13)).contains("nest at most 12"));
    assert!(judge(&nested("fadd(a, ", 9)).contains("at most 8 commutative"));
    assert!(judge(&nested("fneg(", 200)).contains("limit of 1000 bytes"));
    assert!(judge(&" ".repeat(MAX_RULES_BYTES + 1)).contains("limit of 65536 bytes"));
    let many = "fneg(fneg(a)) => a\n".repeat(100);
    let lines = read_own_rules(&many);
    assert_eq!(lines.len(), 65);
    assert!(lines[63].rule.is_ok() && lines[64].rule.is_err());
}
