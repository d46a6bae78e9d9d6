//! The scatter plot: instructions against IPC or, without counters, duration against the thread.

use egui::{Align2, Pos2, Rect, pos2, vec2};
use trace_core::model::{Level, Outline, units};
use trace_core::query::{Basis, Clusters, Dot};
use trace_core::signal::{NO_CLUSTER, cluster_name};

use crate::drawing::axes::round_step;
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, TEXT_SIZE, palette};

/// The axes hold all clusters, and all other bursts but the smallest, up to this share of the time.
const LEFT_OUT: f64 = 0.02;
const DOT: f32 = 4.0;
const GUTTER: f32 = 54.0;

pub struct Scatter<'a> {
    found: &'a Clusters,
    plot: Rect,
    /// The least and the most across, and the same for the logarithm of the height.
    x: [f64; 2],
    y: [f64; 2],
}

impl<'a> Scatter<'a> {
    /// There is none without dots, or without room.
    pub fn new(found: &'a Clusters, rect: Rect) -> Option<Self> {
        let mut left_out = LEFT_OUT * found.dots.iter().map(|dot| dot.time_ns as f64).sum::<f64>();
        let mut shown: Vec<&Dot> = found.dots.iter().collect();
        shown.sort_by(|one, other| one.at[1].total_cmp(&other.at[1]));
        shown.retain(|dot| {
            left_out -= dot.time_ns as f64;
            dot.cluster != NO_CLUSTER || left_out < 0.0
        });
        let extent = |value: fn(&Dot) -> f64, least_room: f64| {
            let (least, most) = (
                shown.iter().map(|it| value(it)).reduce(f64::min)?,
                shown.iter().map(|it| value(it)).reduce(f64::max)?,
            );
            let room = ((most - least) * 0.06).max(least_room);
            Some([least - room, most + room])
        };
        let x = extent(|dot| dot.at[0], if found.basis == Basis::Counters { 0.05 } else { 0.5 })?;
        let plot = Rect::from_min_max(rect.min + vec2(GUTTER, 20.0), rect.max - vec2(10.0, 32.0));
        plot.is_positive().then_some(Self { found, plot, x, y: extent(|dot| dot.at[1].log10(), 0.1)? })
    }

    pub fn position(&self, [x, y]: [f64; 2]) -> Pos2 {
        let share = |value: f64, [least, most]: [f64; 2]| ((value - least) / (most - least)) as f32;
        self.plot.lerp_inside(vec2(share(x, self.x), 1.0 - share(y.log10(), self.y)))
    }

    /// Undoes [`Self::position`].
    pub fn values(&self, at: Pos2) -> [f64; 2] {
        let share = (at - self.plot.min) / self.plot.size();
        let value = |share: f32, [least, most]: [f64; 2]| least + f64::from(share) * (most - least);
        [value(share.x, self.x), 10_f64.powf(value(1.0 - share.y, self.y))]
    }

    fn height_in_words(&self, value: f64) -> String {
        if self.found.basis == Basis::Counters { units::large_count(value) } else { units::duration(value) }
    }

    pub fn in_words(&self, dot: &Dot, outline: &Outline) -> String {
        let (name, height) = (cluster_name(dot.cluster), self.height_in_words(dot.at[1]));
        match self.found.basis {
            Basis::Counters => format!("{name}: {height} instructions at an IPC of {:.2}", dot.at[0]),
            Basis::Duration => {
                format!("{name}: {height} on {}", outline.row_in_sentence(Level::Thread, dot.at[0] as u32))
            }
        }
    }

    pub fn draw(&self, drawing: &mut Drawing, colours: Colours) {
        self.draw_axes(drawing, colours);
        let place = |dot: &Dot| Some(self.position(dot.at)).filter(|at| self.plot.contains(*at));
        // The heaviest dots of the clusters end up on top.
        let (rest, clustered): (Vec<&Dot>, _) = self.found.dots.iter().rev().partition(|dot| dot.cluster == NO_CLUSTER);
        for (dot, at) in rest.into_iter().chain(clustered).filter_map(|dot| Some((dot, place(dot)?))) {
            let size = if dot.cluster == NO_CLUSTER { DOT / 2.0 } else { DOT };
            drawing.fill(Rect::from_center_size(at, vec2(size, size)), theme::colour(palette::cluster(dot.cluster)));
        }
        // Each is numbered at its heaviest dot that leaves room for that.
        let mut taken: Vec<Pos2> = Vec::new();
        for cluster in &self.found.clusters {
            let mut own = self.found.dots.iter().filter(|dot| dot.cluster == cluster.number).filter_map(place);
            let Some(at) = own.find(|at| taken.iter().all(|other| other.distance(*at) > TEXT_SIZE)) else { continue };
            drawing.text(at + vec2(DOT, -1.0), Align2::LEFT_BOTTOM, cluster.number.to_string(), colours.text);
            taken.push(at);
        }
    }

    fn draw_axes(&self, drawing: &mut Drawing, colours: Colours) {
        let (plot, grid, has_counters) =
            (self.plot, colours.line.gamma_multiply(0.6), self.found.basis == Basis::Counters);
        let step = round_step((self.x[1] - self.x[0]) * 50.0 / f64::from(plot.width())).max(if has_counters {
            0.01
        } else {
            1.0
        });
        for value in ((self.x[0].max(0.0) / step).ceil() as i64..=(self.x[1] / step) as i64).map(|it| it as f64 * step)
        {
            let x = self.position([value, 1.0]).x;
            drawing.line([pos2(x, plot.top()), pos2(x, plot.bottom())], 1.0, grid);
            drawing.text(pos2(x, plot.bottom() + 2.0), Align2::CENTER_TOP, units::number(value), colours.weak_text);
        }
        let factors: &[f64] = match f64::from(plot.height()) / (self.y[1] - self.y[0]) {
            400.0.. => &[1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0],
            60.0.. => &[1.0, 2.0, 5.0],
            _ => &[1.0],
        };
        let mut free_above = f32::MAX;
        for value in (self.y[0].floor() as i32..=self.y[1] as i32)
            .flat_map(|power| factors.iter().map(move |it| it * 10_f64.powi(power)))
        {
            let y = self.position([0.0, value]).y;
            if plot.y_range().contains(y) && y < free_above {
                drawing.line([pos2(plot.left(), y), pos2(plot.right(), y)], 1.0, grid);
                drawing.text(
                    pos2(plot.left() - 4.0, y),
                    Align2::RIGHT_CENTER,
                    self.height_in_words(value),
                    colours.weak_text,
                );
                free_above = y - TEXT_SIZE - 2.0;
            }
        }
        let (across, height) =
            if has_counters { ("IPC", "Instructions, log scale") } else { ("Thread", "Duration, log scale") };
        drawing.text(plot.center_bottom() + vec2(0.0, 16.0), Align2::CENTER_TOP, across, colours.text);
        drawing.text(plot.left_top() - vec2(GUTTER - 6.0, 4.0), Align2::LEFT_BOTTOM, height, colours.text);
    }
}
