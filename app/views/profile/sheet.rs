//! A profile arranged for display: columns by their time, with totals and statistics over the ranks.

use trace_core::model::units;
use trace_core::query::{Category, Profile, ProfileRow};

use super::options::Statistic;

/// The rows below the ranks, each with what it is.
pub const SUMMARIES: [(&str, &str); 4] = [
    ("Average", "Over the ranks that make this call"),
    ("Maximum", "The greatest of the ranks"),
    ("Minimum", "The least of the ranks that make this call"),
    ("Avg / Max", "1 if the ranks are equal. For the time outside MPI, this is the load balance"),
];

/// Time and calls, out of the time that the row covers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Amount {
    pub time_ns: f64,
    pub count: f64,
    pub row_time_ns: f64,
}

impl Statistic {
    pub const ALL: [Self; 4] = [Self::Percentage, Self::Time, Self::Count, Self::Mean];

    pub fn of(self, amount: Amount) -> f64 {
        match self {
            Self::Percentage => amount.time_ns / amount.row_time_ns.max(1.0),
            Self::Time => amount.time_ns,
            Self::Count => amount.count,
            Self::Mean => amount.time_ns / amount.count.max(1.0),
        }
    }

    pub fn format(self, value: f64) -> String {
        match self {
            Self::Percentage => units::percent(value),
            Self::Time | Self::Mean => units::duration(value),
            Self::Count => units::number(value),
        }
    }
}

/// One statistic over the ranks that have the cell, as in Paraver's totals.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spread {
    pub sum: f64,
    pub ranks: f64,
    pub least: f64,
    pub most: f64,
}

pub struct Column {
    /// `None` for the column that sums all the MPI calls.
    pub category: Option<Category>,
    /// Its place among the profile's columns.
    place: Option<u32>,
    pub total: Amount,
    /// For each of [`Statistic::ALL`].
    pub spreads: [Spread; 4],
}

pub struct Sheet {
    pub columns: Vec<Column>,
    rows: Vec<ProfileRow>,
    /// The places of the rows, by their time in MPI.
    by_mpi_time: Vec<usize>,
    outside: Option<u32>,
}

impl From<Profile> for Sheet {
    fn from(profile: Profile) -> Self {
        let outside = profile.columns.iter().position(|category| category.value == Some(0.0)).map(|place| place as u32);
        let column =
            |category, place| Column { category, place, total: Amount::default(), spreads: Default::default() };
        let mut columns: Vec<Column> =
            profile.columns.into_iter().zip(0..).map(|(it, place)| column(Some(it), Some(place))).collect();
        let mut all_mpi = column(None, None);
        let mut all_time_ns = 0.0;
        for row in &profile.rows {
            let in_mpi = sum(row, |place| Some(place) != outside);
            all_time_ns += in_mpi.row_time_ns;
            all_mpi.add(in_mpi);
            for cell in &row.cells {
                columns[cell.column as usize].add(Amount {
                    time_ns: cell.time as f64,
                    count: cell.count as f64,
                    ..in_mpi
                });
            }
        }
        columns.sort_by(|one, other| {
            (other.place == outside)
                .cmp(&(one.place == outside))
                .then(other.total.time_ns.total_cmp(&one.total.time_ns))
        });
        columns.insert(usize::from(outside.is_some()), all_mpi);
        columns.iter_mut().for_each(|column| column.total.row_time_ns = all_time_ns);
        let mut by_mpi_time: Vec<usize> = (0..profile.rows.len()).collect();
        by_mpi_time.sort_by_cached_key(|&row| -sum(&profile.rows[row], |place| Some(place) != outside).time_ns as i64);
        Self { columns, rows: profile.rows, by_mpi_time, outside }
    }
}

impl Sheet {
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub fn row(&self, place: usize, sorted: bool) -> &ProfileRow {
        &self.rows[if sorted { self.by_mpi_time[place] } else { place }]
    }

    pub fn amount(&self, row: &ProfileRow, column: &Column) -> Amount {
        sum(row, |place| column.place.map_or(Some(place) != self.outside, |own| own == place))
    }
}

impl Column {
    pub fn name(&self) -> &str {
        self.category.as_ref().map_or("All MPI", |category| &category.name)
    }

    /// The text of one of [`SUMMARIES`].
    pub fn summary(&self, statistic: Statistic, place: usize) -> String {
        let Spread { sum, ranks, least, most } = self.spreads[statistic as usize];
        match [sum / ranks.max(1.0), most, least].get(place) {
            Some(&value) => statistic.format(value),
            None if most > 0.0 => format!("{:.2}", sum / ranks / most),
            None => String::new(),
        }
    }

    fn add(&mut self, amount: Amount) {
        self.total.time_ns += amount.time_ns;
        self.total.count += amount.count;
        for (spread, statistic) in self.spreads.iter_mut().zip(Statistic::ALL).filter(|_| amount.count > 0.0) {
            let value = statistic.of(amount);
            let least = if spread.ranks == 0.0 { value } else { spread.least.min(value) };
            *spread =
                Spread { sum: spread.sum + value, ranks: spread.ranks + 1.0, least, most: spread.most.max(value) };
        }
    }
}

fn sum(row: &ProfileRow, includes: impl Fn(u32) -> bool) -> Amount {
    let mut amount = Amount::default();
    for cell in &row.cells {
        amount.row_time_ns += cell.time as f64;
        if includes(cell.column) {
            amount.time_ns += cell.time as f64;
            amount.count += cell.count as f64;
        }
    }
    amount
}
