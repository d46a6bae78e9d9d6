//! Which commands correct clocks that differ.

use crate::shell::Shell;
use crate::skewed::record_with_skew;

#[test]
fn analyses_correct_the_clocks_and_say_so_unless_the_recorded_times_are_asked_for() {
    let shell = Shell::new();
    record_with_skew(&shell.path(""), 10);
    let [corrected, recorded] =
        ["", "--recorded-clocks"].map(|flag| shell.json(&format!("weft waits skewed.prv {flag}")));
    let figures = |it: &serde_json::Value| {
        [&it["clock_violations"], &it["clock_correction_ns"], &it["waiting"]["total_ns"]].map(|it| it.as_u64())
    };
    assert_eq!(figures(&corrected), [Some(10), Some(3_000_000), Some(0)]);
    assert_eq!(figures(&recorded), [Some(10), None, Some(1_000_000)]);
    for command in ["findings", "efficiency", "diff skewed.prv", "export -o tables", "render -o w.svg --view waits"] {
        shell.expect(&format!("weft {command} skewed.prv"), 0, &["corrected by up to 3 ms", "--recorded-clocks"]);
    }
    for command in ["info", "profile", "export -o tables --tables calls", "render -o w.svg --view states"] {
        assert_eq!(String::from_utf8(shell.run(&format!("weft {command} skewed.prv")).stderr).unwrap(), "");
    }
}
