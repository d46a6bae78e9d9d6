//! The colours of the data. They come from the schemes of Okabe and Ito and of Paul Tol, which colour-blind
//! people can tell apart, and they follow names, so a function mostly has one colour in every trace.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use egui::Color32;
use egui::ecolor::HsvaGamma;
use trace_core::model::Labels;
use trace_core::query::{Category, Heading, Rgb};
use trace_core::signal::cluster_name;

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

/// So many of a signal's largest categories each get a hue of their own, where that can be done.
const LEADING: u16 = 10;
/// Hues that are this far apart, as a share of the circle, are told apart at a glance.
const HUE_STEP: f32 = 0.07;

impl Palette<'_> {
    /// A name has its own colour, unless another of `categories` that is larger has one too much like it.
    pub fn colours(&self, categories: &[Category]) -> Vec<Rgb> {
        let mut colours: Vec<Option<Rgb>> = categories.iter().map(|category| self.fixed(category)).collect();
        let mut by_rank: Vec<usize> = (0..categories.len()).collect();
        by_rank.sort_by_key(|&place| categories[place].rank);
        let mut order: Vec<usize> = (0..by_rank.len()).filter(|&it| colours[by_rank[it]].is_none()).collect();
        // The leading ones choose in the order of their names, which two runs of a program have in common.
        order.sort_by_key(|&it| (it.max(LEADING.into()), it >= LEADING.into(), &categories[by_rank[it]].name));
        let mut taken: HashSet<Rgb> = colours.iter().flatten().copied().collect();
        for position in order {
            let near = position.saturating_sub(1)..position + 2;
            let hues = |places: Range<usize>| Vec::from_iter(places.filter_map(|it| hue(colours[*by_rank.get(it)?]?)));
            let rivals = [hues(near.clone()), hues(if position < LEADING.into() { 0..LEADING.into() } else { near })];
            let merit = |colour: &Rgb| {
                let distance =
                    |other: &f32| hue(*colour).map_or(1.0, |own| (own - other).abs().min(1.0 - (own - other).abs()));
                let [near, leading] =
                    rivals.each_ref().map(|hues| (100.0 * hues.iter().map(distance).fold(HUE_STEP, f32::min)) as u32);
                Reverse((near, !taken.contains(colour), leading))
            };
            let colour = candidates(&categories[by_rank[position]].name).min_by_key(merit).unwrap_or(SLATE);
            taken.insert(colour);
            colours[by_rank[position]] = Some(colour);
        }
        colours.into_iter().flatten().collect()
    }

    /// Those of `categories`, each as it is among `all`, if it is there.
    pub fn colours_among(&self, categories: &[Category], all: &[Category]) -> Vec<Rgb> {
        let known: HashMap<&str, Rgb> = all.iter().map(|it| it.name.as_str()).zip(self.colours(all)).collect();
        let colour =
            |it: &Category| self.fixed(it).or(known.get(&*it.name).copied()).unwrap_or_else(|| of_name(&it.name));
        categories.iter().map(colour).collect()
    }

    /// The colour of a category that has the same one wherever it is.
    fn fixed(&self, category: &Category) -> Option<Rgb> {
        let from_trace = self.trace_colours.zip(category.value).and_then(|(labels, value)| labels.colour(value as i64));
        // A call site has the colour of its call.
        let call = category.name.split_once(" at ").filter(|_| category.name.starts_with("MPI"));
        let quiet = if self.theme.dark { [52, 57, 68] } else { [225, 229, 235] };
        from_trace.or(match (category.value, call) {
            (Some(0.0), _) => Some(quiet),
            _ if category.name == "Not created" => Some(quiet),
            (None, _) => Some(SLATE),
            (Some(value), _) if category.name == cluster_name(value as u8) => Some(cluster(value as u8)),
            (_, Some((call, _))) => Some(of_name(call)),
            (_, None) => of_common_name(&category.name),
        })
    }
}

/// From 0 to 1. A grey has none.
fn hue([red, green, blue]: Rgb) -> Option<f32> {
    let colour = HsvaGamma::from(Color32::from_rgb(red, green, blue));
    (colour.s > 0.4).then_some(colour.h)
}

/// Lighter or darker than those of the common names, from one that the name chooses by chance.
fn candidates(name: &str) -> impl Iterator<Item = Rgb> {
    const SHADES: [fn(u8) -> u8; 4] =
        [|it| it + (255 - it) / 5 * 2, |it| it / 3 * 2, |it| it + (255 - it) / 6, |it| it / 6 * 5];
    let hash = name.bytes().fold(0_usize, |hash, byte| (hash * 31 + usize::from(byte)) % 65_521);
    let colour = move |step: usize| ALL[(hash / 2 + step) % ALL.len()].map(SHADES[(hash % 2) ^ (step / ALL.len())]);
    (0..ALL.len() * SHADES.len()).map(colour)
}

pub fn of_name(name: &str) -> Rgb {
    of_common_name(name).or_else(|| candidates(name).next()).unwrap_or(SLATE)
}

pub fn cluster(number: u8) -> Rgb {
    let all = [BLUE, ORANGE, SEA, PURPLE, YELLOW, VERMILION, SKY, GREEN, PINK, INDIGO, OLIVE, WINE];
    all.get(usize::from(number).wrapping_sub(1)).copied().unwrap_or(SLATE)
}

/// The names that meet most often are kept apart.
fn of_common_name(name: &str) -> Option<Rgb> {
    Some(match name {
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
        _ => return None,
    })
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

#[test]
fn a_few_names_get_hues_apart_and_many_get_colours_of_their_own() {
    let colours = |count: u16| {
        let category = |rank: u16| Category { value: Some(f64::from(rank + 1)), name: format!("S{rank}"), rank };
        Palette { theme: Colours::DARK, trace_colours: None }.colours(&Vec::from_iter((0..count).map(category)))
    };
    let is_apart = |one: Rgb, other: Rgb| {
        hue(one).zip(hue(other)).is_none_or(|(one, other)| (0.06..0.94).contains(&(one - other).abs()))
    };
    let few = colours(5);
    assert!((0..5).all(|one| (0..one).all(|other| is_apart(few[one], few[other]))), "{few:?}");
    let many = colours(40);
    assert!(many.array_windows().all(|&[one, next]| is_apart(one, next)), "{many:?}");
    assert_eq!(HashSet::<Rgb>::from_iter(many).len(), 40);
}
