//! A buffer's contents as a file, in the form that its name gives.

mod csv;
mod npy;

use core_source::Diagnostic;
use run_data::{Blob, BufferContents, BufferFile};

use crate::{Result, check_size, extension, file_name};

/// With more, a table's columns lose their names and share one type.
const MAX_COLUMNS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Raw,
    Npy,
    Csv,
}

impl Form {
    /// Any other name is refused, since a file that was taken for raw bytes would be misread.
    pub fn of(path: &str) -> Result<Self> {
        match &*extension(path) {
            "bin" | "raw" | "dat" | "" => Ok(Self::Raw),
            "npy" => Ok(Self::Npy),
            "csv" | "tsv" | "txt" => Ok(Self::Csv),
            _ => {
                let message = format!("{} is no kind of file for a buffer", file_name(path));
                let help = "use .npy, .csv, or .bin for raw bytes";
                Err(Diagnostic::error(message).with_help(help))
            }
        }
    }
}

pub fn read(path: &str, bytes: Vec<u8>) -> Result<BufferFile> {
    let name = file_name(path);
    check_size(name, bytes.len() as u64)?;
    let with_table = |(table, numbers)| (Some(table), numbers);
    let (table, data) = match Form::of(path)? {
        Form::Raw if !bytes.starts_with(npy::MAGIC) => (None, bytes),
        Form::Raw | Form::Npy => with_table(npy::read(name, &bytes)?),
        Form::Csv => with_table(csv::read(name, &bytes)?),
    };
    if data.is_empty() {
        return Err(Diagnostic::error(format!("{name} holds no data")));
    }
    Ok(BufferFile { name: name.to_owned(), table, data: Blob::new(data) })
}

pub fn write(path: &str, contents: BufferContents) -> Result<Vec<u8>> {
    let BufferContents { bytes, table, numbers } = contents;
    Ok(match Form::of(path)? {
        Form::Raw => bytes,
        Form::Npy => npy::write(&table, &numbers),
        Form::Csv => {
            csv::write(&table, &numbers, if extension(path) == "tsv" { '\t' } else { ',' })
        }
    })
}
