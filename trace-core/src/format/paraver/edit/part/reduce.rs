//! The outline of a part: the tasks and applications that keep a thread, on the same machine.

use crate::model::{Communicator, Hierarchy, Level, Outline, Time};

/// `threads` are in order, without repeats.
pub fn outline(whole: &Outline, threads: &[u32], duration: Time) -> Outline {
    let old = &whole.hierarchy;
    let parents = |level, rows: &[u32]| -> (Vec<u32>, Vec<u32>) {
        let parents: Vec<u32> = rows.iter().map(|&row| old.parent(level, row)).collect();
        parents.chunk_by(u32::eq).map(|family| (family[0], family.len() as u32)).unzip()
    };
    let (tasks, threads_in_task) = parents(Level::Thread, threads);
    let (applications, tasks_in_application) = parents(Level::Task, &tasks);

    let mut hierarchy = Hierarchy::default();
    (0..old.rows(Level::Node)).for_each(|node| hierarchy.add_node(old.children(Level::Node, node).len() as u32));
    let nodes = tasks.iter().map(|&task| old.node_of_task(task).map_or(0, |node| node + 1));
    let mut descriptions = threads_in_task.into_iter().zip(nodes);
    for count in tasks_in_application {
        hierarchy.add_application(&descriptions.by_ref().take(count as usize).collect::<Vec<_>>());
    }

    // Numbers change, so even a row without a label is given its old name.
    let mut labels = whole.labels.clone();
    for (level, rows) in [(Level::Application, &applications[..]), (Level::Task, &tasks), (Level::Thread, threads)] {
        labels.rows.insert(level, rows.iter().map(|&row| whole.paraver_row_name(level, row)).collect());
    }

    let renumber = |rows: &[u32], row: u32| rows.binary_search(&row).ok().map(|place| place as u32);
    let reduce = |communicator: &Communicator| {
        let members: Vec<u32> = communicator.tasks.iter().filter_map(|&task| renumber(&tasks, task)).collect();
        let application = renumber(&applications, communicator.application).filter(|_| !members.is_empty())?;
        Some(Communicator { application, tasks: members, ..*communicator })
    };
    Outline {
        date: whole.date.clone(),
        duration,
        hierarchy,
        labels,
        event_types: whole.event_types.clone(),
        communicators: whole.communicators.iter().filter_map(reduce).collect(),
        holds: whole.holds,
        program: whole.program.clone(),
        ..Outline::default()
    }
}
