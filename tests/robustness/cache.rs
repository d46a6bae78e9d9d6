//! `weft cache`

use serde_json::json;

use crate::shell::Shell;

#[test]
fn the_cache_is_listed_and_cleared_of_its_own_files_only() {
    let shell = Shell::new();
    assert_eq!(shell.json("weft cache")["stores"], json!([]));
    shell.output("weft import run.prv && touch -d @86400 cache/* && weft import matmul.prv.gz");
    shell.output("cp version-1.weft cache/mine.cache.weft && touch cache/notes cache/.tmpAbCdEf.weft-partial");
    shell.output("echo damaged >cache/old.prv-0123abcd.cache.weft && touch -d @5 cache/old*");

    let stores = &shell.json("weft cache")["stores"];
    let source = |name: &str| shell.path(name).canonicalize().unwrap();
    assert_eq!(
        json!([0, 1, 2].map(|place| &stores[place]["source"])),
        json!([source("matmul.prv.gz"), source("run.prv"), null])
    );
    assert_eq!(json!([stores[1]["last_used_unix_s"], stores[2]["bytes"]]), json!([86_400, 8]));
    let table = String::from_utf8(shell.output("weft cache")).unwrap();
    assert!(table.contains("run.prv") && table.contains("3 stores"), "{table}");

    assert_eq!(shell.json("weft cache --clear")["stores"], *stores);
    assert_eq!(shell.list("cache"), ["mine.cache.weft", "notes"]);
}
