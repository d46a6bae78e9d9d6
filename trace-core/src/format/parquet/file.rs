//! One Parquet file, with one row group in memory. Integers are signed and 64 bits wide, which every engine reads.

use std::io;
use std::sync::Arc;

use crate::platform::files::File;
use parquet::basic::Compression;
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use rustc_hash::FxHashMap;

/// Some 40 MB in memory.
const GROUP_ROWS: u64 = 1 << 18;

/// A column's name and type.
#[derive(Clone, Copy)]
pub enum Field {
    Integer(&'static str),
    Flag(&'static str),
    Text(&'static str),
}

/// A value in any column. Each may be null.
#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Null,
    Number(i64),
    Text(&'a str),
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl From<$type> for Cell<'_> {
            fn from(number: $type) -> Self {
                Self::Number(number.into())
            }
        }
    )*};
}

numbers!(i64, u32, bool);

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Self>> From<Option<T>> for Cell<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

struct Pending {
    field: Field,
    /// For each row, 1 if it has a value.
    levels: Vec<i16>,
    /// A text is its place in [`TableFile::texts`].
    values: Vec<i64>,
}

pub struct TableFile<'a> {
    writer: SerializedFileWriter<&'a File>,
    columns: Vec<Pending>,
    texts: Vec<ByteArray>,
    places: FxHashMap<String, i64>,
    rows: u64,
    /// Rows come from visitors that cannot fail, so an error waits here.
    outcome: Result<()>,
}

impl<'a> TableFile<'a> {
    pub fn new(file: &'a File, fields: &[Field]) -> io::Result<Self> {
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::Chunk);
        let mut schema = String::new();
        for field in fields {
            schema += &match field {
                Field::Integer(name) => format!("optional int64 {name};"),
                Field::Flag(name) => format!("optional boolean {name};"),
                Field::Text(name) => format!("optional binary {name} (STRING);"),
            };
            // Times hardly repeat.
            if let Field::Integer(name) = *field
                && name.ends_with("_ns")
            {
                properties = properties.set_column_dictionary_enabled(name.into(), false);
            }
        }
        let schema = parse_message_type(&format!("message weft {{ {schema} }}"))?;
        Ok(Self {
            writer: SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))?,
            columns: fields.iter().map(|&field| Pending { field, levels: Vec::new(), values: Vec::new() }).collect(),
            texts: Vec::new(),
            places: FxHashMap::default(),
            rows: 0,
            outcome: Ok(()),
        })
    }

    /// Adds a row, with a cell for each field.
    pub fn push<'b>(&mut self, row: impl IntoIterator<Item = Cell<'b>>) {
        for (column, cell) in self.columns.iter_mut().zip(row) {
            column.levels.push((!matches!(cell, Cell::Null)).into());
            match cell {
                Cell::Null => {}
                Cell::Number(number) => column.values.push(number),
                Cell::Text(text) => column.values.push(self.places.get(text).copied().unwrap_or_else(|| {
                    let place = self.texts.len() as i64;
                    self.places.insert(text.to_owned(), place);
                    self.texts.push(text.into());
                    place
                })),
            }
        }
        self.rows += 1;
        if self.rows.is_multiple_of(GROUP_ROWS) {
            self.flush();
        }
    }

    /// Fails if a row since the last check could not be written.
    pub fn check(&mut self) -> io::Result<()> {
        Ok(std::mem::replace(&mut self.outcome, Ok(()))?)
    }

    /// Returns the number of rows.
    pub fn finish(mut self) -> io::Result<u64> {
        if !self.rows.is_multiple_of(GROUP_ROWS) {
            self.flush();
        }
        self.check()?;
        self.writer.close()?;
        Ok(self.rows)
    }

    fn flush(&mut self) {
        if self.outcome.is_ok() {
            self.outcome = self.write_group();
        }
        for column in &mut self.columns {
            column.levels.clear();
            column.values.clear();
        }
        self.texts.clear();
        self.places.clear();
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.writer.next_row_group()?;
        for column in &self.columns {
            let Some(mut out) = group.next_column()? else { break };
            match column.field {
                Field::Integer(_) => column.write::<Int64Type>(&mut out, |number| number)?,
                Field::Flag(_) => column.write::<BoolType>(&mut out, |number| number != 0)?,
                Field::Text(_) => {
                    column.write::<ByteArrayType>(&mut out, |place| self.texts[place as usize].clone())?
                }
            }
            out.close()?;
        }
        group.close().map(drop)
    }
}

impl Pending {
    fn write<T: DataType>(&self, out: &mut SerializedColumnWriter, convert: impl Fn(i64) -> T::T) -> Result<()> {
        let values: Vec<T::T> = self.values.iter().copied().map(convert).collect();
        out.typed::<T>().write_batch(&values, Some(&self.levels), None).map(drop)
    }
}
