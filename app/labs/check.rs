//! Goes through a lab as the window would: opens every trace and view, and works out every answer.

use std::path::PathBuf;

use anyhow::Result;

use trace_core::model::{Level, Outline, units};

use super::fault::Faults;
use super::prose::{self, Link};
use super::{Lab, Solution, Stage, Step, StudentsTraces, Traces};
use crate::drawing::rows::{RowLayout, RowOptions};

/// A line for each step, with its answer, and the faults as an error. `students` are traces such as a student has.
pub fn check(lab: &Lab, cache_folder: PathBuf, students: &StudentsTraces) -> (Vec<String>, Result<()>) {
    let mut faults = Faults::in_file(lab.folder.document_name());
    let mut traces = Traces { cache_folder, students: Default::default(), open: Default::default() };
    let mut lines = Vec::new();
    read_linked_files(lab, &mut faults);
    for (step, number) in lab.steps.iter().zip(1..) {
        traces.students = std::array::from_fn(|version| {
            let stand_in = step.stage.stand_ins[version].as_ref();
            let stand_in = stand_in.and_then(|name| faults.keep(name.line, traces.get(&name.value)));
            students[version].clone().or(stand_in.map(|it| it.value.path().to_owned()))
        });
        let answer = if step.students_traces().any(|version| traces.students[version as usize].is_none()) {
            "not checked, since it is on the student's trace; give --trace, or a stand_in".to_owned()
        } else {
            check_step(step, &mut traces, &mut faults).unwrap_or("faulty".to_owned())
        };
        lines.push(format!("{number:>2}. {}: {answer}", step.title.value));
    }
    (lines, faults.into_result(()))
}

fn read_linked_files(lab: &Lab, faults: &mut Faults) {
    let questions = lab.steps.iter().flat_map(|step| &step.question);
    let of_questions = questions.flat_map(|it| it.hints.iter().chain([&it.text, &it.explanation]));
    let texts = lab.steps.iter().map(|step| &step.text).chain([&lab.introduction]).chain(of_questions);
    for link in texts.flatten().flat_map(|block| &block.links) {
        let outcome = match &link.value {
            Link::Image(name) => prose::image(&lab.folder, name).map(drop),
            Link::File(name) => lab.folder.text(name).map(drop),
            Link::Web(_) => Ok(()),
        };
        faults.keep(link.line, outcome);
    }
}

fn check_step(step: &Step, traces: &mut Traces, faults: &mut Faults) -> Option<String> {
    let opened: Vec<_> = step.stage.traces.iter().map(|name| faults.keep(name.line, traces.get(&name.value))).collect();
    for trace in opened.into_iter().collect::<Option<Vec<_>>>()? {
        check_stage(&step.stage, trace.value.outline(), faults);
    }
    let Some(question) = &step.question else { return Some("no question".to_owned()) };
    let solution = Solution::find(question, &step.stage, traces);
    solution.map(|solution| solution.in_words).map_err(|why| faults.add(why.line, why.value)).ok()
}

fn check_stage(stage: &Stage, outline: &Outline, faults: &mut Faults) {
    for view in &stage.views {
        faults.keep(view.line, view.value.views(outline));
    }
    if let Some(range) = stage.range.as_ref().filter(|range| range.value.start >= outline.duration) {
        faults.add(range.line, format!("the trace ends at {}, before the range", units::exact_time(outline.duration)));
    }
    if let Some(ranks) = &stage.ranks {
        let options = RowOptions { filter: ranks.value.clone(), ..RowOptions::default() };
        if RowLayout::new(outline, Level::Thread, &options).lanes.all_rows().is_empty() {
            faults.add(
                ranks.line,
                format!("no row of the trace is among \"{}\"; write them like \"0-3, 8\"", ranks.value),
            );
        }
    }
}
