//! `weft bench`

#[cfg(feature = "window")]
mod window;
mod zoom;

use anyhow::Result;

use super::report::Format;
use super::source::Source;

/// Of the picture, or of the whole window.
const SIZE: [u32; 2] = [1_920, 1_000];

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// Another timeline than that of the MPI calls, as for `render`
    #[arg(long, value_name = "NAME|CFG")]
    view: Option<String>,
    /// Time the frames of the whole window instead, with no display
    #[arg(long, conflicts_with_all = ["view", "from", "to"])]
    window: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    match arguments.window {
        #[cfg(feature = "window")]
        true => window::run(arguments),
        #[cfg(not(feature = "window"))]
        true => anyhow::bail!("the window cannot be timed: {}", super::window::HOW_TO_GET_IT),
        false => zoom::run(arguments),
    }
}

/// The median, the 95th percentile and the largest of at least one time.
fn percentiles(mut times: Vec<f64>) -> [f64; 3] {
    times.sort_by(f64::total_cmp);
    [50, 95, 100].map(|percent| times[(times.len() * percent).div_ceil(100) - 1])
}

fn line(name: &str, milliseconds: f64) -> [String; 2] {
    [name.to_owned(), format!("{milliseconds:.1} ms")]
}

#[test]
fn a_percentile_is_the_least_time_that_so_many_do_not_exceed() {
    assert_eq!(percentiles((1..=40).rev().map(f64::from).collect()), [20.0, 38.0, 40.0]);
    assert_eq!(percentiles(vec![7.0]), [7.0; 3]);
}
