//! Plain loops, compiled a second time for wider vectors and chosen at run time.

/// Runs `work` with AVX2 if the processor has it. That reaches only what is inlined into `work`, so mark it and
/// what it calls `#[inline(always)]`.
#[inline(always)]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[expect(unsafe_code)]
        // SAFETY: the processor has AVX2, as was just checked.
        return unsafe { with_avx2(work) };
    }
    work()
}
