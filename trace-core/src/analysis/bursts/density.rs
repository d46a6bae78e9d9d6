//! Finds where points crowd together, with no number of clusters and no radius to choose.
//!
//! The points' weights are summed on a grid over their logarithms, and blurred. Each hill of that is a region, and two
//! hills are one unless a deep valley lies between them.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::platform::peers::Peers;

/// A cell's sides, as natural logarithms. IPC differs less from one phase to another than the size of a burst does.
const CELL: [f64; 2] = [0.03, 0.04];
/// The blur's standard deviation and its reach, in cells.
const BLUR: f64 = 2.0;
const REACH: i32 = 6;
/// A valley divides two hills if it is under this share of the lower one.
const VALLEY: f64 = 0.5;
/// A region needs this share of the weight.
const LEAST_SHARE: f64 = 0.01;
/// More could not be told apart by their colours.
const MOST_REGIONS: usize = 12;

type Cell = [i32; 2];
type Grid = FxHashMap<Cell, f64>;

/// The number of each cell's region, from 1 for the heaviest.
pub struct Regions(FxHashMap<Cell, u8>);

fn cell_of(point: [f64; 2]) -> Cell {
    [0, 1].map(|axis| (point[axis].ln() / CELL[axis]).clamp(-1e6, 1e6).floor() as i32)
}

impl Regions {
    /// Points are above 0. A weight without a point counts only towards the whole.
    pub fn of(peers: &Peers, points: impl Iterator<Item = (Option<[f64; 2]>, f64)>) -> Self {
        let (mut grid, mut whole) = (Grid::default(), 0.0);
        for (point, weight) in points {
            whole += weight;
            point.into_iter().for_each(|point| *grid.entry(cell_of(point)).or_default() += weight);
        }
        let grid = Grid::from_iter(peers.merge(BTreeMap::from_iter(grid), |one, other| one + other));
        let whole = peers.sum(whole);
        let hills = hills(&blurred(&blurred(&grid, 0), 1));
        let mut weights: BTreeMap<usize, f64> = BTreeMap::new();
        grid.iter().for_each(|(cell, weight)| *weights.entry(hills[cell]).or_default() += weight);
        let mut ranked: Vec<(usize, f64)> = weights.into_iter().filter(|it| it.1 >= LEAST_SHARE * whole).collect();
        ranked.sort_by(|one, other| other.1.total_cmp(&one.1));
        let number = |cell: &Cell| ranked.iter().take(MOST_REGIONS).position(|it| it.0 == hills[cell]);
        Self(grid.keys().filter_map(|cell| Some((*cell, number(cell)? as u8 + 1))).collect())
    }

    /// For one of the points that it was made of.
    pub fn number_at(&self, point: [f64; 2]) -> Option<u8> {
        self.0.get(&cell_of(point)).copied()
    }
}

fn blurred(grid: &Grid, axis: usize) -> Grid {
    let kernel: Vec<(i32, f64)> =
        (-REACH..=REACH).map(|it| (it, (-0.5 * (f64::from(it) / BLUR).powi(2)).exp())).collect();
    let mut blurred = Grid::default();
    for (cell, weight) in grid {
        for (offset, share) in &kernel {
            let mut near = *cell;
            near[axis] += offset;
            *blurred.entry(near).or_default() += weight * share;
        }
    }
    blurred
}

/// Each cell's hill. Going down from the highest cell, each joins the hill of its highest neighbour.
fn hills(heights: &Grid) -> FxHashMap<Cell, usize> {
    let mut cells: Vec<(Cell, f64)> = heights.iter().map(|(&cell, &height)| (cell, height)).collect();
    cells.sort_unstable_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
    // A hill is known by the place of its peak in `cells`. Each cell leads to a higher one of its hill.
    let (mut places, mut higher): (FxHashMap<Cell, usize>, Vec<usize>) = Default::default();
    for (place, &([x, y], height)) in cells.iter().enumerate() {
        let around = (-1..=1).flat_map(|right| (-1..=1).map(move |up| [x + right, y + up]));
        let mut neighbours: Vec<usize> = around.filter_map(|cell| places.get(&cell).copied()).collect();
        neighbours.sort_unstable();
        higher.push(neighbours.first().copied().unwrap_or(place));
        for neighbour in neighbours {
            let peaks = [place, neighbour].map(|it| peak(&mut higher, it));
            let (high, low) = (peaks[0].min(peaks[1]), peaks[0].max(peaks[1]));
            higher[low] = if height >= VALLEY * cells[low].1 { high } else { low };
        }
        places.insert([x, y], place);
    }
    places.into_iter().map(|(cell, place)| (cell, peak(&mut higher, place))).collect()
}

fn peak(higher: &mut [usize], mut place: usize) -> usize {
    while higher[place] != place {
        higher[place] = higher[higher[place]];
        place = higher[place];
    }
    place
}

#[test]
fn a_long_smear_is_one_region_and_groups_apart_are_several() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut around = |ipc: f64, least: f64, spread: f64, count| -> Vec<[f64; 2]> {
        (0..count).map(|_| [ipc * (1.0 + 0.1 * random.f64()), least * (1.0 + spread * random.f64())]).collect()
    };
    let groups = [
        around(2.0, 1e6, 2.0, 3_000),
        around(1.3, 2e6, 0.1, 900),
        around(2.0, 6e6, 0.1, 100),
        around(0.2, 1e3, 0.1, 9),
    ];
    let regions = Regions::of(&Peers::default(), groups.iter().flatten().map(|&point| (Some(point), 1.0)));
    for (group, number) in groups.iter().zip([Some(1), Some(2), Some(3), None]) {
        assert!(group.iter().all(|&point| regions.number_at(point) == number), "{number:?}");
    }
}
