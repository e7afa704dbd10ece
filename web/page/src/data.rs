//! The user's data: takes files in, and makes changes that can be undone.
//!
//! Signals, storage and jobs hold only the hash of large data. Its bytes go to the browser once,
//! in web/glue/storage/data.ts, and from there to the database and to workers.

use leptos::prelude::*;
use leptos::task::spawn_local;
use link::{PaneKind, View, Workspace};
use model::data_job::{ByteBuf, DataJob, DataReply, Slot};
use model::protocol::{Reply, RunJob};
use run_data::{Blob, Inputs, MAX_DATA_BYTES, TextureInput};
use wasm_bindgen::prelude::*;
use web_sys::File;

use crate::edit::Edit;
use crate::persistence::{Origin, visit};
use crate::state::App;
use crate::worker::run_once;
use crate::{files, host, storage};

#[wasm_bindgen(raw_module = "./host.js", js_namespace = library)]
extern "C" {
    #[wasm_bindgen(js_name = hasData)]
    fn has_data(hash: &str) -> bool;
    #[wasm_bindgen(js_name = keepData)]
    fn keep_data(hash: &str, bytes: &[u8]);
}

#[wasm_bindgen]
extern "C" {
    /// The jobs that are submitted from now on come with this data.
    #[wasm_bindgen(method)]
    pub fn supply(this: &host::WorkerPool, hashes: Vec<String>);
}

/// Gives the browser the bytes that it lacks, and returns the hashes of all.
pub fn hand_over(inputs: &Inputs) -> Vec<String> {
    let mut hashes = Vec::new();
    for blob in inputs.blobs() {
        if let Some(bytes) = blob.bytes().filter(|_| !has_data(blob.hash())) {
            keep_data(blob.hash(), bytes);
        }
        hashes.push(blob.hash().to_owned());
    }
    hashes
}

/// Gives `to` what `from` has in this slot.
fn copy_slot(slot: &Slot, from: &Inputs, to: &mut Inputs) {
    match slot {
        Slot::Buffer(key) => {
            to.buffers.remove(key);
            to.buffers.extend(from.buffers.get(key).map(|it| (key.clone(), it.clone())));
        }
        Slot::Texture(key) => {
            to.textures.remove(key);
            to.textures.extend(from.textures.get(key).map(|it| (key.clone(), it.clone())));
        }
        Slot::Mesh => to.mesh = from.mesh.clone(),
    }
}

/// Changes one slot. If that takes a file or typed values away, it can be undone.
pub fn replace(app: App, slot: Slot, change: &dyn Fn(&mut Inputs)) {
    let before = app.inputs.get_untracked();
    let mut old = Inputs::default();
    copy_slot(&slot, &before, &mut old);
    let has_edits = old.buffers.values().any(|buffer| !buffer.edits.is_empty());
    let lost = old.files().into_keys().next().or(has_edits.then(|| "your values".to_owned()));

    storage::checkpoint();
    app.inputs.edit(change);
    if let Some(lost) = lost.filter(|_| *app.inputs.read_untracked() != before) {
        let place = match &slot {
            Slot::Buffer(key) => format!("Buffer {key}"),
            Slot::Texture(key) => key.clone(),
            Slot::Mesh => "The mesh".to_owned(),
        };
        app.offer_undo(format!("{place} no longer has {lost}."), move || {
            replace(app, slot.clone(), &|inputs| copy_slot(&slot, &old, inputs));
        });
    }
}

pub fn remove(app: App, slot: Slot) {
    replace(app, slot.clone(), &|inputs| copy_slot(&slot, &Inputs::default(), inputs));
}

/// Puts a file into a slot.
pub fn load(app: App, slot: Slot, chosen: Vec<File>) {
    let opening = app.openings.get_untracked();
    spawn_local(async move {
        let mut read = Vec::new();
        for file in chosen {
            let Some(bytes) = files::read(app, &file, MAX_DATA_BYTES).await else { return };
            read.push((file.name(), ByteBuf::from(bytes)));
        }
        if read.is_empty() {
            return;
        }
        let reply = run_once(app, RunJob::Data(DataJob::Read(slot.clone(), read))).await;
        // The user may have gone to another workspace while the file was read.
        if let Some(Reply::Data(DataReply::Read(mut given, bytes))) = reply
            && app.openings.get_untracked() == opening
        {
            given.attach(&bytes.into_iter().map(|it| Blob::new(it.into_vec())).collect::<Vec<_>>());
            put(app, slot, *given);
        }
    });
}

fn put(app: App, slot: Slot, mut given: Inputs) {
    let mut next = app.inputs.get_untracked();
    // A picture in place of another, or of a stand-in, is read in the same way.
    for (key, new) in &mut given.textures {
        if let Some(old) = next.textures.get(key) {
            *new = TextureInput { source: new.source.clone(), lacks: None, ..old.clone() };
        }
    }
    copy_slot(&slot, &given, &mut next);
    if next.files().values().sum::<usize>() > MAX_DATA_BYTES {
        let limit = MAX_DATA_BYTES >> 20;
        return app.warn(format!("A workspace's data may come to at most {limit} MiB."));
    }
    replace(app, slot, &|inputs| *inputs = next.clone());
}

/// Takes the files that were dropped on no slot, if they are data, and tells whether they were.
pub fn open(app: App, chosen: &[File]) -> bool {
    let with_extension = |extensions: &[&str]| {
        chosen.iter().find(|file| {
            let name = file.name().to_lowercase();
            name.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension))
        })
    };
    let needs_slot = ["npy", "csv", "tsv", "png", "jpg", "jpeg"];
    if with_extension(&["gltf", "glb", "obj"]).is_some() {
        load(app, Slot::Mesh, chosen.to_vec());
    } else if let [only] = chosen
        && with_extension(&["json"]).is_some()
    {
        spawn_local(open_toys(app, only.clone()));
        return true;
    } else if let [only] = chosen
        && with_extension(&needs_slot).is_some()
    {
        app.warn(format!("Drop {} on a buffer or a texture in the preview.", only.name()));
    } else {
        return false;
    }
    app.show_pane(PaneKind::Preview, |_| {});
    true
}

/// Each toy becomes a workspace, and the first stays open.
async fn open_toys(app: App, file: File) {
    let Some(bytes) = files::read(app, &file, MAX_DATA_BYTES).await else { return };
    let job = DataJob::ReadToys(file.name(), bytes.into());
    let Some(Reply::Data(DataReply::Toys(toys))) = run_once(app, RunJob::Data(job)).await else {
        return;
    };
    let count = toys.len();
    for (index, (name, sources, inputs)) in toys.into_iter().enumerate().rev() {
        use PaneKind::{Isa, Nir, Preview, Source};
        let view = View::of(&[&[Source], &[Preview], &[Nir, Isa]]);
        let workspace = Workspace {
            sources,
            inputs,
            view,
            chips: app.chips.get_untracked(),
            ..Workspace::default()
        };
        if index == 0 {
            visit(app, &name, Origin::Own, workspace);
        } else {
            crate::persistence::keep_unopened(&name, workspace);
        }
    }
    if count > 1 {
        app.warn(format!(
            "{} has {count} shaders. This is the first, and Open lists all.",
            file.name()
        ));
    }
}
