//! `mark`, on links as students hand them in.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use link::{Lesson, Workspace};

const LESSON: &str = "# Week 3

```exercise Shorter
files: a.frag
limit: valu < 100%
```

```exercise =Unfused
files: a.frag
change: passes
absent: nir ffma
```

```file a.frag
#version 450
layout(location = 0) in float x;
layout(location = 0) out vec4 c;
void main() { c = vec4((x + 1.0) * 3.0 + x); }
```
";
const RIGHT: &str = "edit=(x + 1.0) * 3.0 + x into x * 4.0 + 3.0";

/// Has worked on the lesson's first exercises, with a script for each.
fn student(markdown: &str, scripts: &[&str]) -> Workspace {
    let mut workspace = Workspace { lesson: Some(Lesson::new(markdown)), ..Workspace::default() };
    for (block, script) in exercise::read(markdown).unwrap().into_iter().zip(scripts) {
        workspace.enter_exercise(&block.title, &block.exercise.unwrap().original);
        lesson::script::run(script, &mut workspace).unwrap();
    }
    workspace
}

fn url(workspace: &Workspace) -> String {
    link::url("https://example.org/shaderscope/", workspace)
}

fn run(folder: &Path, lesson: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shaderscope"));
    command.current_dir(folder).args(["mark", "in", "--lesson", lesson]).output().unwrap()
}

/// The CSV's lines, the heading too, by their first cell.
fn mark(files: &[(&str, Vec<u8>)], lesson: &str) -> BTreeMap<String, Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("week3.md"), LESSON.replace('\n', "\r\n")).unwrap();
    for (name, bytes) in files {
        let path = folder.path().join("in").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let output = run(folder.path(), lesson);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(&output.stdout[..]);
    let rows = reader.deserialize::<Vec<String>>().map(Result::unwrap);
    rows.map(|mut row| (row.remove(0).replace('\\', "/"), row)).collect()
}

#[test]
fn a_link_is_found_however_it_was_sent() {
    let link = url(&student(LESSON, &[RIGHT, "skip=opt_fuse_ffma"]));
    let wrapped = |between: &str| {
        link.as_bytes()
            .chunks(33)
            .map(|it| str::from_utf8(it).unwrap())
            .collect::<Vec<_>>()
            .join(between)
    };
    let utf16 = format!("\u{feff}{link}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [
        ("bare.shaderscope", link.clone().into()),
        ("shortcut.url", format!("[InternetShortcut]\r\nURL={link}\r\n").into()),
        ("words.txt", format!("For task #3, see <{link}>. Thanks!").into()),
        ("quoted.txt", format!("On Monday I wrote:\n> {}\n> Bye", wrapped("\r\n> ")).into()),
        ("mail.eml", format!("Subject: #1\r\n\r\n{}", wrapped("=\r\n")).into()),
        ("page.html", format!("<a href=\"{link}\">{link}</a>").into()),
        (
            "scanned.txt",
            format!("https://scan.example/?url={}&x=1", link.replace('#', "%23")).into(),
        ),
        ("latin1.txt", [b"Gr\xfc\xdfe ", link.as_bytes()].concat()),
        ("Ada Lovelace/week 3/utf16.txt", utf16),
    ];
    let rows = mark(&files, "week3.md");
    assert_eq!(rows.len(), files.len() + 1);
    for (name, _) in &files {
        assert_eq!(rows[*name][1..6], ["2", "2", "pass", "pass", ""], "{name}");
    }
}

#[test]
fn every_file_gets_a_row_that_says_what_is_wrong() {
    let link = url(&student(LESSON, &[RIGHT]));
    let of = |script: &str| url(&student(LESSON, &[script])).into_bytes();
    let cases = [
        ("empty.txt", Vec::new(), "empty"),
        ("prose.txt", "I ran out of time.".into(), "no link"),
        ("cut.txt", link[..link.len() / 2].into(), "cut short"),
        ("damaged.txt", link.replace("#v1.eN", "#v1.eNAAAA").into(), "damaged"),
        ("huge.txt", vec![b'#'; shaderscope::MAX_SOURCE_BYTES + 1], "limit"),
        ("essay.docx", b"PK\x03\x04\0\0x".into(), "neither text"),
        ("no lesson.txt", url(&Workspace::default()).into(), "no lesson"),
        ("other.txt", url(&student("# Week 4", &[])).into(), "Week 4"),
        ("zero.txt", of("edit=(x + 1.0) * 3.0 + x into 0"), "they differ"),
        ("endless.txt", of("edit=+ x); into + x); while (x == x) c.x++;"), "cannot tell"),
        ("typo.txt", of("edit=vec4(( into vec5(("), "does not compile"),
    ];
    let mut files: Vec<_> = cases.iter().map(|(name, bytes, _)| (*name, bytes.clone())).collect();
    files.push(("list.txt", format!("Ada {link}\nBo {}", url(&student(LESSON, &[""]))).into()));
    let rows = mark(&files, "week3.md");
    for (name, _, remark) in cases {
        assert!(rows[name][1] == "0" && rows[name][5].contains(remark), "{:?}", rows[name]);
    }
    assert_eq!(rows["list.txt:1"][3..5], ["pass", "missing"]);
    assert_eq!(rows["list.txt:2"][3..5], ["fail", "missing"]);
}

#[test]
fn the_goals_and_the_original_are_the_lecturers() {
    let easier = LESSON.replace("valu < 100%", "valu < 1000");
    let other_original = LESSON.replace("(x + 1.0) * 3.0 + x", "x");
    let mut fixed_inputs = student(LESSON, &["edit=(x + 1.0) * 3.0 + x into 3.0"]);
    fixed_inputs.inputs.size = [1, 1];
    let files = [
        ("easier", url(&student(&easier, &[""])).into()),
        ("original", url(&student(&other_original, &[""])).into()),
        ("chip", url(&student(LESSON, &["chip=gfx1100; wave=32"])).into()),
        ("inputs", url(&fixed_inputs).into()),
    ];
    let rows = mark(&files, &url(&student(LESSON, &[])));
    for (name, _) in files {
        assert_eq!(rows[name][3], "fail", "{name}");
    }
}

#[test]
fn students_text_stays_text() {
    let mut workspace = student(LESSON, &[RIGHT]);
    workspace.lesson.as_mut().unwrap().student = "=HYPERLINK(\"x\",\"y\")".into();
    workspace.note = "\t+1;@SUM(A1)\n-2\u{1b}[2J".into();
    let rows = mark(&[("@a.txt", url(&workspace).into())], "week3.md");
    assert_eq!(
        rows["file"],
        ["student", "passed", "of", "Shorter", "'=Unfused", "remarks", "note"]
    );
    assert_eq!(rows["'@a.txt"][0], "'=HYPERLINK(\"x\",\"y\")");
    assert_eq!(rows["'@a.txt"][6], " '+1;'@SUM(A1) -2 [2J");
}

#[test]
fn a_built_in_lesson_is_named_and_a_faulty_one_marks_nothing() {
    let text = lesson::catalogue::text_of("folding").unwrap();
    let link = url(&student(text, &["", "edit=c + 0.5 into x * 4.5 + 5.75"]));
    assert_eq!(mark(&[("a", link.into())], "folding")["a"][3..5], ["fail", "pass"]);

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("bad.md"), LESSON.replace("valu", "value")).unwrap();
    let output = run(folder.path(), "bad.md");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("line 5: `value` is no figure"));
    assert_eq!(run(folder.path(), "foldnig").status.code(), Some(2));
}
