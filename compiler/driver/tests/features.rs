//! The table of features tells the truth about chips. Each shader in tests/features uses the
//! feature that its second line names, and must compile for exactly the chips of that row.

use std::fs;
use std::path::Path;

use features::FEATURES;
use shaderscope::{Options, Source, Target};

#[test]
fn each_chip_compiles_what_its_column_says() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/features");
    let mut mistakes = Vec::new();
    for file in folder.read_dir().unwrap().map(Result::unwrap) {
        let text = fs::read_to_string(file.path()).unwrap();
        let name = text.lines().nth(1).unwrap().trim_start_matches(['/', ';', ' ']);
        let Some(feature) = FEATURES.iter().find(|feature| feature.name == name) else {
            panic!("the table has no row `{name}`");
        };
        let sources = [Source::text(file.file_name().to_string_lossy(), &text)];
        for &target in Target::all().iter().filter(|target| !target.is_variant()) {
            let result = shaderscope::compile(&sources, target, &Options::default());
            match (result, feature.chips.contains(target)) {
                (Ok(_), false) => mistakes.push(format!("{target} compiles {name}")),
                (Err(errors), true) => {
                    let error = errors.iter().find(|error| error.is_error()).unwrap();
                    mistakes.push(format!("{target} refuses {name}: {}", error.message));
                }
                _ => {}
            }
        }
    }
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
}
