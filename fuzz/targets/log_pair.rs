//! The comparison of two logs, and the readers of shader-db's and fossil-db's runs.

#![no_main]

use log_pair::Comparison;
use shaderscope::SourceFile;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // The other file lacks the middle of the input, so that any log or run is a seed.
    let without_middle = [&data[..data.len() / 2], &data[data.len() / 8 * 5..]].concat();
    let file = |bytes: &[u8]| SourceFile::new("input", String::from_utf8_lossy(bytes));
    match log_pair::compare(file(data), file(&without_middle)) {
        Ok(Comparison::Logs(logs)) => {
            let pair = &logs.pairs[logs.ranking()[0]];
            let step = pair.first_step();
            let difference = logs.difference(pair, step, &logs.diff(pair, step));
            let (listing, changes) = log_pair::list_difference(&difference).unwrap();
            assert_eq!(listing.lines.len(), changes.len());
        }
        Ok(Comparison::Runs(table)) => _ = table.text(10),
        Err(_) => {}
    }
});
