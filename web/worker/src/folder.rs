//! Takes the opening of a folder one step further.

use inputs::{Folder, FolderFile};
use model::folder_job::{FolderJob, FolderReply};

pub fn answer(job: &FolderJob) -> FolderReply {
    let mut files = Vec::new();
    for (path, bytes) in &job.files {
        files.push(FolderFile { path, bytes: bytes.as_ref().map(|bytes| &bytes[..]) });
    }
    let folder = Folder::new(&files);
    if let Some(pipeline) = &job.picked {
        return FolderReply::Sources(folder.sources(pipeline));
    }
    let unread = folder.unread();
    if unread.is_empty() {
        FolderReply::Pipelines(folder.pipelines())
    } else {
        FolderReply::Unread(unread)
    }
}
