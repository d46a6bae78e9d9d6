//! From the names of spans to functions with roles.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Capture, NO_ID, Span, argument};
use crate::format::devices;
use crate::format::paraver::projection::{Callee, FunctionTable};
use crate::model::{Function, FunctionGroup, Role, TrackKind};
use crate::platform::peers::Peers;

/// What a reader knows about a span besides its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Function,
    /// One pass of the program's main loop.
    Step,
    /// A call of a GPU's runtime.
    DeviceCall,
    Kernel,
    DeviceCopy,
    /// On a device, the time of the work that a range on the host has launched, or of a synchronisation.
    DeviceNote,
    Tracer,
}

impl Class {
    const ALL: [Self; 7] =
        [Self::Function, Self::Step, Self::DeviceCall, Self::Kernel, Self::DeviceCopy, Self::DeviceNote, Self::Tracer];

    /// Takes a name of [`Capture::names`] apart.
    pub fn split(name: &[u8]) -> (Self, &[u8]) {
        name.split_first().map_or((Self::Function, name), |(&class, name)| (Self::ALL[usize::from(class)], name))
    }
}

/// The word and the number in a name such as `ProfilerStep#4` or `iteration 12`.
pub fn step_in_name(name: &[u8]) -> Option<(&[u8], i64)> {
    const WORDS: [&[u8]; 4] = [b"profilerstep", b"step", b"iteration", b"iter"];
    let digits = name.iter().rev().take_while(|it| it.is_ascii_digit()).count();
    let (word, number) = name.split_at(name.len() - digits);
    let word = &word[..word.iter().rposition(|it| digits > 0 && !b" #_:=-".contains(it))? + 1];
    WORDS.iter().any(|it| it.eq_ignore_ascii_case(word)).then_some(())?;
    Some((word, str::from_utf8(number).ok()?.parse().ok()?))
}

pub struct Functions {
    /// By name. Only the names of spans have one.
    callees: Vec<Option<(Class, Callee)>>,
    pub table: FunctionTable,
    /// By the name and the arguments of a collective: the number of its group, or 0, and its bytes.
    pub collectives: FxHashMap<(u32, u32), (i64, i64)>,
}

impl Functions {
    pub fn of(capture: &Capture, peers: &Peers) -> Self {
        let mut uses = vec![0_u32; capture.names.iter().len()];
        capture.tracks.iter().flat_map(|track| &track.spans).for_each(|span| uses[span.name as usize] = 1);
        let (uses, launching) = (peers.sum_each(uses), peers.gather(Vec::from_iter(launching_names(capture))));
        let launching = FxHashSet::from_iter(launching);
        let has_queues = capture.tracks.iter().any(|track| track.key.kind == TrackKind::Queue);
        // Horovod names a stage `MPI_ALLREDUCE`, in a process that stands for a tensor.
        let has_mpi = capture.processes.iter().any(|it| it.rank.is_some())
            || capture.names.iter().any(|it| it.get(1..).is_some_and(|it| it.starts_with(b"MPI_Init")));
        let mut table = FunctionTable::default();
        let callees = capture.names.iter().zip(0..).map(|(name, number)| {
            (uses[number as usize] > 0).then(|| {
                let (class, name) = Class::split(name);
                let function = function(class, &String::from_utf8_lossy(name), launching.contains(&number), has_queues);
                let call =
                    (class == Class::Function && has_mpi).then(|| table.define_mpi_call(&function, false)).flatten();
                (class, call.unwrap_or_else(|| table.define(function)))
            })
        });
        let mut functions = Self { callees: callees.collect(), table, collectives: FxHashMap::default() };
        let mut groups: FxHashMap<String, i64> = FxHashMap::default();
        let (mut seen, mut collectives) = (FxHashSet::default(), Vec::new());
        for (place, track) in capture.own_tracks(peers) {
            let own = track.spans.iter().filter(|span| functions.get(span).1.role == Role::GroupCollective);
            collectives.extend(own.filter(|it| seen.insert((it.name, it.arguments))).map(|span| (place, *span)));
        }
        let mut collectives = peers.gather(collectives);
        collectives.sort_by_key(|it| it.0);
        for (_, span) in collectives {
            functions.collectives.insert((span.name, span.arguments), describe_collective(capture, &span, &mut groups));
        }
        functions
    }

    #[inline]
    pub fn get(&self, span: &Span) -> (Class, Callee) {
        self.callees[span.name as usize].expect("each span's name has been given a function")
    }
}

/// The calls that are seen to launch work. Older profilers call those that they do not know `INVALID`.
fn launching_names(capture: &Capture) -> FxHashSet<u32> {
    let spans = |kind: TrackKind| {
        let tracks = capture.tracks.iter().filter(move |track| track.key.kind == kind);
        tracks.flat_map(|track| track.spans.iter().filter(|it| it.id != NO_ID).map(|span| (track.key.process, span)))
    };
    let launched: FxHashSet<(usize, i64)> = spans(TrackKind::Stream).map(|(process, it)| (process, it.id)).collect();
    spans(TrackKind::Thread).filter(|(process, it)| launched.contains(&(*process, it.id))).map(|it| it.1.name).collect()
}

fn function(class: Class, name: &str, is_launching: bool, has_queues: bool) -> Function {
    let (group, role) = match class {
        Class::DeviceCall => match devices::role_of_call(name) {
            Role::Runtime if is_launching => (FunctionGroup::Gpu, Role::Launch),
            role => (FunctionGroup::Gpu, role),
        },
        Class::Kernel => (FunctionGroup::Gpu, devices::role_of_kernel(name)),
        Class::DeviceCopy => (FunctionGroup::Gpu, Role::Copy),
        Class::DeviceNote => (FunctionGroup::Gpu, Role::Runtime),
        Class::Tracer => (FunctionGroup::Tracing, Role::Tracer),
        _ => match name.split_once(':') {
            Some(("gloo", "send" | "recv" | "recvAnySource")) => (FunctionGroup::Mpi, Role::GroupMessage),
            Some(("gloo", _)) => (FunctionGroup::Mpi, Role::GroupCollective),
            // PyTorch hands a collective to one of Gloo's threads, and sends and receives itself.
            Some(("c10d", call)) if has_queues && !call.contains("send") && !call.contains("recv") => {
                (FunctionGroup::Mpi, Role::Launch)
            }
            _ => (FunctionGroup::Application, Role::Compute),
        },
    };
    let name = match class {
        // Under its own name, it would count as a second call of the range on the host.
        Class::DeviceNote => format!("{name} (on the device)"),
        Class::DeviceCall => devices::call_name(name).to_owned(),
        _ if name.is_empty() => "Unnamed".to_owned(),
        _ => devices::demangled(name),
    };
    Function { name, group, role, ..Function::default() }
}

fn describe_collective(capture: &Capture, span: &Span, groups: &mut FxHashMap<String, i64>) -> (i64, i64) {
    let (text, name) = (capture.arguments_text(span.arguments), Class::split(capture.names.get(span.name)).1);
    // Gloo names no group, but the members of a reduction or a broadcast all have the same shape.
    let has_one_shape = name == b"gloo:all_reduce" || name == b"gloo:broadcast";
    let group = argument(text, "Process Group Name").or(argument(text, "Input Dims").filter(|_| has_one_shape));
    let next = groups.len() as i64 + 1;
    let element_bytes = match argument(text, "dtype").unwrap_or_default() {
        "Double" | "Long" => 8,
        "Float" | "Int" => 4,
        "Half" | "BFloat16" | "Short" => 2,
        _ => 1,
    };
    let elements =
        ["In msg nelems", "Out msg nelems"].iter().filter_map(|key| argument(text, key)?.parse::<i64>().ok());
    let bytes = elements.max().unwrap_or(0).saturating_mul(element_bytes);
    (group.map_or(0, |group| *groups.entry(group.to_owned()).or_insert(next)), bytes)
}
