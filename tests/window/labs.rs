//! Plays the labs. The answers here are read off the views, or follow from the programs that were traced.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Event, Key, Modifiers, PointerButton, Theme};
use egui_kittest::kittest::Queryable;

use crate::driver::Driver;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/samples");
const MPI_LAB: &str = "An unknown MPI program";

impl Driver {
    fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    fn replace_text(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.type_and_enter(text);
    }

    fn type_answer(&mut self, text: &str) {
        self.key(Key::F6);
        self.replace_text(text);
    }

    /// The panel is drawn before the views, which may have the same label.
    fn choose(&mut self, choice: &str) {
        self.harness.get_all_by_label(choice).next().unwrap().click();
        self.settle();
    }

    #[track_caller]
    fn expect_wrong(&self) {
        assert!(self.shows("Not yet.") && !self.shows("Right: ") && self.shows("Skip"));
    }

    #[track_caller]
    fn expect_right_and_go_on(&mut self) {
        assert!(self.shows("Right: ") && !self.shows("Not yet."), "{:?}", self.texts("Not yet."));
        self.key(Key::Enter);
    }

    #[track_caller]
    fn number_step(&mut self, wrong: &str, right: &str) {
        self.type_answer(wrong);
        self.expect_wrong();
        self.type_answer(right);
        self.expect_right_and_go_on();
    }

    #[track_caller]
    fn choice_step(&mut self, wrong: &str, right: &str) {
        self.choose(wrong);
        self.click("Check");
        self.expect_wrong();
        self.choose(right);
        self.click("Check");
        self.expect_right_and_go_on();
    }

    #[track_caller]
    fn click_step(&mut self, view: &str, wrong: [f32; 2], right: [f32; 2]) {
        self.click_at(self.point(view, wrong[0], wrong[1]), PointerButton::Primary);
        self.click("Check");
        self.expect_wrong();
        self.click_at(self.point(view, right[0], right[1]), PointerButton::Primary);
        self.click("Check");
        self.expect_right_and_go_on();
    }

    fn prediction_step(&mut self, choice: &str) {
        self.choose(choice);
        self.click("Keep");
        assert!(self.shows(&format!("Kept: {choice}")));
        self.click("Next");
    }

    fn text_step(&mut self, text: &str) {
        self.click("Keep");
        assert!(self.shows("Write something first"));
        self.key(Key::F6);
        self.send([Event::Text(text.to_owned())]);
        self.click("Keep");
        self.click("Next");
    }

    fn open_path(&mut self, path: &Path) {
        self.press(Modifiers::COMMAND, Key::O);
        self.type_and_enter(&path.display().to_string());
    }

    /// Looks in the sidebar, which must be shown, in the menu, in the search box and in the inspector.
    fn offers_findings(&mut self) -> [bool; 4] {
        let count = |driver: &Self| driver.labels("Findings").len();
        let in_sidebar = count(self);
        self.click("Analyse");
        let in_menu = count(self) > in_sidebar;
        self.key(Key::Escape);
        self.key(Key::Slash);
        self.send([Event::Text("findi".to_owned())]);
        let in_search = count(self) > in_sidebar;
        self.key(Key::Escape);
        [in_sidebar > 0, in_menu, in_search, self.shows("The parallel efficiency is")]
    }

    fn hand_in(&mut self, student: &str) -> String {
        let page = self.folder.path().join("answers");
        self.click("Hand in…");
        assert!(self.shows("Type your name first.") && self.labels("Save").is_empty());
        self.send([Event::Text(student.to_owned())]);
        assert!(
            self.texts("The page with your answers").iter().any(|it| it.ends_with("ada-b-an-unknown-mpi-program.html"))
        );
        self.key(Key::Tab);
        self.replace_text(&page.display().to_string());
        fs::read_to_string(page.with_extension("html")).unwrap()
    }

    /// Writes a lab whose one trace names `code.c` as its source, and returns its folder.
    fn write_lab(&self, document: &str) -> PathBuf {
        let folder = self.folder.path().join("course/lab");
        fs::create_dir_all(&folder).unwrap();
        fs::copy(format!("{SAMPLES}/waits.prv.gz"), folder.join("run.prv.gz")).unwrap();
        let labels = fs::read_to_string(format!("{SAMPLES}/waits.pcf")).unwrap();
        fs::write(folder.join("run.pcf"), labels.replace("waits.c", "code.c")).unwrap();
        fs::write(folder.join("lab.md"), document).unwrap();
        folder
    }

    fn progress_file(&self) -> PathBuf {
        let files = fs::read_dir(self.folder.path()).unwrap().map(|entry| entry.unwrap().path());
        files.into_iter().find(|path| path.file_name().unwrap().to_string_lossy().starts_with("lab-")).unwrap()
    }
}

/// The seventh step of the first lab, after six right answers.
pub fn at_a_wrong_answer() -> Driver {
    let mut driver = Driver::new(Theme::Light);
    driver.click(MPI_LAB);
    for answer in ["973", "4.6", "238", "The pattern is the same, but the times differ a little", "3.33", "MPI_Recv"] {
        if answer.parse::<f64>().is_ok() {
            driver.type_answer(answer);
        } else {
            driver.choose(answer);
            driver.click("Check");
        }
        driver.expect_right_and_go_on();
    }
    driver.choose("All is well: every rank mostly computes");
    driver.click("Check");
    driver
}

#[test]
fn the_mpi_lab_is_played_to_its_end_and_handed_in() {
    let mut driver = Driver::new(Theme::Light);
    assert!(!driver.shows("master") && !driver.shows("collectives"), "the welcome screen gives the answer away");
    driver.click(MPI_LAB);
    assert!(driver.shows("1 of 19") && driver.shows("sleeping stands in for computing"));
    driver.type_answer("soon");
    assert!(driver.shows("\"soon\" is not a number") && !driver.shows("Show the answer"));
    driver.number_step("0.97", "0.97 s");
    driver.number_step("16", "4.6");
    driver.number_step("150", "238 ms");
    assert!(driver.shows("Stop comparing") && driver.shows("matmul_again.prv.gz"));
    driver.choice_step("They are identical", "The pattern is the same, but the times differ a little");

    driver.key(Key::G);
    driver.type_and_enter("200ms to 400ms");
    driver.send([Event::Copy]);
    driver.click("matmul_again.prv.gz");
    assert_eq!(driver.time("MPI calls").start, 0);
    driver.send([Event::Paste(String::new())]);
    assert!(driver.shows("average 3.33 threads"));
    driver.number_step("4.57", "3.33 threads");

    assert!(!driver.shows("matmul_again"));
    driver.choice_step("MPI_Barrier", "MPI_Recv");
    driver.choose("All is well: every rank mostly computes");
    driver.click("Check");
    assert!(driver.shows("Not yet. Read the column All MPI."));
    driver.click("Show the answer");
    assert!(driver.shows("The answer: Rank 0 mostly computes"));
    driver.click("Next");
    driver.click("Check");
    assert!(driver.shows("Click on a timeline first"));
    driver.click_step("MPI calls", [0.3, 14.5 / 16.0], [0.3, 15.5 / 16.0]);
    driver.choice_step("Each rank sends to its neighbours", "Every message is from or to rank 0");
    driver.click("Hint");
    assert!(driver.shows("divided by 16"));
    driver.number_step("38.5", "28,5 %");
    driver.prediction_step("About half as long");
    driver.number_step("0.5", "1.6");
    driver.click("List of views");
    assert_eq!(driver.offers_findings(), [false; 4]);
    driver.text_step("<script>MPI_Bcast</script> & MPI_Scatter");
    assert_eq!(driver.offers_findings(), [true; 4]);
    driver.click("List of views");
    driver.click("Read program.c");
    assert!(driver.shows("static void multiply"));
    driver.click("Close");
    driver.number_step("76", "640");
    driver.number_step("16", "2.1x");

    driver.click("Open my trace…");
    driver.type_and_enter(&format!("{SAMPLES}/matmul_32.prv.gz"));
    driver.click("Use matmul_32.prv.gz");
    driver.number_step("69.35", "78.3");
    assert!(driver.shows("This step has switched the window to MPI calls, Findings."));
    driver.text_step("Rank 0 sends to one after the other.");
    assert!(driver.shows("the trace of your changed program") && !driver.shows("Use matmul_32"));
    driver.click("I have none");
    driver.number_step("78.3", "45.3");
    driver.number_step("1", "3.4");
    assert!(driver.shows("Marked questions right: 15 of 16, and 0 at the first try. Points: 16 of 17."));
    let page = driver.hand_in("Ada <b>");
    for part in
        ["Ada &lt;b&gt;", "&lt;script&gt;MPI_Bcast", "Wrong answers: 0.97 ms", "the answer was shown", "Hints taken: 1"]
    {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<script") && page.contains("Trace: matmul_32.prv.gz"));
    assert_eq!(page.matches("<img").count(), 2);
}

#[test]
fn the_lab_on_wait_states_is_played_to_its_end() {
    let mut driver = Driver::new(Theme::Dark);
    driver.search("lab wait states");
    assert_eq!(driver.time("MPI calls").start, 470_000_000);
    driver.number_step("250", "200");
    driver.choice_step("Late sender", "Late receiver");
    driver.click_step("Wait timeline", [0.57, 0.375], [0.55, 0.125]);
    driver.key(Key::C);
    assert!(driver.shows("rank 3 came last"), "the selection is lost between the steps");
    driver.number_step("0", "rank 3");
    driver.choice_step("Wait at barrier", "Late sender");
    driver.click_step("MPI calls", [0.6, 0.625], [0.6, 0.125]);
    driver.number_step("100", "0.3s");
    driver.text_step("In MPI_Waitall, because of boundary.");
    driver.click("I have none");
    driver.number_step("0", "2");
    assert!(driver.shows("Marked questions right: 8 of 8"));
}

#[test]
fn the_openmp_lab_is_played_to_its_end() {
    let mut driver = Driver::new(Theme::Light);
    driver.click("Labs");
    driver.click("Where OpenMP loses time");
    driver.click_step("States", [0.5, 0.125], [0.1, 0.125]);
    driver.number_step("54", "18");
    driver.number_step("401", "150");
    driver.choice_step("One thread has more work than the others", "The threads take turns in a critical section");
    driver.choice_step("imbalanced", "contended");
    driver.choice_step("loop 1", "loop 2");
    driver.prediction_step("It will be shorter");
    driver.number_step("5.15", "8730 us");
    driver.choice_step("static", "dynamic, 100");
    driver.text_step("They are the static schedule.");
    assert!(driver.shows("Marked questions right: 8 of 8"));
}

#[test]
fn progress_comes_back_and_a_damaged_file_is_put_aside() {
    let mut driver = Driver::new(Theme::Light);
    driver.key(Key::F6);
    driver.click(MPI_LAB);
    driver.number_step("1", "973");
    driver.click("Skip");
    assert_eq!(driver.labels("Step ").len(), 3, "a step that gives answers away can be reached");

    let (saved, mut later) = (driver.progress_file(), Driver::new(Theme::Light));
    let file = later.folder.path().join(saved.file_name().unwrap());
    fs::copy(&saved, &file).unwrap();
    later.click(MPI_LAB);
    assert!(later.shows("3 of 19") && later.shows("Step 2, Instantaneous parallelism: skipped"));
    later.click("Step 1,");
    assert!(later.shows("Right: 973 ms"));
    later.search("start the lab again");
    later.click("Forget my answers");
    assert!(later.shows("Step 1, The timeline: not answered") && !later.shows("Right: "));

    later.click("Close the lab");
    assert_eq!(later.offers_findings(), [true; 4]);
    fs::write(&file, "{\"version\": 1, \"rec").unwrap();
    later.search("lab unknown");
    assert!(later.shows("The saved progress cannot be read") && later.shows("1 of 19"));
    assert_eq!(fs::read_to_string(file.with_added_extension("unread")).unwrap(), "{\"version\": 1, \"rec");
}

const TEACHERS_LAB: &str = r#"# Mine
## Look
![A picture](picture.png) and [the code](code.c)

| Call | Waits |
|---|---|
| `MPI_Recv` | **often** |

```step
trace = "run.prv.gz"
views = ["mpi-calls", "view.cfg"]
range = "500ms to 800ms"
ranks = "0-1"
question = "How many receives?"
number = "calls(MPI_Recv)"
unlocks = ["source", "findings"]
```
## After
"#;

#[test]
fn a_dropped_lab_opens_its_own_files_and_hides_the_source_until_its_step_is_done() {
    #[derive(Debug)]
    struct Dropped(PathBuf);
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &Path {
            &self.0
        }
        fn bytes(&self) -> Result<Vec<u8>, String> {
            Err("it is a folder".to_owned())
        }
    }
    let mut driver = Driver::new(Theme::Light);
    let folder = driver.write_lab(TEACHERS_LAB);
    fs::write(folder.join("code.c"), "the secret line\n".repeat(80)).unwrap();
    resvg::tiny_skia::Pixmap::new(600, 40).unwrap().save_png(folder.join("picture.png")).unwrap();
    let cfg = "window_name From the cfg\nwindow_selected_functions { 2, { {thread, Last Evt Val}, {evt_type, =} } }\n\
               window_filter_module evt_type 1 50000001\n";
    fs::write(folder.join("view.cfg"), cfg).unwrap();
    driver.harness.input_mut().dropped_files.push(Arc::new(Dropped(folder)));
    driver.settle();
    assert_eq!((driver.time("From the cfg").end, driver.lanes("MPI calls")), (800_000_000, 0..2));
    assert!(driver.rect("picture.png").width() < 340.0);
    assert!(driver.rect("often").left() == driver.rect("Waits").left() && !driver.shows("|"));

    driver.click_at(driver.point("MPI calls", 0.5, 0.75), PointerButton::Primary);
    driver.click("Read code.c");
    assert!(driver.shows("keeps the source") && !driver.shows("the secret line"));
    driver.click("Skip");
    assert!(driver.shows("keeps the source"), "skipping counts as doing");
    driver.click("Previous");
    driver.number_step("2", "1");
    assert!(driver.shows("the secret line"));
}

#[test]
fn a_labs_trace_does_not_lead_to_source_outside_the_lab() {
    let mut driver = Driver::new(Theme::Light);
    let folder = driver.write_lab("# Mine\n## Look\n```step\ntrace = \"run.prv.gz\"\n```\n");
    fs::write(folder.join("../code.c"), "the outside line\n".repeat(80)).unwrap();
    driver.open_path(&folder.join("lab.md"));
    driver.click_at(driver.point("MPI calls", 0.27, 0.375), PointerButton::Primary);
    assert!(driver.shows("code.c:17") && !driver.shows("the outside line"));
}

#[test]
fn a_faulty_lab_says_where_and_a_question_that_the_trace_cannot_answer_can_be_skipped() {
    let mut driver = Driver::new(Theme::Light);
    let folder = driver.write_lab("# Mine\n## Look\n```step\ntrace = \"../run.prv\"\n```\n");
    driver.open_path(&folder);
    assert!(driver.shows("lab.md:4: \"../run.prv\" is not within the lab's folder"));
    driver.click("Close");
    driver.write_lab("# Mine\n## Look\n```step\ntrace = \"waits\"\nquestion = \"?\"\nnumber = \"serial_time\"\n```\n");
    driver.open_path(&folder);
    driver.type_answer("1");
    assert!(driver.shows("the trace has no OpenMP regions"));
    driver.click("Skip");
    assert!(driver.shows("Marked questions right: 0 of 1"));
}
