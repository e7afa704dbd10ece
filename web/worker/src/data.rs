//! The preview, and the user's files: reading them, holding their data, and saving buffers.

use std::cell::RefCell;
use std::collections::BTreeMap;

use core_source::Diagnostic;
use model::Shared;
use model::data_job::{ByteBuf, DataJob, DataReply, Slot};
use model::protocol::Reply;
use run_data::{
    Blob, BufferInput, BufferSource, Inputs, MeshInput, RunRequest, TextureInput, TextureSource,
};
use shaderscope::run::Previewer;

use crate::Send;
use crate::run::in_slices;

thread_local! {
    /// The large data that jobs name. It comes apart from them, and only once.
    static BLOBS: RefCell<Vec<Blob>> = const { RefCell::new(Vec::new()) };
    /// The next preview is likely of the same shaders: the next frame, or another page of a buffer.
    static LAST_PREVIEW: RefCell<Option<(RunRequest, Previewer)>> = const { RefCell::new(None) };
}

pub fn hold(bytes: Vec<u8>) {
    BLOBS.with_borrow_mut(|blobs| blobs.push(Blob::new(bytes)));
}

pub fn release(hash: &str) {
    BLOBS.with_borrow_mut(|blobs| blobs.retain(|blob| blob.hash() != hash));
}

/// A run that needs data which did not come says so itself.
pub fn attach(inputs: &mut Inputs) {
    BLOBS.with_borrow(|blobs| inputs.attach(blobs));
}

/// The next preview of this request goes on from where this one stands.
pub fn keep_preview(request: RunRequest, previewer: Previewer) {
    LAST_PREVIEW.set(Some((request, previewer)));
}

pub fn answer(job: DataJob, send: Send) -> Result<Reply, Diagnostic> {
    match job {
        DataJob::Preview(request, first_rows) => preview(request, first_rows, send),
        DataJob::Save(request, key, name) => save(&request, &key, name, send),
        DataJob::Read(slot, files) => read(slot, files),
        DataJob::ReadToys(name, bytes) => {
            let as_parts = |toy: formats::toy::Toy| {
                (toy.name, toy.sources, Inputs { textures: toy.textures, ..Inputs::default() })
            };
            let toys = formats::toy::read(&name, &bytes)?.into_iter().map(as_parts);
            Ok(Reply::Data(DataReply::Toys(toys.collect())))
        }
    }
}

fn preview(
    request: RunRequest,
    first_rows: BTreeMap<String, u32>,
    send: Send,
) -> Result<Reply, Diagnostic> {
    let mut previewer = match LAST_PREVIEW.take().filter(|(last, _)| last.has_same_code(&request)) {
        Some((last, previewer)) if last.inputs == request.inputs => previewer,
        Some((_, mut previewer)) => {
            previewer.restart(request.inputs.clone());
            previewer
        }
        None => Previewer::new(&request)?,
    };
    previewer.first_rows = first_rows;
    let reply = finish(&mut previewer, send);
    LAST_PREVIEW.set(Some((request, previewer)));
    Ok(reply)
}

fn finish(previewer: &mut Previewer, send: Send) -> Reply {
    in_slices(send, || {
        let preview = previewer.advance();
        (preview.progress >= 1.0, Reply::Previewed(Shared::new(preview)))
    })
}

fn save(request: &RunRequest, key: &str, name: String, send: Send) -> Result<Reply, Diagnostic> {
    let mut previewer = Previewer::new(request)?;
    finish(&mut previewer, send);
    if let Some(error) = previewer.preview().diagnostics.into_iter().find(Diagnostic::is_error) {
        return Err(error);
    }
    let bytes = formats::buffer::write(&name, previewer.buffer_contents(key)?)?;
    Ok(Reply::Exported(vec![(name, bytes)]))
}

fn read(slot: Slot, mut files: Vec<(String, ByteBuf)>) -> Result<Reply, Diagnostic> {
    let main = files.iter().position(|(name, _)| formats::mesh::is_mesh(name));
    let (name, bytes) = files.swap_remove(main.filter(|_| slot == Slot::Mesh).unwrap_or(0));
    let mut inputs = Inputs::default();
    match slot {
        Slot::Buffer(key) => {
            let source = BufferSource::File(formats::buffer::read(&name, bytes.into_vec())?);
            inputs.buffers.insert(key, BufferInput { source, ..BufferInput::default() });
        }
        Slot::Texture(key) => {
            let source = TextureSource::Image(formats::picture::read(&name, bytes.into_vec())?);
            inputs.textures.insert(key, TextureInput::of(source));
        }
        Slot::Mesh => {
            let neighbours = |path: &str| {
                let found = files.iter().find(|(name, _)| path.rsplit('/').next() == Some(name));
                let error = Diagnostic::error(format!("{name} needs {path}"));
                found
                    .map(|(_, bytes)| bytes.to_vec())
                    .ok_or(error.with_help("choose both together"))
            };
            inputs.mesh = MeshInput::File(formats::mesh::read(&name, &bytes, &neighbours)?);
        }
    }
    let bytes = inputs.blobs().iter().filter_map(Blob::bytes).map(ByteBuf::from).collect();
    Ok(Reply::Data(DataReply::Read(Box::new(inputs), bytes)))
}
