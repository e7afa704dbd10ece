//! Answers the editor's enquiries.

use assist::{Cursor, Meaning};
use model::assistance::{Assistance, Enquiry, Topic};
use serde_json::{Value, json};

pub fn answer(enquiry: &Enquiry) -> Assistance {
    let &Enquiry { topic, ref files, file, offset, language, stage } = enquiry;
    let cursor = Cursor { files, file, offset, language, stage };
    let meanings = match topic {
        Topic::Completions => assist::complete(cursor),
        Topic::Meaning => Vec::from_iter(assist::describe(cursor)),
        Topic::Definition => {
            return Assistance::Definition(assist::describe(cursor).and_then(|it| it.definition));
        }
    };
    Assistance::Meanings(meanings.into_iter().map(to_json).collect::<Value>().to_string())
}

/// As web/glue/editor-assistant.ts reads it.
fn to_json(Meaning { name, forms, comment, definition, .. }: Meaning) -> Value {
    json!({ "name": name, "forms": forms, "comment": comment, "is_own": definition.is_some() })
}
