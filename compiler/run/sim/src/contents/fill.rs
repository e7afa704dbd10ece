//! Makes a buffer's bytes from what the user gave: a file or a pattern, and then single values.

use core_pipeline::{Binding, ScalarKind};
use core_source::Diagnostic;
use itertools::Itertools;
use run_data::{BufferFile, BufferInput, BufferSource, MAX_DATA_BYTES, Number, NumberType, Table};

use super::title;
use super::view::{Place, Places, View, add_columns, add_places, count_numbers, only_type};
use crate::Result;

/// How many elements the user gave the buffer's array without a size, if they said and it has one.
pub fn given_length(binding: &Binding, input: &BufferInput) -> Option<u32> {
    let size = given_size(binding, input).ok()??;
    View::of(binding, Some(input))?.unsized_length(size.min(u32::MAX.into()) as usize)
}

/// The buffer's size in bytes, if the input settles that. A file that does not fit is an error.
pub fn given_size(binding: &Binding, input: &BufferInput) -> Result<Option<u64>> {
    let Some(view) = View::of(binding, Some(input)) else { return Ok(None) };
    let BufferSource::File(file) = &input.source else {
        return Ok(input.length.map(|length| view.size(length.max(1))));
    };
    let size = match &file.table {
        Some(table) if !is_padded_already(view, table) => {
            view.size(fit(binding, view, file, table)?)
        }
        Some(table) => table.records() * table.numbers_in_record() * element_size(view),
        None => check_raw(binding, view, file)?,
    };
    Ok(Some(size))
}

/// A buffer of `size` bytes. `None` if its contents are to be made up.
pub fn filled(binding: &Binding, input: &BufferInput, size: usize) -> Result<Option<Vec<u8>>> {
    let Some(view) = View::of(binding, Some(input)) else { return Ok(None) };
    // Only damaged SPIR-V has values that overlap, but it could have billions.
    if count_numbers(view.ty, view.length(size).max(1)) > MAX_DATA_BYTES as u64 {
        return Err(Diagnostic::error(format!("{} has too many values to fill", title(binding))));
    }
    let pattern = |number: &dyn Fn(u64, NumberType) -> Number| {
        let mut bytes = vec![0; size];
        for (Place { offset, ty }, index) in view.places().all(view.length(size)).zip(0..) {
            if let Some(target) = bytes.get_mut(offset..offset + ty.size()) {
                ty.write(number(index, ty), target);
            }
        }
        bytes
    };
    Ok(Some(match &input.source {
        BufferSource::MadeUp => return Ok(None),
        BufferSource::Zeros => vec![0; size],
        BufferSource::Ramp => pattern(&ramp),
        BufferSource::Noise(seed) => pattern(&|index, ty| noise(*seed, index, ty)),
        BufferSource::File(file) => from_file(binding, view, file, size)?,
    }))
}

/// Starts again at the first whole number that the type cannot count up to.
fn ramp(index: u64, ty: NumberType) -> Number {
    let bits = match ty {
        NumberType::Float16 => 11,
        NumberType::Float32 => 24,
        _ => 8 * ty.size() - usize::from(ty.kind() == ScalarKind::Int),
    };
    Number::Integer(i128::from(index) % (1 << bits))
}

fn noise(seed: u32, index: u64, ty: NumberType) -> Number {
    let random = super::random(seed, index);
    match ty.kind() {
        // 24 bits, so that a float holds it exactly.
        ScalarKind::Float => Number::Float(f64::from(random >> 8) / f64::from(1 << 23) - 1.0),
        _ => Number::Integer((random % 100).into()),
    }
}

/// Any of the buffer's views may be the one that the bytes were made for.
fn check_raw(binding: &Binding, view: View, file: &BufferFile) -> Result<u64> {
    let size = file.data.size() as u64;
    let fits = |view: View| match view.unsized_length(file.data.size()) {
        Some(length) => view.size(length) == size,
        // A program's structure may be padded at its end.
        None => (view.size(0)..=view.size(0).next_multiple_of(16)).contains(&size),
    };
    if View::all(binding).any(fits) {
        return Ok(size);
    }
    let wanted = match view.unsized_array() {
        Some(array) => describe_size(array.offset.into(), array.stride.into(), "bytes"),
        None => format!("{} bytes", view.size(0)),
    };
    let message = format!("{} takes {wanted}, but {} has {size} bytes", title(binding), file.name);
    Err(Diagnostic::error(message))
}

fn describe_size(head: u64, element: u64, unit: &str) -> String {
    match head {
        0 => format!("a multiple of {element} {unit}"),
        _ => format!("{head} {unit} and then a multiple of {element}"),
    }
}

/// The size of a number in a buffer that has one type of them.
fn element_size(view: View) -> u64 {
    only_type(view.ty).map_or(0, |ty| ty.size() as u64)
}

/// Whether each row is an element with its padding, as four columns are for a `vec3`.
fn is_padded_already(view: View, table: &Table) -> bool {
    let Some(array) = view.array.filter(|array| array.offset == 0) else { return false };
    let row = table.numbers_in_row();
    let rows = table.numbers() / row.max(1);
    let numbers = count_numbers(array.element, 0);
    numbers > 1
        && row > numbers
        && row.saturating_mul(element_size(view)) == u64::from(array.stride)
        && (array.length == 0 || rows == u64::from(array.length))
}

/// How many elements the table's numbers make in an array without a size.
fn fit(binding: &Binding, view: View, file: &BufferFile, table: &Table) -> Result<u32> {
    let found = table.numbers();
    let fixed = count_numbers(view.ty, 0);
    let element = view.array.map_or(0, |array| count_numbers(array.element, 0));
    let mismatch = |wanted: String, found: String| {
        let message = format!("{} takes {wanted}, but {} has {found}", title(binding), file.name);
        Err(Diagnostic::error(message))
    };
    let found_size = || format!("{found} numbers ({} bytes)", table.size());

    let length = match view.unsized_array() {
        None if found == fixed => 0,
        None => return mismatch(format!("{fixed} numbers ({} bytes)", view.size(0)), found_size()),
        Some(_) if found >= fixed && element > 0 && (found - fixed).is_multiple_of(element) => {
            (found - fixed) / element
        }
        Some(array) => {
            let numbers = describe_size(fixed, element, "numbers");
            return mismatch(format!("{numbers} ({} bytes each time)", array.stride), found_size());
        }
    };
    // Rows of three would fill `vec4`s as well, but nobody means that.
    let row = table.numbers_in_row();
    let is_only_array = view.array.is_some_and(|array| array.offset == 0);
    let straddles = !row.is_multiple_of(element) && !element.is_multiple_of(row);
    if is_only_array && straddles && row < 2 * element {
        return mismatch(
            format!("{element} numbers for each element"),
            format!("{row} in each row"),
        );
    }
    Ok(length.try_into().unwrap_or(u32::MAX))
}

fn from_file(binding: &Binding, view: View, file: &BufferFile, size: usize) -> Result<Vec<u8>> {
    let mut data = file.data.contents_of(&file.name)?;
    let Some(table) = &file.table else { return Ok(data.to_vec()) };
    if table.size() != data.len() as u64 {
        return Err(Diagnostic::error(format!("the data of {} is damaged", file.name)));
    }
    let mut places = view.places();
    let mut length = view.length(size);
    if let Some(ty) = only_type(view.ty).filter(|_| is_padded_already(view, table)) {
        places =
            Places { head: Vec::new(), element: vec![Place { offset: 0, ty }], stride: ty.size() };
        length = table.numbers() as u32;
    } else {
        match_names(view, table, &mut places);
    }

    let mut bytes = vec![0; size];
    let types = table.record_types().cycle();
    for ((Place { offset, ty }, file_type), index) in places.all(length).zip(types).zip(0u64..) {
        let (Some(target), Some((source, rest))) =
            (bytes.get_mut(offset..offset + ty.size()), data.split_at_checked(file_type.size()))
        else {
            break;
        };
        data = rest;
        if ty == file_type {
            // This keeps even the payload of a NaN.
            target.copy_from_slice(source);
        } else if ty.write(file_type.read(source), target).is_none() {
            return Err(Diagnostic::error(format!(
                "{} takes {ty} ({} bytes), but {} has {file_type} ({} bytes), and its number \
                 {index}, {}, does not fit",
                title(binding),
                ty.size(),
                file.name,
                file_type.size(),
                file_type.show(source)
            )));
        }
    }
    Ok(bytes)
}

/// If the table's columns are named just as the fields of an element, they may be in any order.
/// So may a vector's components, as in `speed.y` or `speed_y`.
fn match_names(view: View, table: &Table, places: &mut Places) {
    let Some(array) = view.array.filter(|_| places.head.is_empty()) else { return };
    let mut fields = Vec::new();
    add_columns(array.element, "", 0, &mut fields);
    let mut rest = &places.element[..];
    let mut unmatched = Vec::new();
    for field in &fields {
        let (own, later) = rest.split_at(field.count as usize);
        if table.columns.len() == fields.len() || !(2..=4).contains(&own.len()) {
            unmatched.push((field.name.clone(), own));
        } else {
            let component = |(axis, place)| (format!("{}{axis}", field.name), place);
            unmatched.extend("xyzw".chars().zip(own.chunks(1)).map(component));
        }
        rest = later;
    }
    let plain = |name: &str| name.to_lowercase().replace(['.', '_', ' '], "");
    let mut reordered = Vec::new();
    for column in &table.columns {
        let is_same = |(name, own): &(String, &[Place])| {
            plain(name) == plain(&column.name) && own.len() == column.count as usize
        };
        let Some(found) = unmatched.iter().position(is_same) else { return };
        reordered.extend_from_slice(unmatched.remove(found).1);
    }
    if unmatched.is_empty() {
        places.element = reordered;
    }
}

/// Sets one value, such as `bodies[3].speed`, to the numbers in `typed`. An error changes nothing.
pub fn apply_edit(
    binding: &Binding,
    view: View,
    (name, typed): (&String, &String),
    bytes: &mut [u8],
) -> Result<()> {
    let problem =
        |what: String| Diagnostic::error(format!("in {}, `{name}` {what}", title(binding)));
    let Some((offset, value)) = view.locate(name, bytes.len()) else {
        return Err(problem("is no scalar, vector or matrix that the buffer has".to_owned()));
    };
    let mut places = Vec::new();
    add_places(value, offset, None, &mut places);
    let words = typed.split([',', ' ']).filter(|word| !word.is_empty()).collect_vec();
    if words.len() != places.len() {
        return Err(problem(format!("takes {} numbers, not {}", places.len(), words.len())));
    }
    let mut all_bits = Vec::new();
    for (word, Place { ty, .. }) in words.iter().zip(&places) {
        let bits = Number::parse(word).and_then(|number| ty.bits_of(number));
        all_bits
            .push(bits.ok_or_else(|| problem(format!("is of {ty}, and cannot hold `{word}`")))?);
    }
    for (bits, Place { offset, ty }) in all_bits.into_iter().zip(places) {
        if let Some(target) = bytes.get_mut(offset..offset + ty.size()) {
            target.copy_from_slice(&bits.to_le_bytes()[..ty.size()]);
        }
    }
    Ok(())
}
