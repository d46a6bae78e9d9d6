//! Where stores, and the memory that spills to disk, are kept.

use std::env;
use std::path::PathBuf;

pub fn of_user() -> PathBuf {
    let chosen = env::var_os("WEFT_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let usual = || directories::ProjectDirs::from("", "", "weft").map(|folders| folders.cache_dir().to_owned());
    chosen.or_else(usual).unwrap_or_else(|| env::temp_dir().join("weft"))
}
