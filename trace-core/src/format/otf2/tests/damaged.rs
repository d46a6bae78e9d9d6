//! Archives that are unbalanced, cut short or garbled.

use std::fs;

use super::{assert_warnings, events, write};
use crate::format::paraver::extrae::USER_FUNCTION;

const FOUR_THREADS: &str = r#"
a = Archive()
a.LocationGroup(0, "Process", 1, 0, NONE)
f = a.region("f")
for id in range(4):
    a.location(id, 0).call(0, 30, f, ("ThreadFork", 5, OPENMP, 1), ("call", 10, 20, f))
a.close()
"#;

#[test]
fn unbalanced_calls_are_mended() {
    let script = r#"
a = Archive()
thread, = a.ranks(1)
f, g = a.region("f"), a.region("g")
thread.Leave(0, g)
thread.call(10, 30, f, ("Enter", 20, g))
thread.Leave(40, g)
thread.Enter(50, f)
thread.call(60, 70, 999)
a.close()
"#;
    let Some(written) = write(script) else { return };
    let store = written.import();
    assert_eq!(events(&store, 0, &[USER_FUNCTION]), "10:f 20:g 30:0 30:0 50:f 60:Undefined region 70:0 70:0");
    let stray = "t/1099511627776.evt: at byte 27, a region is left that is not open; the record is skipped (2 times";
    assert_warnings(&store, &[stray, "before those that it called", "never left", "not defined"]);
}

#[test]
fn a_missing_or_cut_file_loses_only_its_own_rest() {
    let Some(written) = write(FOUR_THREADS) else { return };
    fs::remove_file(written.path("t/0.evt")).unwrap();
    fs::remove_file(written.path("t/3.def")).unwrap();
    let whole = fs::read(written.path("t/1.evt")).unwrap();
    fs::write(written.path("t/1.evt"), &whole[..whole.len() - 9]).unwrap();
    let store = written.import();
    let calls = [0, 1, 2, 3].map(|thread| events(&store, thread, &[USER_FUNCTION]));
    assert_eq!(calls, ["", "0:f 10:f 20:0 20:0", "0:f 10:f 20:0 30:0", "0:f 10:f 20:0 30:0"]);
    assert_warnings(&store, &["t/0.evt: ", "t/1.evt: at byte 68, the file is cut short"]);
}

#[test]
fn an_unknown_record_is_skipped_by_its_length() {
    const THREAD_FORK: u8 = 53;
    let Some(written) = write(FOUR_THREADS) else { return };
    let mut bytes = fs::read(written.path("t/0.evt")).unwrap();
    *bytes.iter_mut().find(|byte| **byte == THREAD_FORK).unwrap() = 200;
    fs::write(written.path("t/0.evt"), bytes).unwrap();
    let store = written.import();
    assert_eq!(events(&store, 0, &[USER_FUNCTION]), "0:f 10:f 20:0 30:0");
    assert_warnings(&store, &[]);
}

#[test]
fn no_cut_or_changed_byte_panics() {
    let Some(written) = write(FOUR_THREADS) else { return };
    let mut random = fastrand::Rng::with_seed(1);
    for name in ["t.otf2", "t.def", "t/0.def", "t/0.evt"] {
        let whole = fs::read(written.path(name)).unwrap();
        for place in 0..whole.len() {
            let changed = |byte| [&whole[..place], &[byte], &whole[place + 1..]].concat();
            for bytes in [whole[..place].to_vec(), changed(0), changed(255), changed(random.u8(..))] {
                fs::write(written.path(name), bytes).unwrap();
                if let Err(error) = written.try_import() {
                    assert!(!name.starts_with("t/"), "{error}");
                }
            }
        }
        fs::write(written.path(name), whole).unwrap();
    }
}
