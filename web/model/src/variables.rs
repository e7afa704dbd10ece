//! Finds the variable that a name in the source stands for, among those that the debugger lists.

use core_source::FileId;
use run_data::{Declaration, Variable};

/// `path` is the text at `offset`, such as `light.colour.rgb`. Gives `None` if it starts with no
/// variable's name, and no rows if that variable is not in scope.
pub fn look_up<'a>(
    declarations: &[Declaration],
    in_scope: &'a [Variable],
    file: FileId,
    offset: u32,
    path: &str,
) -> Option<Vec<&'a Variable>> {
    let name = path.split('.').next()?;
    let mut candidates = Vec::new();
    for (declaration, index) in declarations.iter().zip(0..).filter(|(it, _)| it.name == name) {
        for extent in &declaration.extents {
            if extent.file == file && (extent.start..extent.end).contains(&offset) {
                candidates.push((extent.end - extent.start, index));
            }
        }
    }
    // A variable that hides another has the smaller extent.
    let (_, declaration) = candidates.into_iter().min()?;
    let mut rows: Vec<_> = in_scope.iter().filter(|row| row.declaration == declaration).collect();

    // Each further name picks a member, until one is a swizzle.
    for (end, _) in path.match_indices('.').chain([(path.len(), "")]) {
        let is_within = |row: &&Variable| {
            let rest = row.path.strip_prefix(&path[..end]);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        if rows.iter().any(is_within) {
            rows.retain(is_within);
        }
    }
    Some(rows)
}

#[cfg(test)]
mod tests {
    use core_source::Span;

    use super::*;

    #[test]
    fn a_name_stands_for_its_innermost_declaration_and_a_path_for_a_member() {
        let declared = |extent| Declaration {
            name: "a".into(),
            function: "main".into(),
            namesakes: 0,
            line: None,
            extents: vec![Span::new(FileId(0), extent)],
        };
        let row = |path: &str| Variable {
            declaration: 0,
            path: path.into(),
            type_name: String::new(),
            components: 1,
            value: None,
            fate: None,
            lanes: Vec::new(),
        };
        let declarations = [declared(0..100), declared(40..60)];
        let in_scope = ["a.b", "a.bc", "a.d[0]"].map(row);
        let paths = |offset, path| {
            let rows = look_up(&declarations, &in_scope, FileId(0), offset, path)?;
            Some(rows.iter().map(|row| row.path.as_str()).collect::<Vec<_>>().join(" "))
        };
        assert_eq!(paths(10, "a").unwrap(), "a.b a.bc a.d[0]");
        assert_eq!(paths(10, "a.b.xy").unwrap(), "a.b");
        assert_eq!(paths(10, "a.d").unwrap(), "a.d[0]");
        assert_eq!(paths(50, "a").unwrap(), "");
        assert_eq!([paths(100, "a"), paths(10, "b")], [None, None]);
    }
}
