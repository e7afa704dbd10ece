//! Opens a folder: reads the files that the runner asks for, lets the user pick a shader if there
//! are several, and opens that with its headers.

use js_sys::{Promise, Uint8Array};
use leptos::prelude::*;
use leptos::task::spawn_local;
use model::Shared;
use model::folder_job::{FolderJob, FolderReply};
use model::protocol::{Reply, RunJob};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, FileList};

use crate::files::{self, OpenMode};
use crate::notices::Action;
use crate::state::App;
use crate::worker::run_once;

/// Each round of reading follows the includes one level down.
const MAX_ROUNDS: usize = 32;

// web/glue/folders.ts has these. What fails there rejects with a sentence for the user.
#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    /// `None` if no folder is among what was dropped.
    #[wasm_bindgen(js_name = droppedFolder)]
    pub fn dropped(transfer: &DataTransfer) -> Option<Promise>;
    #[wasm_bindgen(js_name = pickedFolder)]
    pub fn picked(files: &FileList) -> Promise;
    /// Gives an index, or `undefined` if the user cancels.
    #[wasm_bindgen(js_name = pickShader, catch)]
    async fn pick_shader(pipelines: Vec<String>) -> Result<JsValue, JsValue>;

    type Listing;
    #[wasm_bindgen(method, getter)]
    fn paths(this: &Listing) -> Vec<String>;
    /// Gives an array with the bytes of each file.
    #[wasm_bindgen(method, catch)]
    async fn read(this: &Listing, files: Vec<usize>, limit: usize) -> Result<JsValue, JsValue>;
}

/// A folder whose shaders and headers have been read.
struct Folder {
    job: FolderJob,
    pipelines: Vec<Vec<usize>>,
}

/// Takes what [`dropped`] or [`picked`] gave.
pub fn open(app: App, listing: Promise) {
    app.show_toast("Reading the folder…");
    spawn_local(async move {
        let outcome = read(app, listing).await;
        app.toast.set(None);
        match outcome {
            Ok(Some(folder)) => open_one(app, Shared::new(folder)).await,
            Ok(None) => {}
            Err(failure) => report(app, &failure),
        }
    });
}

fn report(app: App, failure: &JsValue) {
    app.warn(failure.unchecked_ref::<js_sys::Error>().message());
}

/// `None` if the user has been told why not.
async fn ask(app: App, job: FolderJob) -> Option<FolderReply> {
    match run_once(app, RunJob::OpenFolder(job)).await? {
        Reply::Folder(reply) => Some(reply),
        _ => None,
    }
}

async fn read(app: App, listing: Promise) -> Result<Option<Folder>, JsValue> {
    let listing: Listing = JsFuture::from(listing).await?.unchecked_into();
    let files = listing.paths().into_iter().map(|path| (path, None)).collect();
    let mut job = FolderJob { files, picked: None };
    for _ in 0..MAX_ROUNDS {
        match ask(app, job.clone()).await {
            Some(FolderReply::Unread(unread)) => {
                let contents = listing.read(unread.clone(), link::MAX_DECODED_BYTES).await?;
                let contents: js_sys::Array = contents.unchecked_into();
                for (index, bytes) in unread.into_iter().zip(contents.iter()) {
                    job.files[index].1 = Some(bytes.unchecked_into::<Uint8Array>().to_vec().into());
                }
            }
            Some(FolderReply::Pipelines(pipelines)) => return Ok(Some(Folder { job, pipelines })),
            _ => return Ok(None),
        }
    }
    app.warn(format!("The folder's includes nest deeper than the limit of {MAX_ROUNDS}."));
    Ok(None)
}

async fn open_one(app: App, folder: Shared<Folder>) {
    let Some(pipeline) = choose(app, &folder).await else { return };
    let job = FolderJob { picked: Some(pipeline), ..folder.job.clone() };
    let Some(FolderReply::Sources(sources)) = ask(app, job).await else { return };
    files::show_sources(app, sources, OpenMode::Replace);

    let count = folder.pipelines.len();
    if count > 1 {
        let again = move || spawn_local(open_one(app, folder.clone()));
        let text = format!("The folder has {count} shaders.");
        app.notify(text, vec![Action::new("Open another…", again)]);
    }
}

async fn choose(app: App, folder: &Folder) -> Option<Vec<usize>> {
    match &folder.pipelines[..] {
        [] => {
            app.warn(
                "No shader was found in the folder. Shaders are told by names such as a.hlsl, \
                 a.slang, a.frag, a.glsl, a.wgsl and a.spv, and need an entry point.",
            );
            None
        }
        [only] => Some(only.clone()),
        several => {
            let paths = |files: &Vec<usize>| {
                let paths: Vec<&str> = files.iter().map(|&it| &*folder.job.files[it].0).collect();
                paths.join("\n")
            };
            let answer = pick_shader(several.iter().map(paths).collect()).await;
            let index = answer.inspect_err(|failure| report(app, failure)).ok()?.as_f64()?;
            several.get(index as usize).cloned()
        }
    }
}
