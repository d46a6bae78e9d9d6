//! The system's dialogs for files. A browser's return nothing here: the page hands the files over once they are chosen.

use std::path::{Path, PathBuf};

#[cfg(not(target_arch = "wasm32"))]
pub use self::desktop::*;
#[cfg(target_arch = "wasm32")]
pub use self::page::*;

#[cfg(not(target_arch = "wasm32"))]
mod desktop {
    use super::*;

    pub fn file_to_open(kind: &str, endings: &[&str]) -> Option<PathBuf> {
        // On Linux, the dialog's filter tells capitals apart.
        let endings: Vec<String> = endings.iter().flat_map(|it| [it.to_string(), it.to_uppercase()]).collect();
        rfd::FileDialog::new().add_filter(kind, &endings).add_filter("All files", &["*"]).pick_file()
    }

    pub fn folder() -> Option<PathBuf> {
        rfd::FileDialog::new().pick_folder()
    }

    pub fn file_to_save(suggested: &Path) -> Option<PathBuf> {
        rfd::FileDialog::new().set_file_name(suggested.file_name().unwrap_or_default().to_string_lossy()).save_file()
    }
}

#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code, reason = "wasm_bindgen generates it")]
mod page {
    use super::*;

    #[wasm_bindgen::prelude::wasm_bindgen(js_namespace = host)]
    extern "C" {
        fn choose(is_folder: bool);
    }

    pub fn file_to_open(_: &str, _: &[&str]) -> Option<PathBuf> {
        choose(false);
        None
    }

    pub fn folder() -> Option<PathBuf> {
        choose(true);
        None
    }

    /// The browser asks for the folder when it downloads the file.
    pub fn file_to_save(_: &Path) -> Option<PathBuf> {
        None
    }
}
