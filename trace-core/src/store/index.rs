//! Reads what a store says about itself, and checks all that later code relies on. A checksum finds damage, but a
//! file from elsewhere can have any numbers under a right one.

use std::path::Path;

use super::file::StoreFile;
use super::layout::{BlockEntry, Contents, Header, MAGIC, Series, Trailer, VERSION};
use super::version_1::ShortEntry;
use crate::model::{EventType, Hierarchy, Level, MAX_TIME, Outline, ThreadGroups};
use crate::{Error, Result};

/// No segment comes near this, so an entry past it is damage and must not be allocated for.
const MAX_BLOCK_RECORDS: u32 = 1 << 25;

/// LZ4 cannot expand data by more than this.
pub const MAX_EXPANSION: usize = 255;

/// The outline of four million named threads is a fifth of this.
const MAX_CONTENTS_BYTES: usize = 1 << 30;

/// Also returns the checksum of the two, which covers every block's.
pub fn read(file: &StoreFile) -> Result<(Vec<BlockEntry>, Contents, u64)> {
    let header = file.read(0, size_of::<Header>() as u64)?;
    let version = check_header(header.as_deref().map(bytemuck::pod_read_unaligned), &file.path)?;
    let (directory, contents, checksum) =
        if version == 1 { read_sealed::<ShortEntry>(file)? } else { read_sealed::<BlockEntry>(file)? }
            .ok_or_else(|| file.damaged("its index is cut off or fails its checksum"))?;
    let contents = unpack(&contents).ok_or_else(|| file.damaged("its outline does not decode, or is past 1 GiB"))?;
    if !is_sound(&contents.outline) {
        return Err(file.damaged("its outline contradicts itself or is past a limit"));
    }
    if !fits(&directory, &contents.outline, file.bytes) {
        return Err(file.damaged("its directory contradicts its outline or is past a limit"));
    }
    Ok((directory, contents, checksum))
}

fn check_header(header: Option<Header>, path: &Path) -> Result<u32> {
    match header {
        Some(Header { magic: MAGIC, version: version @ 1..=VERSION }) => Ok(version),
        Some(Header { magic: MAGIC, version }) => {
            let why =
                format!("the store has format version {version} and this Weft reads up to {VERSION}; update Weft");
            Err(Error::bad_input(path, why))
        }
        _ => Err(Error::bad_input(path, "this is not a Weft store")),
    }
}

/// The directory, the packed contents and their checksum.
type Sealed = (Vec<BlockEntry>, Vec<u8>, u64);

/// There is none unless it is as it was written.
fn read_sealed<Entry: bytemuck::Pod + Into<BlockEntry>>(file: &StoreFile) -> Result<Option<Sealed>> {
    let end = file.bytes.saturating_sub(size_of::<Trailer>() as u64);
    let Some(trailer) = file.read(end, size_of::<Trailer>() as u64)? else { return Ok(None) };
    let Trailer { directory_offset, contents_offset, checksum } = bytemuck::pod_read_unaligned(&trailer);
    let (Some(directory_bytes), Some(contents_bytes)) =
        (contents_offset.checked_sub(directory_offset), end.checked_sub(contents_offset))
    else {
        return Ok(None);
    };
    // The checksum comes first and in pieces, since a damaged offset can make the index seem as large as the file.
    if !directory_bytes.is_multiple_of(size_of::<Entry>() as u64)
        || file.checksum(directory_offset..end)?.map(u64::from) != Some(checksum)
    {
        return Ok(None);
    }
    let mut directory: Vec<Entry> = bytemuck::zeroed_vec(directory_bytes as usize / size_of::<Entry>());
    let is_there = file.fill(directory_offset, bytemuck::cast_slice_mut(&mut directory))?;
    let contents = file.read(contents_offset, contents_bytes)?.filter(|_| is_there);
    Ok(contents.map(|contents| (directory.into_iter().map(Into::into).collect(), contents, checksum)))
}

fn unpack(packed: &[u8]) -> Option<Contents> {
    let (size, packed) = lz4_flex::block::uncompressed_size(packed).ok()?;
    let size = Some(size).filter(|&size| size <= MAX_CONTENTS_BYTES.min(packed.len() * MAX_EXPANSION))?;
    serde_json::from_slice(&lz4_flex::decompress(packed, size).ok()?).ok()
}

fn is_sound(outline: &Outline) -> bool {
    let (hierarchy, counts) = (&outline.hierarchy, outline.counts);
    hierarchy.is_consistent()
        && [Level::Application, Level::Node].into_iter().all(|level| hierarchy.rows(level) <= Hierarchy::MAX_ROWS)
        && (0..=MAX_TIME).contains(&outline.duration)
        && (1..=1_000_000_000).contains(&outline.source_unit_ns)
        && [counts.states, counts.events, counts.messages, counts.calls].iter().all(|&count| count < 1 << 60)
        && outline.event_types.is_sorted_by(|one, next| one < next)
        && outline
            .grid
            .iter()
            .flat_map(|grid| &grid.coordinates)
            .all(|it| it.len() == hierarchy.rows(Level::Task) as usize)
        && outline.communicators.iter().all(|it| {
            it.application < hierarchy.rows(Level::Application)
                && it.tasks.iter().all(|&task| task < hierarchy.rows(Level::Task))
        })
}

fn fits(directory: &[BlockEntry], outline: &Outline, file_bytes: u64) -> bool {
    let groups = ThreadGroups::new(outline.hierarchy.rows(Level::Thread)).count();
    let is_sane = |entry: &BlockEntry| {
        entry.records <= MAX_BLOCK_RECORDS
            && entry.unpacked_bytes as usize <= entry.stored_bytes as usize * MAX_EXPANSION
            && entry.offset.saturating_add(entry.stored_bytes.into()) <= file_bytes
            && entry.group < groups
            && entry.reserved == 0
            // A state without an end has -1.
            && -1 <= entry.first
            && (entry.first..=outline.duration).contains(&entry.last)
    };
    let records = |is_counted: &dyn Fn(u64) -> bool| -> u64 {
        directory.iter().filter(|entry| is_counted(entry.series)).map(|entry| u64::from(entry.records)).sum()
    };
    let of = |series: Series| records(&|id| id == series.id());
    directory.is_sorted_by(|one, next| one.key() < next.key())
        && directory.iter().all(is_sane)
        && of(Series::States) <= outline.counts.states
        && records(&|id| EventType::try_from(id).is_ok()) <= outline.counts.events
        && of(Series::Sends) <= outline.counts.messages
        && of(Series::Sends) == of(Series::Receives)
}
