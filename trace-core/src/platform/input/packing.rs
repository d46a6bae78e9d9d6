//! Unpacks a compressed file, and stops as soon as it expands more than any real one does.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// Real traces expand 4 to 20 times from gzip, which allows 1,032. The other formats allow far more.
const MOST_EXPANSION: u64 = 250;

/// So much may expand by any factor.
const FREE_BYTES: u64 = 64 << 20;

/// The memory that a decoder may ask for. `xz -9` needs 65 MiB, and `zstd --ultra -22` or `--long` 128 MiB.
const MOST_WINDOW_MIB: u32 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    Gzip,
    Xz,
    Zstd,
    Bzip2,
}

impl Packing {
    pub const SUFFIXES: [&str; 4] = ["gz", "xz", "zst", "bz2"];

    /// By content, not by name: Extrae can write gzip into a file called `.prv`.
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            // The second is a frame to skip, with which `pzstd` starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            _ => None,
        }
    }

    /// `run.prv` for `run.prv.gz`.
    pub fn strip_suffix(path: &Path) -> PathBuf {
        let is_packed =
            path.extension().is_some_and(|own| Self::SUFFIXES.iter().any(|it| own.eq_ignore_ascii_case(it)));
        if is_packed { path.with_extension("") } else { path.to_owned() }
    }
}

/// Fails with [`ErrorKind::FileTooLarge`] if so many bytes cannot have come from so few.
pub fn check_expansion(unpacked: u64, packed: u64) -> io::Result<()> {
    if unpacked <= FREE_BYTES.max(packed.saturating_mul(MOST_EXPANSION)) {
        return Ok(());
    }
    let why = format!("it expands more than the limit of {MOST_EXPANSION} times; unpack it first");
    Err(io::Error::new(ErrorKind::FileTooLarge, why))
}

/// Gives a file's bytes, unpacked if they are packed.
pub struct Unpacker<'a> {
    pub packing: Option<Packing>,
    decoder: Box<dyn Read + Send + 'a>,
    source: Arc<SourceState>,
    unpacked: u64,
    has_limit: bool,
}

/// What a decoder hides about the file beneath it.
#[derive(Default)]
struct SourceState {
    bytes_read: AtomicU64,
    /// A failure of the disk must not pass for damage to the file.
    failure: Mutex<Option<io::Error>>,
}

struct Watched<R>(R, Arc<SourceState>);

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let outcome = self.0.read(buffer);
        match &outcome {
            Ok(bytes) => _ = self.1.bytes_read.fetch_add(*bytes as u64, Relaxed),
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) => *self.1.failure.lock() = cause.raw_os_error().map(io::Error::from_raw_os_error),
        }
        outcome
    }
}

impl<'a> Unpacker<'a> {
    pub fn new(file: impl Read + Send + 'a) -> io::Result<Self> {
        let source = Arc::new(SourceState::default());
        let mut bytes = BufReader::with_capacity(1 << 16, Watched(file, Arc::clone(&source)));
        let packing = Packing::of(bytes.fill_buf()?);
        let decoder: Box<dyn Read + Send> = match packing {
            None => Box::new(bytes),
            Some(Packing::Gzip) => Box::new(flate2::bufread::MultiGzDecoder::new(bytes)),
            Some(Packing::Xz) => Box::new(lzma_rust2::XzReader::new_mem_limit(bytes, true, MOST_WINDOW_MIB << 10)),
            Some(Packing::Zstd) => Box::new(ZstdFrames::new(bytes)),
            Some(Packing::Bzip2) => Box::new(bzip2::bufread::MultiBzDecoder::new(bytes)),
        };
        Ok(Self { packing, decoder, source, unpacked: 0, has_limit: true })
    }

    /// For data that may be nearly all zeros. The caller sets a limit of its own.
    pub fn without_limit(file: impl Read + Send + 'a) -> io::Result<Self> {
        Ok(Self { has_limit: false, ..Self::new(file)? })
    }
}

impl Read for Unpacker<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_limit {
            check_expansion(self.unpacked, self.source.bytes_read.load(Relaxed))?;
        }
        let outcome = self.decoder.read(buffer).inspect(|&bytes| self.unpacked += bytes as u64);
        outcome.map_err(|cause| match cause.kind() {
            ErrorKind::OutOfMemory => needs_too_much_memory(),
            _ => self.source.failure.lock().take().unwrap_or(cause),
        })
    }
}

fn needs_too_much_memory() -> io::Error {
    let why = format!("unpacking it needs more than the limit of {MOST_WINDOW_MIB} MiB of memory; unpack it first");
    io::Error::new(ErrorKind::FileTooLarge, why)
}

/// The library's own reader stops after one frame, and does not compare checksums.
struct ZstdFrames<R> {
    bytes: R,
    frame: FrameDecoder,
}

impl<R: BufRead> ZstdFrames<R> {
    fn new(bytes: R) -> Self {
        let mut frame = FrameDecoder::new();
        frame.set_max_window_size(u64::from(MOST_WINDOW_MIB) << 20);
        Self { bytes, frame }
    }

    fn decode_more(&mut self) -> io::Result<()> {
        let outcome = match self.frame.is_finished() {
            true => self.frame.reset(&mut self.bytes),
            false => self.frame.decode_blocks(&mut self.bytes, BlockDecodingStrategy::UptoBlocks(1)).map(drop),
        };
        match outcome {
            Ok(()) => Ok(()),
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                io::copy(&mut self.bytes.by_ref().take(length.into()), &mut io::sink()).map(drop)
            }
            Err(FrameDecoderError::WindowSizeTooBig { .. }) => Err(ErrorKind::OutOfMemory.into()),
            Err(_) if self.bytes.fill_buf()?.is_empty() => Err(ErrorKind::UnexpectedEof.into()),
            Err(cause) => Err(io::Error::other(cause)),
        }
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if self.frame.is_finished() {
                let recorded = self.frame.get_checksum_from_data();
                if recorded.is_some() && recorded != self.frame.get_calculated_checksum() {
                    return Err(io::Error::other("the compressed data fails its checksum"));
                }
                if self.bytes.fill_buf()?.is_empty() {
                    return Ok(0);
                }
            }
            self.decode_more()?;
        }
        self.frame.read(buffer)
    }
}
