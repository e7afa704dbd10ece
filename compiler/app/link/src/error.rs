//! Why a link does not open, in words for whoever was sent it.

use crate::json::{MAX_OBJECTS, MAX_PANES, MAX_SOURCES};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("this is not a Shaderscope link")]
    NotALink,
    #[error(
        "the link was cut short, perhaps by a chat program: a whole one ends in `.end`; ask for it \
         as a file"
    )]
    CutShort,
    #[error("the link is from a newer Shaderscope (link format {0}); open it with that release")]
    Newer(u32),
    #[error(
        "the link is from Shaderscope {release}, and holds something that this release does not \
         know: {what}"
    )]
    Unknown { release: String, what: String },
    #[error("the link is damaged: {0}")]
    Damaged(String),
    #[error(
        "the link holds too much: the limits are 16 MiB, 256 MiB of data, {MAX_OBJECTS} JSON objects, \
         {MAX_SOURCES} files and {MAX_PANES} panes"
    )]
    TooLarge,
}
