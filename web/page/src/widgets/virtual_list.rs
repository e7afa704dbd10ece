//! A scrolling list of equally high rows, of which only those in view are in the document.

use std::ops::Range;

use leptos::html::Div;
use leptos::prelude::*;

/// Rows drawn beyond each edge, so that scrolling shows no gap.
const MARGIN: usize = 4;

#[derive(Clone, Copy)]
pub struct VirtualList {
    scroller: NodeRef<Div>,
    row_height: f64,
    len: Signal<usize>,
    scrolled: RwSignal<f64>,
    size: RwSignal<(f64, f64)>,
    /// The rows that are in the document.
    pub window: Memo<Range<usize>>,
}

impl VirtualList {
    /// `row_height` must be what the style sheet gives a row.
    pub fn new(row_height: f64, len: Signal<usize>) -> Self {
        let scroller = NodeRef::<Div>::new();
        let scrolled = RwSignal::new(0.0);
        let size = super::size_of(scroller);
        let window = Memo::new(move |_| {
            let (_, height) = size.get();
            let end = ((scrolled.get() + height) / row_height) as usize + MARGIN;
            let count = (height / row_height) as usize + 2 * MARGIN;
            let end = end.min(len.get());
            end.saturating_sub(count)..end
        });
        Self { scroller, row_height, len, scrolled, size, window }
    }

    /// The rows that are wholly in view.
    pub fn visible(self) -> Range<usize> {
        let scrolled = self.scrolled.get_untracked();
        let (_, height) = self.size.get_untracked();
        let first = (scrolled / self.row_height).ceil() as usize;
        let end = ((scrolled + height) / self.row_height) as usize;
        first..end
    }

    /// Scrolls a row into view, unless it is there.
    pub fn reveal(self, row: usize) {
        // By the next frame the list has its new length, and the pane its new height.
        request_animation_frame(move || {
            let Some(scroller) = self.scroller.try_get_untracked().flatten() else { return };
            let top = row as f64 * self.row_height;
            let height = f64::from(scroller.client_height());
            let scrolled = f64::from(scroller.scroll_top());
            if top < scrolled || top + self.row_height > scrolled + height {
                scroller.set_scroll_top((top - height / 3.0) as i32);
                self.scrolled.set(f64::from(scroller.scroll_top()));
            }
        });
    }

    /// Scrolls a row to the top, unless the list has been scrolled already.
    pub fn start_at(self, row: usize) {
        request_animation_frame(move || {
            if let Some(scroller) = self.scroller.try_get_untracked().flatten()
                && scroller.scroll_top() == 0
            {
                scroller.set_scroll_top((row as f64 * self.row_height) as i32);
            }
        });
    }

    /// `filler` may give the plain text of rows outside the window, for the browser's own search.
    pub fn view(
        self,
        label: &'static str,
        row: impl Fn(usize) -> AnyView + Clone + Send + 'static,
        filler: impl Fn(Range<usize>) -> String + Copy + Send + 'static,
    ) -> AnyView {
        let Self { scroller, row_height, len, scrolled, window, .. } = self;
        let pixels = move |rows: usize| format!("{}px", rows as f64 * row_height);
        let scroll = move |event| {
            scrolled.set(f64::from(event_target::<web_sys::Element>(&event).scroll_top()))
        };
        // The two `<pre>` take the room of the rows above and below the window.
        view! {
            <div
                class="scroller"
                node_ref=scroller
                tabindex="0"
                role="group"
                aria-label=label
                on:scroll=scroll
            >
                <div class="rows">
                    <pre style:height=move || pixels(window.get().start)>
                        {move || filler(0..window.get().start)}
                    </pre>
                    <For each=move || window.get() key=|&index| index children=row />
                    <pre style:height=move || pixels(len.get().saturating_sub(window.get().end))>
                        {move || filler(window.get().end..len.get())}
                    </pre>
                </div>
            </div>
        }
        .into_any()
    }
}
