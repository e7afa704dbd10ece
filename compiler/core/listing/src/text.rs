//! What a listing's line is put together from.
//!
//! A keystroke prints tens of thousands of short pieces. Going through `Display` for each takes
//! about three times as long, which is under a millisecond more for a shader of 200 lines.

use std::borrow::Cow;
use std::fmt::{Arguments, Write};

/// A string, a character, an integer, `format_args!`, or a pair of those.
pub trait Text {
    fn append_to(&self, line: &mut String);
}

impl Text for str {
    #[inline]
    fn append_to(&self, line: &mut String) {
        line.push_str(self);
    }
}

impl Text for char {
    #[inline]
    fn append_to(&self, line: &mut String) {
        line.push(*self);
    }
}

impl Text for String {
    fn append_to(&self, line: &mut String) {
        line.push_str(self);
    }
}

impl Text for Cow<'_, str> {
    fn append_to(&self, line: &mut String) {
        line.push_str(self);
    }
}

impl Text for Arguments<'_> {
    fn append_to(&self, line: &mut String) {
        // Writing to a String cannot fail.
        let _ = line.write_fmt(*self);
    }
}

impl<T: Text + ?Sized> Text for &T {
    fn append_to(&self, line: &mut String) {
        T::append_to(self, line);
    }
}

/// One after the other, such as `('%', 7)`.
impl<A: Text, B: Text> Text for (A, B) {
    fn append_to(&self, line: &mut String) {
        self.0.append_to(line);
        self.1.append_to(line);
    }
}

macro_rules! in_decimal {
    ($($integer:ty),*) => {$(
        impl Text for $integer {
            fn append_to(&self, line: &mut String) {
                line.push_str(itoa::Buffer::new().format(*self));
            }
        }
    )*};
}

in_decimal!(u8, u16, u32, u64, usize, i32, i64);
