//! The colours of the data. They come from the schemes of Okabe and Ito and of Paul Tol, which colour-blind
//! people can tell apart, and they follow names, so a function has one colour in every trace.

use trace_core::model::Labels;
use trace_core::query::{Category, Heading, Rgb};

use crate::drawing::theme::Colours;

const BLUE: Rgb = [0, 114, 178];
const SKY: Rgb = [86, 180, 233];
const VERMILION: Rgb = [213, 94, 0];
const ORANGE: Rgb = [230, 159, 0];
const YELLOW: Rgb = [240, 228, 66];
const SEA: Rgb = [0, 158, 115];
const PINK: Rgb = [238, 153, 170];
const ROSE: Rgb = [204, 102, 119];
const WINE: Rgb = [136, 34, 85];
const PURPLE: Rgb = [170, 68, 153];
const INDIGO: Rgb = [84, 66, 176];
const GREEN: Rgb = [17, 119, 51];
const TEAL: Rgb = [68, 170, 153];
const OLIVE: Rgb = [153, 153, 51];
const SAND: Rgb = [221, 204, 119];
const SLATE: Rgb = [119, 128, 143];

const ALL: [Rgb; 15] =
    [BLUE, SKY, VERMILION, ORANGE, YELLOW, SEA, PINK, ROSE, WINE, PURPLE, INDIGO, GREEN, TEAL, OLIVE, SAND];

/// How categories get their colours.
#[derive(Clone, Copy)]
pub struct Palette<'a> {
    pub theme: Colours,
    /// Given if the user prefers the colours in the trace's `.pcf`.
    pub trace_colours: Option<&'a Labels>,
}

impl Palette<'_> {
    pub fn colours(&self, categories: &[Category]) -> Vec<Rgb> {
        categories.iter().map(|category| self.colour(category)).collect()
    }

    pub fn colour(&self, category: &Category) -> Rgb {
        let from_trace = self.trace_colours.zip(category.value).and_then(|(labels, value)| labels.colour(value as i64));
        // A call site has the colour of its call.
        let call = category.name.split_once(" at ").filter(|_| category.name.starts_with("MPI"));
        let name = call.map_or(category.name.as_str(), |(call, _)| call);
        let quiet = if self.theme.dark { [52, 57, 68] } else { [225, 229, 235] };
        from_trace.unwrap_or_else(|| match category.value {
            Some(0.0) => quiet,
            _ if name == "Not created" => quiet,
            None => SLATE,
            Some(_) => of_name(name),
        })
    }
}

/// The names that meet most often are kept apart. Any other gets a colour by chance, but always the same.
pub fn of_name(name: &str) -> Rgb {
    match name {
        "MPI_Send" | "Running" | "Application" | "One-sided" | "Kernels" => BLUE,
        "MPI_Isend" | "Immediate Send" | "Other collectives" => SKY,
        "MPI_Recv" | "Waiting a message" | "MPI" | "Late sender" => VERMILION,
        "MPI_Irecv" | "Immediate Receive" | "Probes and polling" => PINK,
        "MPI_Wait" | "Wrong order" => WINE,
        "MPI_Waitall" | "Wait/WaitAll" | "OpenMP barrier" => ROSE,
        "MPI_Sendrecv" | "Send Receive" | "GPU" | "OpenMP lock" | "Copies" => SEA,
        "MPI_Ssend" | "MPI_Alltoall" | "Late receiver" => INDIGO,
        "MPI_Barrier" | "Synchronization" | "Wait at barrier" => PURPLE,
        "MPI_Allreduce" | "Group Communication" | "Wait at N × N" | "Collectives" | "NCCL and Gloo" => ORANGE,
        _ if name.starts_with("nccl") || name.starts_with("gloo:") => ORANGE,
        "MPI_Bcast" | "Scheduling and Fork/Join" | "OpenMP" | "Late broadcast" => YELLOW,
        "MPI_Reduce" | "Blocking Send" | "Early reduce" => GREEN,
        "MPI_Gather" | "MPI_Gatherv" | "Test/Probe" | "Early scan" => TEAL,
        "MPI_Scatter" | "MPI_Scatterv" | "I/O" | "Non-blocking collectives" => OLIVE,
        "MPI_Init" | "Others" | "Tracing" | "Idle threads" => SLATE,
        "MPI_Finalize" | "Wait at finalize" => SAND,
        _ => {
            let hash = name.bytes().fold(0_usize, |hash, byte| (hash * 31 + usize::from(byte)) % 65_521);
            // Lighter or darker, so that it is never the very colour of a name above.
            let shade =
                |channel: u8| if hash.is_multiple_of(2) { channel + (255 - channel) / 5 * 2 } else { channel / 3 * 2 };
            ALL[hash / 2 % ALL.len()].map(shade)
        }
    }
}

/// Viridis, from low to high: even in brightness, also for colour-blind readers. Its darkest part is left out,
/// which would vanish in the dark theme.
pub fn gradient() -> Vec<Rgb> {
    (32..288).map(|step| colorous::VIRIDIS.eval_rational(step, 288).as_array()).collect()
}

/// The colour of a curve's `place`th line.
pub fn curve_colour(place: usize) -> Rgb {
    [BLUE, VERMILION, SEA, ORANGE, PURPLE, SKY, OLIVE, ROSE][place % 8]
}

/// Like the states of the same kind.
pub fn heading(heading: Heading) -> Rgb {
    match heading {
        Heading::Useful => BLUE,
        Heading::Waiting => VERMILION,
        Heading::Transfer => ORANGE,
        Heading::Overhead => YELLOW,
        Heading::Io => OLIVE,
        Heading::Idle => SLATE,
        Heading::Tracer => TEAL,
        Heading::Unexplained => PURPLE,
    }
}

/// The colour of something that is good, or that needs attention.
pub fn verdict(is_good: bool) -> Rgb {
    if is_good { SEA } else { VERMILION }
}

/// From less, through `middle` for no change, to more.
pub fn diverging(middle: Rgb) -> Vec<Rgb> {
    let shade = |step: i32| {
        let (end, share) = (if step < 0 { BLUE } else { VERMILION }, (step.abs() as f32 / 127.0).sqrt());
        std::array::from_fn(|channel| {
            egui::lerp(f32::from(middle[channel])..=f32::from(end[channel]), share).round() as u8
        })
    };
    (-127..=127).map(shade).collect()
}
