//! The controls that the bars and the panes are built from.

mod controls;
mod diagnostics;
mod icon;
mod menu;
mod plot;
mod size;
mod tooltip;
mod virtual_list;

pub use controls::{
    button, checkbox, icon_button, icon_toggle, number_field, picker, single_click, text_field,
};
pub use diagnostics::{describe, diagnostic_list, source_link};
pub use icon::{Icon, icon};
pub use menu::{dismiss_menus, file_item, folder_item, menu, menu_button, menu_item};
pub use plot::{limited_plot, step_plot};
pub use size::size_of;
pub use tooltip::{Tip, Tooltip, tooltip};
pub use virtual_list::VirtualList;
