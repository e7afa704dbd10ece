//! NumPy's `.npy`: a header that gives the type, the shape and the order, and then the elements.

use core_pipeline::ScalarKind;
use itertools::Itertools;
use npyz::{DType, Endianness, Field, NpyHeader, Order, TypeChar, TypeStr};
use run_data::{Column, NumberType, Table};

use super::MAX_COLUMNS;
use crate::{Result, check_size, unreadable};

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself refuses a longer one.
const MAX_HEADER_BYTES: usize = 10_000;
/// Enough for records in records in records.
const MAX_HEADER_DEPTH: usize = 8;
/// The elements start at a multiple of this.
const ALIGNMENT: usize = 64;

/// The columns of the file's records, and where each lies in a record.
#[derive(Default)]
struct Record {
    columns: Vec<Column>,
    places: Vec<Place>,
    size: usize,
}

struct Place {
    offset: usize,
    is_big_endian: bool,
}

/// Gives the numbers little-endian, without padding, and in C's order.
pub fn read(name: &str, bytes: &[u8]) -> Result<(Table, Vec<u8>)> {
    check_header(bytes).map_err(|why| unreadable(name, why))?;
    let mut elements = bytes;
    let header = NpyHeader::from_reader(&mut elements).map_err(|why| unreadable(name, why))?;
    let mut record = Record::default();
    record.add("", &header.dtype(), 1).map_err(|why| unreadable(name, why))?;

    let shape = header.shape().iter().map(|&extent| extent.try_into().unwrap_or(u32::MAX));
    let table = Table { columns: record.columns.clone(), shape: shape.collect() };
    let stored = table.records().saturating_mul(record.size as u64);
    check_size(name, stored)?;
    if stored > elements.len() as u64 {
        let found = elements.len();
        let why =
            format!("it is cut short: its header promises {stored} bytes, and {found} follow");
        return Err(unreadable(name, why));
    }
    if table.size() == 0 {
        return Ok((table, Vec::new()));
    }

    let mut numbers = Vec::with_capacity(table.size() as usize);
    let is_packed = stored == table.size() && !record.places.iter().any(|it| it.is_big_endian);
    if is_packed && header.order() == Order::C {
        numbers.extend_from_slice(&elements[..stored as usize]);
        return Ok((table, numbers));
    }
    for index in 0..table.records() {
        let place = stored_index(index, &header) as usize;
        record.copy(&elements[place * record.size..], &mut numbers);
    }
    Ok((table, numbers))
}

/// The library makes room for the header before it has seen whether the file has one so long, and
/// its parser takes twice as long for each level of brackets.
fn check_header(bytes: &[u8]) -> std::result::Result<(), String> {
    let (length, rest) = match bytes.strip_prefix(MAGIC) {
        Some(&[1, _, a, b, ref rest @ ..]) => (u16::from_le_bytes([a, b]) as usize, rest),
        Some(&[_, _, a, b, c, d, ref rest @ ..]) => {
            (u32::from_le_bytes([a, b, c, d]) as usize, rest)
        }
        _ => return Err("it does not start as a .npy file does".to_owned()),
    };
    if length > MAX_HEADER_BYTES {
        return Err(format!("its header is over the limit of {MAX_HEADER_BYTES} bytes"));
    }
    let mut depth = 0usize;
    let mut quote = None;
    let mut header = rest.iter().take(length);
    while let Some(&byte) = header.next() {
        match (quote, byte) {
            (Some(_), b'\\') => _ = header.next(),
            (Some(open), _) => quote = quote.filter(|_| byte != open),
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'{' | b'[' | b'(') => depth += 1,
            (None, b'}' | b']' | b')') => depth = depth.saturating_sub(1),
            (None, _) => {}
        }
        if depth > MAX_HEADER_DEPTH {
            return Err(format!(
                "its header is over the limit of {MAX_HEADER_DEPTH} nested brackets"
            ));
        }
    }
    Ok(())
}

/// Where the file has the record that comes at `index` in C's order.
fn stored_index(mut index: u64, header: &NpyHeader) -> u64 {
    let mut stored = 0;
    for (extent, stride) in header.shape().iter().zip(header.strides()).rev() {
        stored += index % extent * stride;
        index /= extent;
    }
    stored
}

impl Record {
    /// Adds `count` values of a type.
    fn add(&mut self, name: &str, dtype: &DType, count: u64) -> std::result::Result<(), String> {
        match dtype {
            DType::Array(length, element) => self.add(name, element, count.saturating_mul(*length)),
            DType::Record(fields) => {
                if count > MAX_COLUMNS as u64 {
                    return Err(too_many_fields());
                }
                for field in (0..count).flat_map(|_| fields) {
                    let dot = if name.is_empty() { "" } else { "." };
                    self.add(&format!("{name}{dot}{}", field.name), &field.dtype, 1)?;
                }
                Ok(())
            }
            DType::Plain(scalar) => {
                // An aligned record has such fields between the others.
                let is_padding = scalar.type_char() == TypeChar::RawData;
                if !is_padding {
                    let count = count.try_into().unwrap_or(u32::MAX);
                    let column = Column { name: name.to_owned(), ty: number_type(scalar)?, count };
                    self.columns.push(column);
                }
                let is_big_endian = !is_padding && scalar.endianness() == Endianness::Big;
                self.places
                    .extend((!is_padding).then_some(Place { offset: self.size, is_big_endian }));
                let size = count.saturating_mul(scalar.size_field());
                self.size = self.size.saturating_add(size.try_into().unwrap_or(usize::MAX));
                if self.columns.len() > MAX_COLUMNS { Err(too_many_fields()) } else { Ok(()) }
            }
        }
    }

    /// Copies the numbers of the record that `stored` starts with.
    fn copy(&self, stored: &[u8], numbers: &mut Vec<u8>) {
        for (column, place) in self.columns.iter().zip(&self.places) {
            let size = column.ty.size();
            for number in stored[place.offset..].chunks(size).take(column.count as usize) {
                if place.is_big_endian {
                    numbers.extend(number.iter().rev());
                } else {
                    numbers.extend_from_slice(number);
                }
            }
        }
    }
}

fn too_many_fields() -> String {
    format!("its records are over the limit of {MAX_COLUMNS} fields")
}

fn number_type(scalar: &TypeStr) -> std::result::Result<NumberType, String> {
    let kind = match (scalar.type_char(), scalar.size_field()) {
        (TypeChar::Bool | TypeChar::Uint, 1 | 2 | 4 | 8) => ScalarKind::Uint,
        (TypeChar::Int, 1 | 2 | 4 | 8) => ScalarKind::Int,
        (TypeChar::Float, 2 | 4 | 8) => ScalarKind::Float,
        _ => return Err(format!("its type `{scalar}` is no integer or float of up to 64 bits")),
    };
    Ok(NumberType::of(kind, 8 * scalar.size_field() as u8))
}

/// A plain array if the table's numbers have one type, and else an array of records.
pub fn write(table: &Table, numbers: &[u8]) -> Vec<u8> {
    let mut shape = table.shape.clone();
    let dtype = match table.only_type() {
        Some(ty) => {
            shape.extend(Some(table.numbers_in_record() as u32).filter(|&count| count > 1));
            plain(ty)
        }
        None => DType::Record(table.columns.iter().map(field).collect()),
    };
    let shape = shape.iter().map(|extent| format!("{extent},")).join(" ");
    let descr = dtype.descr();
    let mut header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ({shape}), }}");

    // Version 1 is what every reader knows. Version 3 has room for long headers, and for UTF-8.
    let is_version_1 = header.is_ascii() && header.len() + ALIGNMENT < usize::from(u16::MAX);
    let (version, length_bytes) = if is_version_1 { (1, 2) } else { (3, 4) };
    let start = MAGIC.len() + 2 + length_bytes;
    let length = (start + header.len() + 1).next_multiple_of(ALIGNMENT) - start;
    header += &" ".repeat(length - header.len() - 1);
    let length = &(length as u32).to_le_bytes()[..length_bytes];
    [MAGIC, &[version, 0], length, header.as_bytes(), b"\n", numbers].concat()
}

fn field(column: &Column) -> Field {
    let dtype = match column.count {
        1 => plain(column.ty),
        count => DType::Array(count.into(), Box::new(plain(column.ty))),
    };
    Field { name: column.name.clone(), dtype }
}

fn plain(ty: NumberType) -> DType {
    let letter = match ty.kind() {
        ScalarKind::Float => 'f',
        ScalarKind::Int => 'i',
        _ => 'u',
    };
    DType::Plain(format!("<{letter}{}", ty.size()).parse().expect("NumPy has all our types"))
}
