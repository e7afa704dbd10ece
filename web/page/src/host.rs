//! The TypeScript side, which web/glue/host.ts exports under the same names.

use js_sys::{Function, Uint8Array};
use wasm_bindgen::closure::{Closure, IntoWasmClosure, WasmClosure};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlCanvasElement};

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(
        parent: &Element,
        on_edit: JsValue,
        on_select: JsValue,
        on_hover: JsValue,
        on_paste: JsValue,
    ) -> Editor;
    #[wasm_bindgen(method)]
    pub fn show(this: &Editor, key: &str, file: u32, text: &str, grammar: &str);
    #[wasm_bindgen(method, js_name = showDiagnostics)]
    pub fn show_diagnostics(this: &Editor, json: &str);
    #[wasm_bindgen(method, js_name = showSelection)]
    pub fn show_selection(this: &Editor, range: Vec<u32>);
    #[wasm_bindgen(method)]
    pub fn paste(this: &Editor, text: &str);
    #[wasm_bindgen(method, js_name = showRelated)]
    pub fn show_related(this: &Editor, ranges: Vec<u32>);
    #[wasm_bindgen(method, js_name = showPressure)]
    pub fn show_pressure(this: &Editor, counts: Vec<u32>);
    #[wasm_bindgen(method, js_name = connectDebugger)]
    pub fn connect_debugger(this: &Editor, describe: JsValue, set_breakpoints: JsValue);
    #[wasm_bindgen(method, js_name = connectAssistant)]
    pub fn connect_assistant(this: &Editor, enquire: JsValue);
    #[wasm_bindgen(method, js_name = showDebugging)]
    pub fn show_debugging(this: &Editor, is_open: bool, line: Option<u32>, breakpoints: Vec<u32>);
    #[wasm_bindgen(method, js_name = revealCurrentLine)]
    pub fn reveal_current_line(this: &Editor);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, offset: u32, move_cursor: bool);
    #[wasm_bindgen(method)]
    pub fn find(this: &Editor);
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);

    pub type WorkerPool;
    #[wasm_bindgen(constructor)]
    pub fn new(preempt_ms: u32, timeout_ms: u32, on_reply: JsValue, on_end: JsValue) -> WorkerPool;
    #[wasm_bindgen(method)]
    pub fn submit(this: &WorkerPool, number: u32, module: &str, parts: Vec<Uint8Array>);
    #[wasm_bindgen(method)]
    pub fn stop(this: &WorkerPool);

    #[wasm_bindgen(js_name = showCrash)]
    pub fn show_crash(failure: &str);
    #[wasm_bindgen(js_name = focusLater)]
    pub fn focus_later(selector: &str);
    #[wasm_bindgen(js_name = revealLater)]
    pub fn reveal_later(selector: &str);
    #[wasm_bindgen(js_name = revealInPaneLater)]
    pub fn reveal_in_pane_later(selector: &str);
    #[wasm_bindgen(js_name = showHeat)]
    pub fn show_heat(pane: u32, json: &str);
    #[wasm_bindgen(js_name = coreCount)]
    pub fn core_count() -> usize;
    pub fn download(name: &str, bytes: &[u8]);
    #[wasm_bindgen(js_name = copyText, catch)]
    pub async fn copy_text(text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = galleryPictureUrl)]
    pub fn gallery_picture_url(example: &str) -> String;
    /// Takes a JSON list of groups and titles, and calls `choose` with the index of one.
    #[wasm_bindgen(js_name = openPalette)]
    pub fn open_palette(commands: &str, choose: JsValue);
    #[wasm_bindgen(js_name = flashLater)]
    pub fn flash_later(selector: &str);
    #[wasm_bindgen(js_name = clickLater)]
    pub fn click_later(selector: &str);
    #[wasm_bindgen(js_name = passSourceUrl)]
    pub fn pass_source_url(path: &str) -> String;
    /// Gives a string, or `undefined` if the file could not be fetched.
    #[wasm_bindgen(js_name = fetchText)]
    pub async fn fetch_text(url: &str) -> JsValue;
    #[wasm_bindgen(js_name = watchSize)]
    pub fn watch_size(element: &Element, report: JsValue) -> Function;
    #[wasm_bindgen(js_name = markMatches)]
    pub fn mark_matches(root: &Element, needle: &str, current: i32) -> usize;
    #[wasm_bindgen(js_name = downloadView)]
    pub fn download_view(name: &str, root: &Element);
    #[wasm_bindgen(js_name = showLesson)]
    pub fn show_lesson(root: &Element, state: &str, board: &str, act: JsValue);
    /// Gives what [`fetch_text`] does.
    #[wasm_bindgen(js_name = fetchLesson)]
    pub async fn fetch_lesson(name: &str) -> JsValue;
    #[wasm_bindgen(js_name = describeProgress)]
    pub fn describe_progress(lesson: &str) -> String;
    #[wasm_bindgen(js_name = workspaceOfLesson)]
    pub fn workspace_of_lesson(lesson: &str) -> Option<String>;
    #[wasm_bindgen(js_name = drawLine)]
    pub fn draw_line(line: &Element, pieces: &str);
    pub fn paint(canvas: &HtmlCanvasElement, width: u32, height: u32, rgba: &[u8]);
}

/// Hands a closure to JavaScript, whose garbage collector frees it.
pub fn callback<Signature: ?Sized + WasmClosure + 'static>(
    closure: impl IntoWasmClosure<Signature> + 'static,
) -> JsValue {
    Closure::<Signature>::new(closure).into_js_value()
}
