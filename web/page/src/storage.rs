//! The browser's storage, which web/glue/storage/library.ts exports under the same names.

use serde::Deserialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    /// A stored workspace: the JSON of its parts.
    pub type Found;
    #[wasm_bindgen(method, getter)]
    pub fn id(this: &Found) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn work(this: &Found) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn view(this: &Found) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn log(this: &Found) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    pub fn data(this: &Found) -> Vec<js_sys::Uint8Array>;
}

#[wasm_bindgen(raw_module = "./host.js", js_namespace = library)]
extern "C" {
    /// The page's address without its fragment.
    pub fn home() -> String;
    pub fn watch(report: JsValue);

    // Each of these gives a `Found`, or `undefined` if there is none, or `null` if storage fails.
    pub async fn resume() -> JsValue;
    pub async fn find(id: String) -> JsValue;
    #[wasm_bindgen(js_name = findVersion)]
    pub async fn find_version(number: u32) -> JsValue;

    pub fn enter(found: &Found, work: &str, view: &str, is_new_entry: bool);
    pub fn begin(
        name: &str,
        summary: &str,
        origin: &str,
        parts: Vec<String>,
        is_new_entry: bool,
    ) -> String;
    #[wasm_bindgen(js_name = keepUnopened)]
    pub fn keep_unopened(name: &str, summary: &str, work: &str, view: &str);
    #[wasm_bindgen(js_name = keepWork)]
    pub fn keep_work(work: &str, summary: &str);
    #[wasm_bindgen(js_name = keepView)]
    pub fn keep_view(view: &str);
    #[wasm_bindgen(js_name = keepLog)]
    pub fn keep_log(log: Option<String>);
    /// Leaves the work as it is now in the workspace's history, whatever comes next.
    pub fn checkpoint();
    /// Puts a link into the address bar, until the next change.
    #[wasm_bindgen(js_name = showLink)]
    pub fn show_link(link: &str);

    /// Gives the JSON of a [`Library`].
    pub async fn list() -> JsValue;
    #[wasm_bindgen(js_name = saveCopy)]
    pub fn save_copy(name: &str);
    pub async fn rename(id: String, name: String);
    #[wasm_bindgen(js_name = setDeleted)]
    pub async fn set_deleted(id: String, is_deleted: bool);
    pub async fn prune(is_all: bool);
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Failure {
    Full,
    Blocked,
}

/// Which workspace is open, and whether it is saved.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SaveStatus {
    pub id: String,
    pub name: String,
    pub failure: Option<Failure>,
    /// It has just become a copy, since another tab has the original.
    pub has_split: bool,
    /// It has just been opened, by Back, although it is deleted.
    pub was_deleted: bool,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
pub struct Library {
    pub workspaces: Vec<Kept>,
    /// Of the open workspace.
    pub history: Vec<Version>,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Kept {
    pub id: String,
    pub name: String,
    pub summary: String,
    pub when: String,
    pub is_deleted: bool,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Version {
    pub number: u32,
    pub summary: String,
    pub when: String,
}
