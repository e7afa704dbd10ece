//! Lists the keywords and built-ins of HLSL or Slang, from the tables that the checker reads.

use hir::{NameKind, Predeclared};

use crate::Dialect;
use crate::builtin::functions::{FUNCTIONS, SLANG_FUNCTIONS};
use crate::builtin::semantics::SYSTEM_VALUES;
use crate::builtin::signature::Declaration;
use crate::builtin::type_names;
use crate::check::special_names;
use crate::syntax::KEYWORDS;

/// A name may come several times, once for each of its forms.
pub fn predeclared(dialect: Dialect) -> Vec<Predeclared> {
    let mut found = Vec::new();
    let mut add = |name: &str, kind, form: Option<String>| {
        found.push(Predeclared::new(name, kind, Vec::from_iter(form)));
    };
    for keyword in KEYWORDS {
        add(keyword, NameKind::Keyword, None);
    }
    for name in type_names::common_names() {
        add(name, NameKind::Type, None);
    }
    for value in SYSTEM_VALUES {
        add(value.semantic, NameKind::Variable, None);
    }
    let extra = if dialect == Dialect::Slang { SLANG_FUNCTIONS } else { &[] };
    for (text, _) in FUNCTIONS.iter().chain(extra) {
        let declaration = Declaration::parse(text);
        if !declaration.name.starts_with("__") {
            add(declaration.name, NameKind::Function, Some(declaration.spell()));
        }
    }
    for (name, arguments) in special_names() {
        let parameters = ["x", "y", "z", "w"][..arguments].join(", ");
        add(name, NameKind::Function, Some(format!("{name}({parameters})")));
    }
    found
}
