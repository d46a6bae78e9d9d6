//! What a trace says about the program's code: its functions, and the lines that make calls or open regions.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Role;

/// A family of functions and a number within it, packed so that it fits a signal's value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct FunctionId(pub i64);

impl FunctionId {
    const NUMBER_BITS: u32 = 44;

    /// The family of the MPI calls that the program makes. Their numbers have 16 bits.
    pub const MPI_CALLS: usize = 0;

    pub fn new(family: usize, number: i64) -> Self {
        Self((family as i64) << Self::NUMBER_BITS | number & ((1 << Self::NUMBER_BITS) - 1))
    }

    pub fn of_value(value: f64) -> Self {
        Self(value as i64)
    }

    pub fn value(self) -> f64 {
        self.0 as f64
    }

    pub fn family(self) -> usize {
        (self.0 >> Self::NUMBER_BITS) as usize
    }

    pub fn number(self) -> i64 {
        self.0 & ((1 << Self::NUMBER_BITS) - 1)
    }

    pub fn is_mpi_call(self) -> bool {
        self.family() == Self::MPI_CALLS
    }
}

/// An MPI call and the line that made it, packed so that it fits a signal's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct CallSite(pub i64);

impl CallSite {
    const CALL_BITS: u32 = 16;

    /// `line` is a key of [`Program::call_lines`], or 0.
    pub fn new(call: FunctionId, line: i64) -> Self {
        Self(line << Self::CALL_BITS | Self(call.0).call().0)
    }

    pub fn call(self) -> FunctionId {
        FunctionId(self.0 & ((1 << Self::CALL_BITS) - 1))
    }
}

/// Which library or part of a run a function belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FunctionGroup {
    #[default]
    Application,
    Mpi,
    /// OpenMP and other threading.
    OpenMp,
    Gpu,
    Io,
    /// The tracer's own work, such as flushing its buffers.
    Tracing,
}

impl FunctionGroup {
    pub(crate) const ALL: [Self; 6] = [Self::Application, Self::Mpi, Self::OpenMp, Self::Gpu, Self::Io, Self::Tracing];

    pub fn name(self) -> &'static str {
        ["Application", "MPI", "OpenMP", "GPU", "I/O", "Tracing"][self as usize]
    }
}

/// A place in the traced program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceLine {
    /// As the trace has it.
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Function {
    pub name: String,
    pub group: FunctionGroup,
    pub role: Role,
    /// Whether it shares a team's work out, as an OpenMP loop does.
    pub shares_work: bool,
    /// Whether it is a collective that moves a block of its own for each partner, and does not combine or copy one.
    pub has_blocks: bool,
    /// Whether it stands for a thread's whole life, and so does not tell where in the program the thread is.
    pub is_whole_life: bool,
    /// Where it is defined.
    pub source: Option<SourceLine>,
}

/// Functions that a trace numbers together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Family {
    /// Stands for those that the trace does not describe. Each gets its number after this one's name.
    pub unlisted: Function,
    /// Whether they are only seen on the stack at MPI calls, so that their own time is not known.
    pub is_sampled: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Program {
    pub functions: BTreeMap<FunctionId, Function>,
    pub families: Vec<Family>,
    /// Functions of one name count as the first of them, and no slice has any other. These are the others.
    pub counted_as: BTreeMap<FunctionId, FunctionId>,
    /// The lines that make MPI calls, each like `solve.c:12`.
    pub call_lines: BTreeMap<i64, String>,
    /// The lines that open parallel regions, where their functions do not tell.
    pub region_lines: BTreeMap<i64, SourceLine>,
    /// By address.
    pub lock_names: BTreeMap<i64, String>,
    /// Each different set of arguments that slices have: a line for each, with a tab between its name and its value.
    pub arguments: Vec<String>,
}

impl Program {
    pub fn function(&self, id: FunctionId) -> Cow<'_, Function> {
        self.functions.get(&id).map_or_else(
            || {
                let unlisted = self.families.get(id.family()).map(|it| it.unlisted.clone()).unwrap_or_default();
                Cow::Owned(Function { name: format!("{} {}", unlisted.name, id.number()), ..unlisted })
            },
            Cow::Borrowed,
        )
    }

    pub fn name(&self, id: FunctionId) -> String {
        self.function(id).name.clone()
    }

    pub fn group(&self, id: FunctionId) -> FunctionGroup {
        self.described(id).map(|it| it.group).unwrap_or_default()
    }

    pub fn role(&self, id: FunctionId) -> Role {
        self.described(id).map(|it| it.role).unwrap_or_default()
    }

    pub fn source(&self, id: FunctionId) -> Option<&SourceLine> {
        self.functions.get(&id)?.source.as_ref()
    }

    pub fn is_sampled(&self, id: FunctionId) -> bool {
        self.families.get(id.family()).is_some_and(|family| family.is_sampled)
    }

    pub fn arguments(&self, place: i64) -> impl Iterator<Item = (&str, &str)> {
        self.arguments
            .get(place as usize)
            .into_iter()
            .flat_map(|text| text.lines())
            .filter_map(|it| it.split_once('\t'))
    }

    pub fn is_whole_life(&self, id: FunctionId) -> bool {
        self.described(id).is_some_and(|it| it.is_whole_life)
    }

    fn described(&self, id: FunctionId) -> Option<&Function> {
        self.functions.get(&id).or_else(|| Some(&self.families.get(id.family())?.unlisted))
    }

    /// The name of a value of the MPI call view, where 0 is no call.
    pub fn call_name(&self, call: i64) -> String {
        match call {
            0 => "Outside MPI".to_owned(),
            _ if FunctionId(call).is_mpi_call() => self.name(FunctionId(call)),
            _ => format!("MPI call {call}"),
        }
    }

    /// Without a site that has only a number, which may differ from rank to rank and from run to run.
    pub fn lasting_site_name(&self, site: CallSite) -> String {
        let has_line = self.call_lines.contains_key(&(site.0 >> CallSite::CALL_BITS));
        if has_line { self.site_name(site) } else { self.call_name(site.call().0) }
    }

    /// Like `MPI_Send at solve.c:12`.
    pub fn site_name(&self, site: CallSite) -> String {
        let (name, line) = (self.call_name(site.call().0), site.0 >> CallSite::CALL_BITS);
        match self.call_lines.get(&line) {
            _ if line == 0 => name,
            Some(line) => format!("{name} at {line}"),
            None => format!("{name} at site {line}"),
        }
    }
}
