//! A store without its checksums and compression, which would stop nearly every changed input at the door: the
//! contents as JSON, a zero, and then each block's directory entry followed by its unpacked bytes.
//! The offsets are those of `src/store/layout.rs`.

const HEADER: &[u8] = b"WEFT\r\n\x1a\n\x02\0\0\0";
const ENTRY_BYTES: usize = 64;
const OFFSET: usize = 8;
const RECORDS: usize = 40;
const STORED_BYTES: usize = 44;
const UNPACKED_BYTES: usize = 48;
const CHECKSUM: usize = 52;

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

pub fn seal(input: &[u8]) -> Vec<u8> {
    let (contents, rest) = input.split_at(memchr::memchr(0, input).unwrap_or(input.len()));
    let (mut rest, mut file, mut directory) = (rest.get(1..).unwrap_or_default(), HEADER.to_vec(), Vec::new());
    while let Some(mut entry) = rest.split_off(..ENTRY_BYTES).map(<[u8]>::to_vec) {
        let unpacked = rest.split_off(..word(&entry, UNPACKED_BYTES).min(rest.len())).unwrap();
        let stored = lz4_flex::compress(unpacked);
        // A block of constants may have 2^25 records, which is right but slow.
        let records = Some(word(&entry, RECORDS)).filter(|it| !(1 << 12..=1 << 25).contains(it)).unwrap_or(1 << 12);
        let checksum = crc32fast::hash(&stored) as usize;
        entry[OFFSET..OFFSET + 8].copy_from_slice(&(file.len() as u64).to_le_bytes());
        for (at, value) in [(RECORDS, records), (STORED_BYTES, stored.len()), (CHECKSUM, checksum)] {
            entry[at..at + 4].copy_from_slice(&(value as u32).to_le_bytes());
        }
        file.extend(stored);
        directory.extend(entry);
    }
    let offsets = [file.len(), file.len() + directory.len()];
    file.extend(directory);
    file.extend(lz4_flex::compress_prepend_size(contents));
    let checksum = crc32fast::hash(&file[offsets[0]..]);
    file.extend([offsets[0] as u64, offsets[1] as u64, checksum.into()].into_iter().flat_map(u64::to_le_bytes));
    file
}

/// Undoes [`seal`] for a small store that is whole.
pub fn unseal(file: &[u8]) -> Vec<u8> {
    let end = file.len() - 24;
    let (directory, contents) = (word(file, end), word(file, end + 8));
    let mut input = lz4_flex::decompress_size_prepended(&file[contents..end]).unwrap();
    input.push(0);
    for entry in file[directory..contents].chunks(ENTRY_BYTES) {
        let stored = &file[word(entry, OFFSET)..][..word(entry, STORED_BYTES)];
        input.extend(entry);
        input.extend(lz4_flex::decompress(stored, word(entry, UNPACKED_BYTES)).unwrap());
    }
    input
}
