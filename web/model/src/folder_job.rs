//! The messages by which the page and the runner open a folder. The page reads files, and the
//! runner says which.

use core_source::Source;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FolderJob {
    /// Every file's path, with its bytes if it has been read.
    pub files: Vec<(String, Option<ByteBuf>)>,
    /// The files of the pipeline to open, once the user has picked one.
    pub picked: Option<Vec<usize>>,
}

/// Files are named by their index in the job.
#[derive(Serialize, Deserialize)]
pub enum FolderReply {
    Unread(Vec<usize>),
    /// The files of each, without their headers.
    Pipelines(Vec<Vec<usize>>),
    Sources(Vec<Source>),
}
