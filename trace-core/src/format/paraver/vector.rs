//! Turns many lines into integers at once, with AVX2 where the processor has it.
//!
//! Reading one number after another makes each wait for the length of the last. Here a first pass finds all
//! separators, 64 bytes at a time, and a second converts four numbers at a time.

/// How much text [`Scanner::scan`] looks at, so that all its buffers stay in the processor's nearest caches.
pub const WINDOW_BYTES: usize = 8 << 10;

#[derive(Default)]
pub struct Scanner {
    fields: Vec<i64>,
    /// Where each field ends in the text.
    #[cfg(target_arch = "x86_64")]
    field_ends: Vec<u32>,
    /// For each line, how many fields there are up to its end.
    line_ends: Vec<u32>,
}

impl Scanner {
    /// Reads the whole lines among the next [`WINDOW_BYTES`], if there is nothing in them but numbers of up to
    /// 16 digits and single colons. Returns where the next line starts. Each line equals `fields::split_any`'s.
    #[cfg(target_arch = "x86_64")]
    pub fn scan(&mut self, text: &[u8], start: usize) -> Option<usize> {
        if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("popcnt"))
        {
            return None;
        }
        // Each number is loaded together with the bytes before it.
        let window = text.get(start.checked_sub(avx2::LEAD)?..)?.first_chunk()?;
        #[expect(unsafe_code)]
        // SAFETY: the processor has the three features that the function is compiled for, as was just checked.
        let bytes = unsafe { avx2::scan(self, window) }?;
        Some(start + bytes)
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn scan(&mut self, _text: &[u8], _start: usize) -> Option<usize> {
        None
    }

    /// The lines of the last scan that succeeded.
    pub fn lines(&self) -> impl Iterator<Item = &[i64]> {
        let starts = [&0].into_iter().chain(&self.line_ends);
        starts.zip(&self.line_ends).map(|(&start, &end)| &self.fields[start as usize..end as usize])
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::{cast, pod_read_unaligned};

    use super::{Scanner, WINDOW_BYTES};

    /// The bytes before the window's text, and the most digits that a number may have.
    pub const LEAD: usize = 16;

    type Window = [u8; LEAD + WINDOW_BYTES];

    /// For each length, what to subtract from the 16 bytes that end with a number of that length: `'0'` from
    /// its digits, and so much from the bytes before it that they saturate to 0.
    static SUBTRAHENDS: [[u8; LEAD]; LEAD] = {
        let mut table = [[u8::MAX; LEAD]; LEAD];
        let mut cell = 0;
        while cell < LEAD * LEAD {
            if cell % LEAD >= LEAD - 1 - cell / LEAD {
                table[cell / LEAD][cell % LEAD] = b'0';
            }
            cell += 1;
        }
        table
    };

    #[target_feature(enable = "avx2,bmi1,popcnt")]
    pub fn scan(scanner: &mut Scanner, window: &Window) -> Option<usize> {
        scanner.field_ends.resize(WINDOW_BYTES + 64, 0);
        scanner.fields.resize(WINDOW_BYTES + 64, 0);
        find_separators(scanner, &window[LEAD..])?;
        let fields = *scanner.line_ends.last()? as usize;
        let bytes = scanner.field_ends[fields - 1] as usize + 1;
        convert(scanner, window, fields).then_some(bytes)
    }

    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn find_separators(scanner: &mut Scanner, text: &[u8]) -> Option<()> {
        scanner.line_ends.clear();
        let mut found = 0;
        for (block, offset) in text.as_chunks::<64>().0.iter().zip((0..).step_by(64)) {
            let halves: [__m256i; 2] = pod_read_unaligned(block);
            let bits = |[low, high]: [__m256i; 2]| {
                u64::from(_mm256_movemask_epi8(low) as u32) | u64::from(_mm256_movemask_epi8(high) as u32) << 32
            };
            let equal = |byte: u8| {
                bits([
                    _mm256_cmpeq_epi8(halves[0], _mm256_set1_epi8(byte as i8)),
                    _mm256_cmpeq_epi8(halves[1], _mm256_set1_epi8(byte as i8)),
                ])
            };
            // The colon follows the digits in ASCII, so one range holds them all.
            let in_range = |half: __m256i| {
                let from_zero = _mm256_sub_epi8(half, _mm256_set1_epi8(b'0' as i8));
                _mm256_cmpeq_epi8(_mm256_min_epu8(from_zero, _mm256_set1_epi8(10)), from_zero)
            };
            let mut line_feeds = equal(b'\n');
            if bits([in_range(halves[0]), in_range(halves[1])]) | line_feeds != u64::MAX {
                return None;
            }
            let mut separators = equal(b':') | line_feeds;
            while line_feeds != 0 {
                scanner.line_ends.push(found as u32 + (separators & (line_feeds ^ (line_feeds - 1))).count_ones());
                line_feeds &= line_feeds - 1;
            }
            // Writing a few too many is cheaper than a branch on how many there are.
            let count = separators.count_ones() as usize;
            for eight in scanner.field_ends[found..][..count.next_multiple_of(8).max(16)].as_chunks_mut::<8>().0 {
                for end in eight {
                    *end = offset + separators.trailing_zeros();
                    separators &= separators.wrapping_sub(1);
                }
            }
            found += count;
        }
        Some(())
    }

    /// Returns whether every field has 1 to 16 digits.
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn convert(scanner: &mut Scanner, window: &Window, fields: usize) -> bool {
        // The last four are filled up with fields of one byte, whose values nobody reads.
        for place in fields..fields.next_multiple_of(4) {
            scanner.field_ends[place] = scanner.field_ends[place - 1] + 2;
        }
        let mut start = 0_u32;
        let mut lengths = 0;
        let ends = scanner.field_ends[..fields.next_multiple_of(4)].as_chunks::<4>().0;
        for (ends, values) in ends.iter().zip(scanner.fields.as_chunks_mut::<4>().0) {
            let mut digits = |end: u32| -> __m128i {
                let length_less_one = end.wrapping_sub(start).wrapping_sub(1) as usize;
                (lengths, start) = (lengths | length_less_one, end + 1);
                let bytes = &window[end as usize % WINDOW_BYTES..][..LEAD];
                _mm_subs_epu8(pod_read_unaligned(bytes), cast(SUBTRAHENDS[length_less_one % LEAD]))
            };
            let (first, second, third, fourth) = (digits(ends[0]), digits(ends[1]), digits(ends[2]), digits(ends[3]));
            // Join neighbours: digits into twos, twos into fours, fours into eights, and eights into the number.
            let fours = |digits: __m256i| {
                _mm256_madd_epi16(
                    _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10)),
                    _mm256_set1_epi32(1 << 16 | 100),
                )
            };
            let packed =
                _mm256_packus_epi32(fours(_mm256_set_m128i(third, first)), fours(_mm256_set_m128i(fourth, second)));
            let eights = _mm256_madd_epi16(packed, _mm256_set1_epi32(1 << 16 | 10_000));
            let high = _mm256_mul_epu32(eights, _mm256_set1_epi64x(100_000_000));
            *values = cast(_mm256_add_epi64(high, _mm256_srli_epi64::<32>(eights)));
        }
        lengths < LEAD
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;
    use crate::format::paraver::fields::split_any;

    #[test]
    fn the_vector_reader_agrees_with_the_general_one() {
        if !is_x86_feature_detected!("avx2") {
            assert!(std::env::var_os("CI").is_none(), "this test needs a processor with AVX2");
            return eprintln!("skipped: this processor has no AVX2");
        }
        let mut random = fastrand::Rng::with_seed(2);
        let (mut scanner, mut accepted) = (Scanner::default(), 0);
        for round in 0..600 {
            let mut text = b"9999999999999999\n".to_vec();
            let (start, most_digits) = (text.len(), [1, 4, 16][round % 3]);
            while text.len() < start + WINDOW_BYTES {
                text.extend((0..random.usize(1..=most_digits)).map(|_| random.u8(b'0'..=b'9')));
                text.push(if random.u8(..8) == 0 { b'\n' } else { b':' });
            }
            if random.bool() {
                let odd = [b':', b'5', b'/', b';', b'\n', random.u8(..)][random.usize(..6)];
                text.insert(random.usize(start..text.len()), odd);
            }
            if let Some(next) = scanner.scan(&text, start) {
                let mut general = Vec::new();
                for (line, fields) in text[start..next - 1].split(|&byte| byte == b'\n').zip(scanner.lines()) {
                    assert_eq!((split_any(line, &mut general), &general[..]), (Some(()), fields));
                }
                assert_eq!(scanner.lines().count(), memchr::memchr_iter(b'\n', &text[start..next]).count());
                accepted += 1;
            }
        }
        assert!((300..600).contains(&accepted), "{accepted}");
    }
}
