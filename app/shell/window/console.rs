//! The console that Windows opens for a program that is started by a double click.

/// Closes it, unless a shell shares it. The commands need a console program, but the window needs no black box behind it.
pub fn close_if_own() {
    #[cfg(windows)]
    {
        use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};

        let mut sharers = [0; 2];
        // SAFETY: the length is the array's own, and Rust ignores what is printed once there is no console.
        #[expect(unsafe_code)]
        unsafe {
            if GetConsoleProcessList(sharers.as_mut_ptr(), sharers.len() as u32) == 1 {
                FreeConsole();
            }
        }
    }
}
