//! A metric's two files: `ID.index` lists the call paths that have values, and `ID.data` holds a row for each.

use std::io::Read;

use flate2::bufread::ZlibDecoder;

use super::anchor::Anchor;
use super::archive::Archive;
use super::{Aggregation, CallPath, Metric, Scope, Tree};

/// In one metric. They take 4 GiB.
const MAX_VALUES: u64 = 1 << 29;
/// More than the headers of either file need, and than zlib adds to a short row.
const SLACK_BYTES: u64 = 128;

/// A metric's values as the file has them.
pub struct Rows {
    /// Whether a value includes the callees.
    pub scope: Scope,
    pub aggregation: Aggregation,
    pub is_unsigned: bool,
    /// For each call path, a value for each location, or none if all are 0.
    pub by_call_path: Vec<Box<[f64]>>,
}

/// The type of a stored value. The whole ones have their size in bytes.
#[derive(Clone, Copy)]
pub enum Number {
    Float,
    Signed(usize),
    Unsigned(usize),
}

#[derive(Clone, Copy)]
enum ByteOrder {
    Little,
    Big,
}

pub fn file_name(metric: &Metric) -> String {
    format!("{}.data", metric.id)
}

/// How a metric is stored, or why it cannot be read.
pub fn layout(metric: &Metric) -> Result<(Scope, Number), String> {
    let scope = match metric.kind.as_str() {
        "INCLUSIVE" => Scope::Inclusive,
        "EXCLUSIVE" => Scope::Exclusive,
        kind if kind.contains("DERIVED") => {
            return Err("it is derived by a CubePL formula, which Weft does not compute".to_owned());
        }
        kind => return Err(format!("it is of the kind {kind:?}, which Weft does not compute")),
    };
    let number = match metric.data_type.as_str() {
        "DOUBLE" | "FLOAT" | "MINDOUBLE" | "MAXDOUBLE" => Number::Float,
        "INT8" => Number::Signed(1),
        "INT16" | "SHORT INT" | "SIGNED SHORT INT" => Number::Signed(2),
        "INT32" | "INT" | "SIGNED INT" => Number::Signed(4),
        "INT64" | "INTEGER" | "SIGNED INTEGER" => Number::Signed(8),
        "UINT8" | "CHAR" => Number::Unsigned(1),
        "UINT16" | "UNSIGNED SHORT INT" => Number::Unsigned(2),
        "UINT32" | "UNSIGNED INT" => Number::Unsigned(4),
        "UINT64" | "UNSIGNED INTEGER" => Number::Unsigned(8),
        other => return Err(format!("its values are of the type {other:?}, which Weft does not compute with")),
    };
    Ok((scope, number))
}

impl Rows {
    pub fn read(archive: &Archive, anchor: &Anchor, metric: &Metric) -> Result<Self, String> {
        let (scope, number) = layout(metric)?;
        let mut rows = Self {
            scope,
            aggregation: metric.aggregation,
            is_unsigned: matches!(number, Number::Unsigned(_)),
            by_call_path: vec![Box::default(); anchor.calls.len()],
        };
        let [index_name, data_name] = [format!("{}.index", metric.id), file_name(metric)];
        // Writers leave out the files of a metric that is 0 everywhere.
        if archive.size(&index_name).is_none() && archive.size(&data_name).is_none() {
            return Ok(rows);
        }
        let index = archive.read(&index_name, SLACK_BYTES + 4 * anchor.calls.len() as u64)?;
        let (order, call_paths) =
            read_index(&index, walk(&anchor.calls, scope)).map_err(|why| format!("{index_name}: {why}"))?;
        let values = call_paths.len() as u64 * anchor.locations.len() as u64;
        if values > MAX_VALUES {
            return Err(format!("it has {values} values, and the limit is {MAX_VALUES}"));
        }
        let row_bytes = anchor.locations.len() * number.bytes();
        let most_for_a_row = (row_bytes + row_bytes / 100) as u64 + SLACK_BYTES;
        let data = archive.read(&data_name, (anchor.calls.len() as u64 + 1) * most_for_a_row)?;
        let keep = |row: usize, bytes: &[u8]| {
            if bytes.iter().any(|&byte| byte != 0) {
                let values = bytes.chunks_exact(number.bytes()).map(|value| number.value(order.read(value)));
                rows.by_call_path[call_paths[row]] = values.collect();
            }
        };
        read_data(&data, order, call_paths.len(), row_bytes, keep).map_err(|why| format!("{data_name}: {why}"))?;
        Ok(rows)
    }
}

/// The order in which an index counts call paths. It is depth-first for exclusive metrics. For inclusive ones, each
/// call path in depth-first order brings all its children at once.
fn walk(calls: &Tree<CallPath>, scope: Scope) -> Vec<usize> {
    let brought_by = |path: usize| calls.parent(path).is_none().then_some(path).into_iter().chain(calls.children(path));
    match scope {
        Scope::Exclusive => (0..calls.len()).collect(),
        Scope::Inclusive => (0..calls.len()).flat_map(brought_by).collect(),
    }
}

/// Returns the byte order of both files, and the call path of each row.
fn read_index(bytes: &[u8], walk: Vec<usize>) -> Result<(ByteOrder, Vec<usize>), String> {
    const SPARSE: u8 = 1;
    // After the mark come the number 1, a version of two bytes, and the kind of index.
    let (order, kind, mut rest) = match bytes.strip_prefix(b"CUBEX.INDEX") {
        Some([1, 0, 0, 0, _, _, kind, rest @ ..]) => (ByteOrder::Little, *kind, rest),
        Some([0, 0, 0, 1, _, _, kind, rest @ ..]) => (ByteOrder::Big, *kind, rest),
        _ => return Err("it does not start as an index does".to_owned()),
    };
    match kind {
        SPARSE => {}
        _ if rest.is_empty() => return Ok((order, walk)),
        _ => return Err(format!("it is an index of the unknown kind {kind}")),
    }
    let count = order.read(take(&mut rest, 4)?);
    let call_path = |entry: &[u8]| {
        let place = order.read(entry) as usize;
        walk.get(place).copied().ok_or_else(|| format!("it lists call path {place}, but there are {}", walk.len()))
    };
    Ok((order, take(&mut rest, count * 4)?.chunks_exact(4).map(call_path).collect::<Result<_, _>>()?))
}

fn read_data(
    bytes: &[u8],
    order: ByteOrder,
    rows: usize,
    row_bytes: usize,
    mut keep: impl FnMut(usize, &[u8]),
) -> Result<(), String> {
    if let Some(plain) = bytes.strip_prefix(b"CUBEX.DATA") {
        // Some writers leave a spare row at the end.
        if plain.len() < rows * row_bytes || plain.len() % row_bytes != 0 {
            return Err(format!("it has {} bytes of values, not {rows} rows of {row_bytes}", plain.len()));
        }
        plain.chunks_exact(row_bytes).take(rows).enumerate().for_each(|(row, bytes)| keep(row, bytes));
        return Ok(());
    }
    let mut rest = bytes.strip_prefix(b"ZCUBEX.DATA").ok_or("it does not start as data does")?;
    let blocks = order.read(take(&mut rest, 8)?);
    // Each entry has a block's start when unpacked, its start when packed, and its packed size.
    let table = take(&mut rest, blocks.saturating_mul(24))?;
    let sizes = table.chunks_exact(24).map(|entry| order.read(&entry[16..])).filter(|&size| size > 0);
    if sizes.clone().count() < rows {
        return Err(format!("it has {} compressed rows, not {rows}", sizes.count()));
    }
    let mut unpacked = Vec::new();
    for (row, size) in sizes.take(rows).enumerate() {
        unpacked.clear();
        let mut decoder = ZlibDecoder::new(take(&mut rest, size)?).take(row_bytes as u64 + 1);
        if decoder.read_to_end(&mut unpacked).map_err(|cause| format!("row {row}: {cause}"))? != row_bytes {
            return Err(format!("row {row} does not unpack to {row_bytes} bytes"));
        }
        keep(row, &unpacked);
    }
    Ok(())
}

fn take<'a>(bytes: &mut &'a [u8], count: u64) -> Result<&'a [u8], &'static str> {
    usize::try_from(count).ok().and_then(|count| bytes.split_off(..count)).ok_or("it is cut short")
}

impl ByteOrder {
    fn read(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        match self {
            Self::Little => bytes.iter().rev().fold(0, append),
            Self::Big => bytes.iter().fold(0, append),
        }
    }
}

impl Number {
    fn bytes(self) -> usize {
        match self {
            Self::Float => 8,
            Self::Signed(bytes) | Self::Unsigned(bytes) => bytes,
        }
    }

    fn value(self, bits: u64) -> f64 {
        let unused_bits = 64 - 8 * self.bytes();
        match self {
            Self::Float => f64::from_bits(bits),
            Self::Signed(_) => ((bits << unused_bits).cast_signed() >> unused_bits) as f64,
            // A counter that went just below zero, which Cube shows as 0.
            Self::Unsigned(_) if bits > u64::MAX - 1024 => 0.0,
            Self::Unsigned(_) => bits as f64,
        }
    }
}
