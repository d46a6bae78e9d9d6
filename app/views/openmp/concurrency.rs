//! The histogram of how many threads work at once.

use egui::{Align2, Rect, pos2};
use trace_core::model::units;

use super::words::time;
use crate::drawing::axes::round_step;
use crate::drawing::palette;
use crate::drawing::theme::{self, Colours};
use crate::drawing::{Drawing, shortened};

pub struct Concurrency<'a> {
    /// Whose time it is.
    pub subject: String,
    /// By the number of working threads.
    pub times: &'a [u64],
    pub rect: Rect,
}

impl Concurrency<'_> {
    fn plot(&self) -> Rect {
        let (min, max) = (self.rect.min + egui::vec2(54.0, 28.0), self.rect.max - egui::vec2(6.0, 34.0));
        Rect::from_min_max(min, max.max(min))
    }

    /// The whole height that belongs to a number of threads.
    fn column(&self, threads: usize) -> Rect {
        let (plot, count) = (self.plot(), self.times.len().max(1) as f32);
        let x = |place: usize| plot.left() + plot.width() * place as f32 / count;
        plot.with_min_x(x(threads)).with_max_x(x(threads + 1))
    }

    /// Each column, with what it says.
    pub fn columns(&self) -> impl Iterator<Item = (Rect, String)> {
        let total = self.times.iter().sum::<u64>().max(1) as f64;
        self.times.iter().enumerate().map(move |(threads, &ns)| {
            let (count, share) = (units::counted(threads as u64, "thread"), units::percent(ns as f64 / total));
            (self.column(threads), format!("{count} working for {}, {share} of {}", time(ns), self.subject))
        })
    }

    pub fn draw(&self, drawing: &mut Drawing, colours: Colours) {
        let (plot, total) = (self.plot(), self.times.iter().sum::<u64>().max(1) as f64);
        let mean = self.times.iter().zip(0..).map(|(&ns, threads)| ns as f64 * f64::from(threads)).sum::<f64>() / total;
        let title = shortened(&format!("Elapsed time of {}", self.subject), self.rect.width()).unwrap_or_default();
        drawing.text(self.rect.left_top() + egui::vec2(0.0, 9.0), Align2::LEFT_CENTER, title, colours.text);

        let most = self.times.iter().copied().max().unwrap_or(0).max(1) as f64;
        let y = |ns: f64| plot.bottom() - plot.height() * (ns / most) as f32;
        let step = round_step(most * 26.0 / f64::from(plot.height().max(26.0))).max(1.0);
        for tick in (0..=(most / step) as u32).map(|place| f64::from(place) * step) {
            drawing.line([pos2(plot.left(), y(tick)), pos2(plot.right(), y(tick))], 1.0, colours.line);
            let label = if tick == 0.0 { "0".to_owned() } else { units::duration(tick) };
            drawing.text(pos2(plot.left() - 5.0, y(tick)), Align2::RIGHT_CENTER, label, colours.weak_text);
        }
        let every = round_step(f64::from(22.0 / self.column(0).width().max(0.01))).max(1.0) as usize;
        for (threads, &ns) in self.times.iter().enumerate() {
            let column = self.column(threads);
            let bar = column.shrink2(egui::vec2(column.width() * 0.12, 0.0)).with_min_y(y(ns as f64));
            drawing.fill(bar, theme::colour(palette::of_name("Running")));
            if threads % every == 0 {
                let at = pos2(column.center().x, plot.bottom() + 9.0);
                drawing.text(at, Align2::CENTER_CENTER, threads.to_string(), colours.weak_text);
            }
        }
        let label = shortened(&format!("Threads working at once, mean {mean:.1}"), self.rect.width());
        let at = pos2(self.rect.right() - 6.0, self.rect.bottom() - 9.0);
        drawing.text(at, Align2::RIGHT_CENTER, label.unwrap_or_default(), colours.text);
    }
}
