//! Every text file gives the same result however an editor saved it.

use std::fs;
use std::path::Path;

use crate::common::Folder;
use trace_core::cfg::Config;
use trace_core::edit::{self, Tool};
use trace_core::query::ScalascaQuery;

const FILES: [&str; 6] = ["run.prv", "run.pcf", "run.row", "views.cfg", "cutter.xml", "trace.stat"];

type Save = fn(&str) -> Vec<u8>;

/// Everything that is read from the files, of which `changed` is saved in another way.
fn result(changed: &str, save: Save) -> trace_core::Result<String> {
    let folder = Folder::with(&[]);
    for name in FILES {
        let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)).unwrap();
        fs::write(folder.path(name), if name == changed { save(&text) } else { text.into() }).unwrap();
    }
    let trace = folder.try_open("run.prv")?;
    let config = Config::load(&folder.path("views.cfg"), trace.outline())?;
    let cut = edit::apply(
        &[Tool::Cutter, Tool::Filter],
        &folder.path("run.prv"),
        &folder.path("cutter.xml"),
        None,
        &Default::default(),
    )?;
    let cut = fs::read_to_string(cut).unwrap();
    Ok(format!("{:?}\n{config:?}\n{cut}\n{:?}", trace.outline(), trace.ask(ScalascaQuery)?.unwrap()))
}

#[test]
fn encodings_line_ends_and_stray_space_make_no_difference() {
    let clean = result("", |text| text.into()).unwrap();
    let ways: [Save; 7] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.trim_end().into(),
        |text| text.replace('\n', " \t\n").into(),
        |text| text.replace('\n', "\n\n").into(),
    ];
    for (place, save) in ways.into_iter().enumerate() {
        FILES.iter().for_each(|name| assert_eq!(result(name, save).unwrap(), clean, "{name}, way {place}"));
    }

    let with_returns: Save = |text| text.replace('\n', "\r").into();
    FILES[1..].iter().for_each(|name| assert_eq!(result(name, with_returns).unwrap(), clean, "{name}"));
    assert!(result("run.prv", with_returns).unwrap_err().to_string().contains("run.prv: its lines end in a carriage"));
}
