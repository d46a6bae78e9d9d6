//! Reads tables whose names and columns differ from version to version.

use std::io::Read;
use std::path::PathBuf;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, MAIN_DB, OpenFlags};

use crate::platform::input::{InputPath, Unpacker};
use crate::{Error, Progress, Result};

/// SQLite reads only plain files, so any other is unpacked into memory.
const MOST_UNPACKED_MIB: u64 = 1_024;

pub struct Database<'a> {
    connection: Connection,
    pub path: PathBuf,
    progress: &'a Progress,
}

/// The values of the columns that were asked for. One that the table lacks is null.
pub struct Row<'a>(&'a rusqlite::Row<'a>);

impl Row<'_> {
    pub fn number(&self, column: usize) -> Option<i64> {
        self.0.get_ref(column).ok()?.as_i64().ok()
    }

    pub fn text(&self, column: usize) -> Option<String> {
        let Ok(ValueRef::Text(bytes)) = self.0.get_ref(column) else { return None };
        Some(String::from_utf8_lossy(bytes).into_owned())
    }
}

impl<'a> Database<'a> {
    pub fn open(file: &InputPath, progress: &'a Progress) -> Result<Self> {
        let path = file.path();
        let bytes = file.open().and_then(Unpacker::new).map_err(Error::io(path))?;
        let connection = if bytes.packing.is_none() && file.is_on_disk() {
            Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX)
        } else {
            let mut all = Vec::new();
            if bytes.take(MOST_UNPACKED_MIB << 20).read_to_end(&mut all).map_err(Error::io(path))? as u64
                == MOST_UNPACKED_MIB << 20
            {
                return Err(Error::bad_input(
                    path,
                    format!("it holds more than {MOST_UNPACKED_MIB} MiB; unpack it first"),
                ));
            }
            Connection::open_in_memory()
                .and_then(|mut it| it.deserialize_read_exact(MAIN_DB, &all[..], all.len(), true).map(|()| it))
        };
        let connection =
            connection.map_err(|cause| Error::bad_input(path, format!("SQLite cannot open it: {cause}")))?;
        Ok(Self { connection, path: path.to_owned(), progress })
    }

    /// Visits each row of a table, and returns whether there is such a table.
    pub fn for_each(&self, table: &str, columns: &[&str], mut visit: impl FnMut(Row)) -> Result<bool> {
        let failed = |cause| Error::bad_input(&self.path, format!("its table {table} cannot be read: {cause}"));
        // A view or a computed column could run for ever.
        let list = "SELECT own.name FROM pragma_table_list(?1) AS list, pragma_table_info(?1) AS own WHERE list.type = 'table'";
        let present =
            self.connection.prepare(list).and_then(|mut it| it.query_map([table], |row| row.get(0))?.collect());
        let present: Vec<String> = present.map_err(failed)?;
        if present.is_empty() {
            return Ok(false);
        }
        let column =
            |name: &&str| if present.iter().any(|it| it == name) { format!("\"{name}\"") } else { "NULL".to_owned() };
        let query = format!("SELECT {} FROM {table}", Vec::from_iter(columns.iter().map(column)).join(", "));
        let mut statement = self.connection.prepare(&query).map_err(failed)?;
        let mut rows = statement.query([]).map_err(failed)?;
        while let Some(row) = rows.next().map_err(failed)? {
            self.progress.check()?;
            visit(Row(row));
        }
        Ok(true)
    }
}
