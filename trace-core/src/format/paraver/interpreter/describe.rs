//! What an outline's numbers mean: the usual names, the kinds of state and of event, and the functions.

use std::collections::BTreeMap;
use std::ops::Range;

use super::calls::Calls;
use super::places::{parse_line, without_long_form};
use super::{new_openmp, recorded_as, tasks};
use crate::format::calls;
use crate::format::paraver::extrae::{self, FAMILIES, family};
use crate::model::{EventType, Function, FunctionGroup, FunctionId, Holds, Outline, Program, Role, SourceLine};
use crate::model::{UsualNames, Vocabulary};

/// The tracers' own types: samples, counters, calls and callers.
const TRACER_TYPES: Range<EventType> = 30_000_000..93_000_000;

pub fn vocabulary(outline: &mut Outline) {
    let has = |event_type: EventType| outline.has_events(recorded_as(outline, event_type));
    let mpi_calls = extrae::MPI_CALLS.into_iter().any(has);
    let functions = mpi_calls
        || has(extrae::USER_FUNCTION)
        || has(extrae::OPENMP_FUNCTION)
        || has(extrae::OPENMP_TASK_FUNCTION)
        || !super::devices::types(outline).is_empty();
    let whole_stacks = functions && (outline.has_slices || !outline.labels.functions.is_empty());
    let holds = Holds {
        mpi_calls,
        functions,
        whole_stacks,
        openmp: has(extrae::OPENMP_PARALLEL) || (whole_stacks && has(extrae::OPENMP_FUNCTION)),
        collectives: has(extrae::MPI_COLLECTIVE),
        call_sites: extrae::CALLER_LINES.into_iter().any(has),
        flushes: has(extrae::FLUSH),
        tasks: has(extrae::OPENMP_TASK_FUNCTION)
            || outline.has_slices && outline.program.functions.values().any(|it| it.role == Role::Task),
        work_between_tasks: tasks::own_type(outline).is_some(),
        one_sided: mpi_calls && has(extrae::MPI_ONE_SIDED) && has(extrae::ONE_SIDED_TARGET),
    };
    let is_the_programs = |it: &EventType| {
        !TRACER_TYPES.contains(it)
            && !extrae::COORDINATES.contains(it)
            && !new_openmp::is_own_type(outline, *it)
            && !tasks::is_own_type(outline, *it)
    };
    let recorded = |event_type| has(event_type).then_some(event_type);
    // Score-P set the custom for OTF2, and EZTrace does not follow it.
    let mut names = outline.labels.value_table(extrae::USER_FUNCTION).into_iter().flatten();
    let bytes_count_partners = whole_stacks && !names.any(|(_, name)| name == calls::EZTRACES_LAST_FUNCTION);
    outline.vocabulary = Vocabulary {
        bytes_count_partners,
        states: (0..extrae::STATE_NAMES.len() as i64).map(extrae::state_kind).collect(),
        mpi_calls: extrae::MPI_CALLS.collect(),
        steps: recorded(extrae::STEP),
        chunk_requests: recorded(extrae::OPENMP_NEXT_CHUNK),
        instructions: extrae::preset_counter("PAPI_TOT_INS").and_then(recorded),
        cycles: extrae::preset_counter("PAPI_TOT_CYC").and_then(recorded),
        counters: outline.event_types.iter().copied().filter(|it| extrae::COUNTERS.contains(it)).collect(),
        programs_own: outline.event_types.iter().copied().filter(is_the_programs).collect(),
    };
    outline.holds = holds;
    let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    outline.labels.usual = UsualNames {
        states: owned(extrae::STATE_NAMES),
        event_types: extrae::TYPE_NAMES.iter().map(|&(event_type, name)| (event_type, name.to_owned())).collect(),
        types_with_values: extrae::MPI_CALLS.collect(),
        values: owned(extrae::MPI_CALL_NAMES),
    };
}

pub fn program(outline: &Outline, calls: &Calls) -> Program {
    let labels = &outline.labels;
    let table = |event_type: EventType| labels.value_table(recorded_as(outline, event_type)).into_iter().flatten();
    let mut families = extrae::function_families();
    if tasks::own_type(outline).is_some() {
        let task = &mut families[family::TASK].unlisted;
        (task.name, task.group) = ("Task type".to_owned(), FunctionGroup::Application);
    }

    // A call has one name, whichever of the five types holds it: the first type's, or else the usual one.
    let usual = (0..).zip(extrae::MPI_CALL_NAMES.iter().copied());
    let own = extrae::MPI_CALLS.rev().flat_map(table).map(|(&value, name)| (value, name.as_str()));
    let mpi_call = |(value, name)| (FunctionId::new(FunctionId::MPI_CALLS, value), extrae::mpi_function(name));
    let mut functions: BTreeMap<FunctionId, Function> = usual.chain(own).map(mpi_call).collect();

    for (family, event_type) in
        extrae::families().enumerate().skip(1).filter(|it| outline.has_events(recorded_as(outline, it.1)))
    {
        for (&value, name) in table(event_type) {
            let id = FunctionId::new(family, value);
            // Up to 99 levels of callers share one long table, and no slice has any but the first of a name.
            if family >= FAMILIES.len() && calls.first_of_name.contains_key(&id) {
                continue;
            }
            let mut function = Function { name: name.clone(), ..families[family].unlisted.clone() };
            if let Some(more) = labels.functions.get(&value).filter(|_| matches!(family, family::USER | family::OPENMP))
            {
                function.group = if family == family::USER { more.group } else { function.group };
                function.shares_work = function.group == FunctionGroup::OpenMp && calls::shares_work(name);
                function.source =
                    (!more.file.is_empty()).then(|| SourceLine { file: more.file.clone(), line: more.line });
            }
            functions.insert(id, function);
        }
    }
    let call_lines = calls.line_type.into_iter().flat_map(table);
    let region_lines = table(extrae::OPENMP_FUNCTION_LINE).filter(|_| outline.holds.openmp);
    Program {
        functions,
        families,
        counted_as: calls.first_of_name.iter().map(|(&id, &first)| (id, first)).collect(),
        call_lines: call_lines.map(|(&line, label)| (line, without_long_form(label).to_owned())).collect(),
        region_lines: region_lines.filter_map(|(&line, it)| Some((line, parse_line(without_long_form(it))?))).collect(),
        lock_names: table(extrae::OPENMP_LOCK_NAME).map(|(&address, name)| (address, name.clone())).collect(),
        arguments: Vec::new(),
    }
}
