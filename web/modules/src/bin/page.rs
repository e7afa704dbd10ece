//! The module that draws the page.

fn main() {
    shaderscope_page::start();
}
