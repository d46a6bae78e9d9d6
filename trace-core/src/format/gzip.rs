//! Unpacks gzipped text, and stops as soon as it expands more than any real text does.

use std::io::{self, ErrorKind, Read, Take};

use flate2::read::MultiGzDecoder;

pub const MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Real traces expand 4 to 20 times, and the format allows 1,032.
const MOST_EXPANSION: u64 = 250;

/// So much may expand by any factor.
const FREE_BYTES: u64 = 64 << 20;

/// Past the limit, it fails with [`ErrorKind::FileTooLarge`].
pub struct Unpacker<R> {
    /// What is left of the limit of `Take` tells how much was read.
    decoder: MultiGzDecoder<Take<R>>,
    unpacked: u64,
}

impl<R: Read> Unpacker<R> {
    pub fn new(packed: R) -> Self {
        Self { decoder: MultiGzDecoder::new(packed.take(u64::MAX)), unpacked: 0 }
    }
}

impl<R: Read> Read for Unpacker<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let packed = u64::MAX - self.decoder.get_ref().limit();
        if self.unpacked > FREE_BYTES.max(packed.saturating_mul(MOST_EXPANSION)) {
            let why = format!("it expands more than the limit of {MOST_EXPANSION} times; unpack it with gunzip");
            return Err(io::Error::new(ErrorKind::FileTooLarge, why));
        }
        self.decoder.read(buffer).inspect(|&bytes| self.unpacked += bytes as u64)
    }
}
