//! One message on the wire.
//!
//! ```text
//! length of the body: u32, little-endian | body: MessagePack in zlib | a line feed
//! ```
//!
//! MessagePack keeps NaN and 64-bit integers, and describes itself, which serde's `flatten` and `tag` need. zlib
//! brings a checksum. The line feed is for `srun`, which holds a task's output back until a line ends.

use std::io::{self, BufRead, ErrorKind, Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Before and after compression. A picture of 8,192 pixels a side takes 192 MiB.
const MOST_BYTES: usize = 256 << 20;

/// Enough for a signal of 80 derivations, one inside the other. The decoder's own limit overflows a thread's stack.
const MOST_DEPTH: usize = 256;

/// The lowest level at which zlib-rs fits its codes to the data.
const LEVEL: u32 = 2;

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let plain = rmp_serde::to_vec_named(message).map_err(io::Error::other)?;
    check_size(plain.len())?;
    let mut encoder = ZlibEncoder::new(vec![0; 4], Compression::new(LEVEL));
    encoder.write_all(&plain)?;
    let mut frame = encoder.finish()?;
    let length = check_size(frame.len() - 4)?;
    frame[..4].copy_from_slice(&length.to_le_bytes());
    frame.push(b'\n');
    Ok(frame)
}

/// There is no message if the input ends between two.
pub fn read<T: DeserializeOwned>(input: &mut impl BufRead) -> io::Result<Option<T>> {
    if input.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut length = [0; 4];
    input.read_exact(&mut length)?;
    let length = check_size(u32::from_le_bytes(length) as usize)?;
    // Memory grows with what comes, not with what the length claims.
    let (mut body, mut end, mut plain) = (Vec::new(), [0], Vec::new());
    input.take(length.into()).read_to_end(&mut body)?;
    input.read_exact(&mut end)?;
    if end != *b"\n" {
        return Err(damaged("it does not end where it says"));
    }
    ZlibDecoder::new(&body[..]).take(MOST_BYTES as u64 + 1).read_to_end(&mut plain).map_err(damaged)?;
    check_size(plain.len())?;
    let mut decoder = rmp_serde::Deserializer::from_read_ref(&plain);
    decoder.set_max_depth(MOST_DEPTH);
    T::deserialize(&mut decoder).map(Some).map_err(damaged)
}

fn check_size(bytes: usize) -> io::Result<u32> {
    let why = || format!("a message is larger than the limit of {} MiB", MOST_BYTES >> 20);
    (bytes <= MOST_BYTES).then_some(bytes as u32).ok_or_else(|| io::Error::new(ErrorKind::InvalidData, why()))
}

fn damaged(why: impl std::fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("a message is damaged ({why})"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::{CategoriesQuery, Request};
    use crate::summary::signal::{DerivedFunction, Signal};

    #[test]
    fn every_number_keeps_its_bits() {
        let floats = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.1, f64::MIN_POSITIVE];
        let frame = encode(&(floats, i64::MIN, u64::MAX)).unwrap();
        let (back, least, most): ([f64; 6], i64, u64) = read(&mut &frame[..]).unwrap().unwrap();
        assert_eq!((back.map(f64::to_bits), least, most), (floats.map(f64::to_bits), i64::MIN, u64::MAX));
    }

    #[test]
    fn a_frame_that_is_cut_or_changed_never_gives_another_message() {
        let request = Request::from(CategoriesQuery(Signal::parallelism()));
        let frame = encode(&request).unwrap();
        for place in 1..frame.len() {
            assert!(read::<Request>(&mut &frame[..place]).is_err());
        }
        for bit in 0..frame.len() * 8 {
            let mut changed = frame.clone();
            changed[bit / 8] ^= 1 << (bit % 8);
            assert!(read::<Request>(&mut &changed[..]).ok().is_none_or(|it| it.as_ref() == Some(&request)));
        }
    }

    #[test]
    fn frames_past_the_limits_are_refused() {
        let refusal = |frame: &[u8]| read::<serde::de::IgnoredAny>(&mut &*frame).unwrap_err().to_string();
        let framed = |mut plain: Box<dyn Read>| {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
            io::copy(&mut plain, &mut encoder).unwrap();
            let body = encoder.finish().unwrap();
            [&(body.len() as u32).to_le_bytes()[..], &body, b"\n"].concat()
        };
        assert!(refusal(b"Welcome to the cluster").contains("limit of 256 MiB"));
        assert!(refusal(&framed(Box::new(io::repeat(0).take(MOST_BYTES as u64 + 1)))).contains("limit of 256 MiB"));
        let one_element_array = 0x91;
        assert!(refusal(&framed(Box::new(io::repeat(one_element_array).take(1 << 20)))).contains("depth"));
    }

    #[test]
    fn a_deep_signal_passes_and_a_deeper_one_is_refused() {
        let passes = |depth: usize| {
            let derive = |inner, _| Signal::derived(DerivedFunction::Add, inner, Signal::states());
            let frame = encode(&Request::from(CategoriesQuery((0..depth).fold(Signal::states(), derive)))).unwrap();
            read::<Request>(&mut &frame[..]).is_ok()
        };
        assert!(passes(80) && !passes(100));
    }
}
