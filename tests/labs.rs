//! `weft lab`

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use assert_cmd::Command;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/samples");

/// A folder that holds the cache, and a lab in `lab`.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        fs::create_dir(desk.path("lab")).unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// What it prints if it succeeds, and else its complaint.
    fn weft(&self, words: &[&str]) -> Result<String, String> {
        let mut weft = Command::new(env!("CARGO_BIN_EXE_weft"));
        let output = weft.current_dir(&self.0).env("WEFT_CACHE_DIR", self.path("cache")).args(words).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(matches!(output.status.code(), Some(0 | 1)), "{errors}");
        if output.status.success() { Ok(out) } else { Err(errors) }
    }

    fn check(&self, document: impl AsRef<[u8]>) -> Result<String, String> {
        fs::write(self.path("lab/lab.md"), document).unwrap();
        self.weft(&["lab", "check", "lab"])
    }

    #[track_caller]
    fn assert_fault(&self, document: impl AsRef<[u8]>, line: usize, cause: &str) {
        let complaint = self.check(document).unwrap_err();
        let is_it = |it: &str| it.contains(&format!("lab.md:{line}: ")) && it.contains(cause);
        assert!(complaint.lines().any(is_it), "no {cause:?} at line {line} in {complaint}");
    }
}

/// The settings start at line 4.
fn with_settings(settings: &str) -> String {
    format!("# Title\n## Step\n```step\n{settings}\n```\n")
}

/// `more` starts at line 6.
fn with_question(more: &str) -> String {
    with_settings(&format!("trace = \"waits\"\nquestion = \"Why?\"\n{more}"))
}

#[test]
fn every_bundled_lab_is_sound_also_as_a_copy_and_a_copy_replaces_nothing() {
    let desk = Desk::new();
    let list = desk.weft(&["lab", "list"]).unwrap();
    let names: Vec<&str> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["mpi", "waits", "openmp"]);
    for name in names {
        let report = desk.weft(&["lab", "check", name]).unwrap();
        assert!(report.ends_with("and no faults\n") && !report.contains("not checked"), "{report}");
        for copy in [format!("new/{name}"), format!("{name}.zip")] {
            desk.weft(&["lab", "copy", name, &copy]).unwrap();
            assert_eq!(desk.weft(&["lab", "check", &copy]).unwrap(), report);
            assert!(desk.weft(&["lab", "copy", "waits", &copy]).unwrap_err().contains("is there already"));
        }
    }
    assert!(desk.weft(&["--lab", "nothing"]).unwrap_err().contains("mpi, waits, openmp"));
    assert!(desk.weft(&["lab", "check", "lab"]).unwrap_err().contains("there is no lab.md"));
}

#[test]
fn the_manuals_example_is_sound() {
    let example = include_str!("../docs/labs.md").split("````").nth(1).unwrap().trim_start_matches("markdown");
    assert!(Desk::new().check(example).unwrap().ends_with("Halo exchange: 1 step, and no faults\n"));
}

/// These follow from the traced programs, which sleep for set times and send set messages.
#[test]
fn measures_give_what_the_programs_planted() {
    let cases = [
        ("matmul", "number", "ranks + threads", "32"),
        ("matmul", "number", "messages(sender = 0, receiver = 3)", "128"),
        ("matmul", "number", "messages(receiver = 0)", "120"),
        ("matmul", "number", "bytes(sender = 3)", "7.68 kB"),
        ("matmul", "number", "pairs", "30"),
        ("matmul", "number", "top_sender", "0"),
        ("matmul", "number", "calls(MPI_Ssend, rank = 2)", "8"),
        ("matmul", "number", "share(MPI) + share(outside)", "100.00%"),
        ("matmul", "number", "efficiency(load_balance) * efficiency(communication) / efficiency", "1"),
        ("waits", "number", "time(MPI_Ssend)", "150 ms"),
        ("waits", "number", "waiting(late_receiver)", "150 ms"),
        ("waits", "number", "duration(range = 1s to 1.5s)", "500 ms"),
        ("waits", "number", "top_rank(late_receiver)", "2"),
        ("waits", "number", "cause(rank = 3, range = 2.3s to 2.41s)", "2"),
        ("waits", "number", "root_cause(rank = 3, range = 2.3s to 2.41s)", "0"),
        ("waits", "click", "longest_call(MPI_Ssend)", "Rank 2, for 150 ms"),
        ("regions", "number", "imbalance(imbalanced)", "150 ms"),
        ("regions", "number", "cause(omp_idle)", "0"),
        ("loops_dynamic_100", "number", "chunks(solve/loop 2)", "300"),
    ];
    let step = |(trace, form, formula, _): &(&str, &str, &str, &str)| {
        format!("## `{formula}`\n```step\ntrace = '{trace}'\nquestion = '?'\n{form} = '{formula}'\n```\n")
    };
    let report = Desk::new().check(format!("# Title\n{}", cases.iter().map(step).collect::<String>())).unwrap();
    for (line, (_, _, formula, expected)) in report.lines().zip(cases) {
        let answer = line.split_once(&format!("{formula}: ")).unwrap().1;
        assert_eq!(answer.split(" from ").next(), Some(expected), "{formula}");
    }
}

#[test]
fn a_step_on_the_students_trace_has_the_answer_of_the_trace_that_is_given() {
    let desk = Desk::new();
    let choices = "choices = [{ text = 'A master', when = 'top_finding = master' }, { text = 'No messages', when = 'messages = 0' }]";
    let document = with_settings(&format!("trace = 'student'\nquestion = '?'\n{choices}"));
    assert!(desk.check(document).unwrap().contains("not checked"));
    let with = |sample: &str| desk.weft(&["lab", "check", "lab", "--trace", &format!("{SAMPLES}/{sample}.prv.gz")]);
    assert!(with("matmul_32").unwrap().contains("Step: A master\n"));
    assert!(with("matmul_fixed").unwrap().contains("Step: No messages\n"));
    assert!(with("halo_small").unwrap_err().contains("lab.md:5: none of the choices fits the trace"));
}

#[test]
fn faults_are_reported_by_line() {
    let desk = Desk::new();
    desk.assert_fault("Words\n", 1, "starts with its title");
    desk.assert_fault("# Title\n## One\n\n## One\n", 4, "a title of its own");
    desk.assert_fault(with_settings("views = [\"states\"]"), 4, "names a trace");
    desk.assert_fault(with_settings("trace = \"matmull\""), 4, "is no trace");
    desk.assert_fault(with_settings("trace = \"waits\"\nnumber = \"duration\""), 4, "no question");
    for (more, line, cause) in [
        ("hint = \"x\"", 6, "unknown field `hint`"),
        ("views = [\n\"states\",\n\"state\"]", 8, "no view named \"state\""),
        ("views = [\"openmp\"]", 6, "no OpenMP regions"),
        ("views = [\"findings\"]\nunlocks = [\"findings\"]", 6, "hidden until"),
        ("range = \"5s to 6s\"", 6, "the trace ends at"),
        ("ranks = 9", 6, "no row"),
        ("number = \"42\"", 6, "measured in the trace"),
        ("number = \"lenght\"", 6, "no measure \"lenght\""),
        ("number = \"time(MPI_Recieve)\"", 6, "no call \"MPI_Recieve\"; there are"),
        ("number = \"time(MPI_Recv, rank = 4)\"", 6, "no rank 4"),
        ("number = \"duration(rank = 1)\"", 6, "does not take"),
        ("number = \"duration + messages\"", 6, "no unit"),
        ("number = \"duration\"\nunit = \"kB\"", 7, "no unit of that"),
        ("number = \"duration\"\ntolerance = -1", 7, "negative"),
        ("click = \"duration\"", 6, "a place on the timeline"),
        ("choices = [\"a\", \"b\"]\nanswer = \"top_call\"", 5, "which gives MPI_"),
        ("choices = [\n\"a\",\n{ text = \"b\", wen = \"1 > 0\" }]", 8, "unknown field `wen`"),
        ("choices = [\n\"a\",\n{ text = \"b\", when = \"duration > 5\" }]", 8, "cannot be compared"),
    ] {
        desk.assert_fault(with_question(more), line, cause);
    }
    fs::write(desk.path("lab/bad.cfg"), "words").unwrap();
    desk.assert_fault(with_question("views = [\"bad.cfg\"]"), 6, "not a Paraver configuration");
    desk.assert_fault("# Title\n## Step\n\n![](bad.cfg)\n", 4, "not a PNG");
    assert!(desk.check(with_question("range = \"soon\"\nclick = \"here\"")).unwrap_err().contains("2 faults"));
    assert!(desk.check("#".repeat(300_000)).unwrap_err().contains("may have 250 kB"));
}

#[test]
fn nothing_outside_the_folder_is_read() {
    let desk = Desk::new();
    fs::copy(format!("{SAMPLES}/waits.prv.gz"), desk.path("out.prv.gz")).unwrap();
    let outside = desk.path("out.prv.gz").display().to_string().replace('\\', "/");
    for name in ["../out.prv.gz", "a/../../out.prv.gz", &outside, "C:/out.prv.gz"] {
        desk.assert_fault(with_settings(&format!("trace = '{name}'")), 4, "not within");
        desk.assert_fault(with_question(&format!("number = 'duration(trace = {name})'")), 6, "not within");
        desk.assert_fault(with_question(&format!("views = ['{name}.cfg']")), 6, "not within");
        desk.assert_fault(with_question(&format!("hints = ['![]({name})']")), 6, "not within");
        desk.assert_fault(format!("# Title\n## Step\n[a]({name})\n"), 3, "not within");
    }
    desk.assert_fault("# Title\n## Step\n![](https://example.org/a.png)\n", 3, "not within");

    fs::copy(desk.path("out.prv.gz"), desk.path("lab/in.prv.gz")).unwrap();
    assert!(desk.check(with_settings("trace = './in.prv.gz'")).is_ok());
    #[cfg(unix)]
    {
        fs::write(desk.path("out.pcf"), "").unwrap();
        std::os::unix::fs::symlink("../out.pcf", desk.path("lab/in.pcf")).unwrap();
        assert!(desk.check(with_settings("trace = 'in.prv.gz'")).unwrap_err().contains("in.pcf: this is a link"));
    }
}

#[test]
fn a_lab_reads_the_same_whichever_editor_saved_it_or_says_why_not() {
    let desk = Desk::new();
    let clean = with_question("number = \"duration\"\nhints = [\"Zoë’s “hint”\"]").replace("Title", "Café");
    let (expected, windows) = (desk.check(&clean).unwrap(), clean.replace('\n', " \t\r\n"));
    let marked = format!("\u{feff}{windows}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let texts = [windows, marked.clone(), clean.replace('\n', "\r"), clean.replace(' ', "\u{a0}")];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        assert_eq!(desk.check(bytes).as_ref(), Ok(&expected));
    }
    desk.assert_fault(with_question("number = “duration”"), 6, "curly quotes");
    desk.assert_fault(b"# Title\n## Caf\xe9\n", 2, "save the file as UTF-8");
    desk.assert_fault(&utf16(u16::to_le_bytes)[2..], 1, "save the file as UTF-8");
}

fn write_zip(path: PathBuf, members: &[(&str, &[u8])]) {
    let mut archive = zip::ZipWriter::new(fs::File::create(path).unwrap());
    for (name, bytes) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap();
}

#[test]
fn a_lab_can_be_a_zip_and_its_trace_a_folder() {
    let (desk, trace) = (Desk::new(), fs::read(format!("{SAMPLES}/waits.prv.gz")).unwrap());
    let document = with_settings("trace = 'run/'\nquestion = '?'\nnumber = 'ranks'\npoints = 2");
    let members: [(&str, &[u8]); 4] = [
        ("__MACOSX/lab.md", b""),
        ("my lab\\lab.md", document.as_bytes()),
        ("my lab/run/a.prv.gz", &trace),
        ("my lab/../../../out", b""),
    ];
    write_zip(desk.path("one.ZIP"), &members);
    assert!(desk.weft(&["lab", "check", "one.ZIP"]).unwrap().contains("Step: 4\n"));
    assert!(!desk.path("out").exists());
    write_zip(desk.path("one.ZIP"), &[("lab.md", document.as_bytes())]);
    assert!(desk.weft(&["lab", "check", "one.ZIP"]).unwrap_err().contains("lab.md:4: \"run/\" is no trace"));
    desk.assert_fault(with_settings("question = '?'\npoints = 2"), 5, "only a question that Weft marks");
}

/// Student `number` has the first question right if the number is even, and the second if it is a multiple of 3.
fn hand_in(number: usize, name: &str, date: &str, text: &str) -> String {
    let marked = |step: usize, points: f64, is_right: bool| {
        let (outcome, wrong) =
            (if is_right { "right" } else { "shown" }, vec!["1"; usize::from(number.is_multiple_of(5))]);
        let record = json!({"question": "?", "outcome": outcome, "wrong_answers": wrong});
        json!({"number": step, "step": format!("Q{step}"), "kind": "marked", "points": points, "record": record})
    };
    let essay =
        json!({"number": 2, "step": "Why", "kind": "text", "points": 1, "record": {"outcome": "done", "answer": text}});
    let answers = [marked(1, 1.0, number.is_multiple_of(2)), essay, marked(3, 2.5, number.is_multiple_of(3))];
    let data = json!({"format": 1, "lab": "L", "lab_version": "a", "student": name, "date": date, "answers": answers});
    format!("<html><p data-weft-hand-in=\"{}\"></html>", BASE64_STANDARD.encode(data.to_string()))
}

#[test]
fn sixty_hand_ins_become_a_table_of_points() {
    let (desk, date) = (Desk::new(), "2026-07-01T10:00:00Z");
    let write = |name: &str, page: &str| {
        fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
        fs::write(desk.path(name), page).unwrap();
    };
    for number in 0..60 {
        let text = if number == 7 { "=SUM(A1)\n<script>\u{1b}" } else { "Because, \"so\"" };
        write(&format!("in/{number}/answers.html"), &hand_in(number, &format!("Zoë {number:02}"), date, text));
    }
    write("in/earlier.html", &hand_in(1, " zoë  06", "2026-07-01T09:00:00Z", ""));
    write("in/cut.html", &hand_in(0, "Cut", date, "")[..90]);
    write("in/garbled.html", &hand_in(0, "Garbled", date, "").replace("=\"ey", "=\"!!"));
    write("in/old.html", "<html><h1>L</h1></html>");
    let table = |flags: &[&str]| -> Vec<Vec<String>> {
        let text = desk.weft(&[&["lab", "mark", "in"], flags].concat()).unwrap();
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
        reader.records().map(|row| row.unwrap().iter().map(str::to_owned).collect()).collect()
    };
    let (rows, strict) = (table(&["--texts", "in/texts.html"]), table(&["--first-try", "--texts", "in/texts.html"]));
    assert_eq!(rows[0][4..], ["Points of 3.5", "Wrong tries", "Hints", "1. Q1 (1)", "3. Q3 (2.5)", "2. Why"]);
    for (number, row) in rows[1..=60].iter().enumerate() {
        let points = [if number % 2 == 0 { 1.0 } else { 0.0 }, if number % 3 == 0 { 2.5 } else { 0.0 }];
        let (total, tries) = (points[0] + points[1], if number % 5 == 0 { 2.0 } else { 0.0 });
        assert_eq!((&row[0], &row[2][..]), (&format!("Zoë {number:02}"), ""));
        assert_eq!(row[4..9], [total, tries, 0.0, points[0], points[1]].map(|it: f64| it.to_string()));
        assert_eq!(strict[number + 1][4], if tries > 0.0 { 0.0 } else { total }.to_string());
    }
    assert_eq!([&rows[1][9], &rows[8][9]], ["Because, \"so\"", "'=SUM(A1) <script> "]);
    let unmarked: Vec<String> = rows[61..].iter().map(|row| format!("{}: {}{}", row[1], row[2], row[4])).collect();
    let expected = [
        "cut.html: Cannot be read: it is cut off",
        "garbled.html: Cannot be read: its data is damaged",
        "old.html: To be read by eye: it holds no data",
        "earlier.html: Not marked: 6/answers.html has the same name in it, and counts in its place",
    ];
    assert!(unmarked == expected && strict.len() == rows.len(), "{unmarked:?}");
    let texts = fs::read_to_string(desk.path("in/texts.html")).unwrap();
    assert!(texts.matches("<pre>").count() == 60 && !texts.contains("<script"));
    for flag in ["-o", "--texts"] {
        assert!(desk.weft(&["lab", "mark", "in", flag, "in/0/answers.html"]).is_err());
    }
}
