//! Returns freed memory to the system.

/// The GNU allocator keeps what was freed between blocks that live on, and a large trace leaves hundreds of megabytes there.
pub fn give_back_freed_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is glibc's signature. The function is thread-safe, takes any number, and touches only free blocks.
        #[expect(unsafe_code)]
        unsafe extern "C" {
            safe fn malloc_trim(bytes_to_keep: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
