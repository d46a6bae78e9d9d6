//! What a histogram's cell can say.

use serde::{Deserialize, Serialize};

use super::HistogramSpec;
use crate::model::{Time, TimeRange};

macro_rules! statistics {
    ($($variant:ident = $name:literal: $about:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Statistic {
            $(#[doc = $about] $variant,)*
        }

        impl Statistic {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// As Paraver spells it.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            pub fn about(self) -> &'static str {
                [$($about),*][self as usize]
            }
        }
    };
}

statistics! {
    Time = "Time": "The time in the cell",
    PercentOfTime = "% Time": "Its share of the time in all the row's cells",
    PercentOfNonzeroTime = "% Time Not Zero": "Its share of the row's time, leaving out where the columns' view is 0",
    PercentOfRange = "% Window Time": "Its share of the time range",
    Bursts = "# Bursts": "How many bursts fall in the cell",
    PercentOfBursts = "% # Bursts": "Its share of the row's bursts",
    Integral = "Integral": "The data's size times its time, summed",
    Average = "Average value": "The mean of the data, weighted by time",
    Maximum = "Maximum": "The greatest value of the data",
    Minimum = "Minimum": "The least value of the data",
    AverageBurstTime = "Average Burst Time": "How long a burst lasts on average",
    BurstTimeDeviation = "Stdev Burst Time": "The standard deviation of how long the bursts last",
    AveragePerBurst = "Average per Burst": "The mean of the data over the bursts",
    AveragePerNonzeroBurst = "Average per Burst != 0": "The mean of the data over the bursts in which it is not 0",
    NonzeroAverage = "Average value != 0": "The mean of the data over the time in which it is not 0",
    NonzeroBursts = "# Bursts != 0": "How many bursts have data other than 0",
    Sum = "Sum bursts": "The data, summed over the bursts",
    Sends = "#Sends": "The messages sent to each partner",
    BytesSent = "Bytes sent": "The bytes sent to each partner",
    AverageBytesSent = "Average bytes sent": "The mean size of the messages sent",
    MinimumBytesSent = "Minimum bytes sent": "The smallest message sent",
    MaximumBytesSent = "Maximum bytes sent": "The largest message sent",
    Receives = "#Receives": "The messages received from each partner",
    BytesReceived = "Bytes received": "The bytes received from each partner",
    AverageBytesReceived = "Average bytes received": "The mean size of the messages received",
    MinimumBytesReceived = "Minimum bytes received": "The smallest message received",
    MaximumBytesReceived = "Maximum bytes received": "The largest message received",
}

impl Statistic {
    pub fn is_of_messages(self) -> bool {
        self as usize >= Self::Sends as usize
    }

    pub(super) fn is_of_sends(self) -> bool {
        (Self::Sends as usize..Self::Receives as usize).contains(&(self as usize))
    }
}

fn ratio(amount: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { amount / whole }
}

/// A count with the sum, the least and the most of what was counted.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    count: f64,
    sum: f64,
    least: f64,
    most: f64,
}

impl Tally {
    pub fn add(&mut self, bytes: i64) {
        self.add_value(bytes as f64);
    }

    #[inline]
    fn add_value(&mut self, value: f64) {
        self.absorb(&Self { count: 1.0, sum: value, least: value, most: value });
    }

    #[inline]
    pub fn absorb(&mut self, other: &Self) {
        if self.count == 0.0 {
            *self = *other;
        } else if other.count > 0.0 {
            *self = Self {
                count: self.count + other.count,
                sum: self.sum + other.sum,
                least: self.least.min(other.least),
                most: self.most.max(other.most),
            };
        }
    }

    pub fn statistic(&self, statistic: Statistic) -> f64 {
        use Statistic::*;
        match statistic {
            Sends | Receives | Bursts => self.count,
            AverageBytesSent | AverageBytesReceived | AveragePerBurst => ratio(self.sum, self.count),
            MinimumBytesSent | MinimumBytesReceived | Minimum => self.least,
            MaximumBytesSent | MaximumBytesReceived | Maximum => self.most,
            _ => self.sum,
        }
    }
}

/// All that any statistic needs of a cell's bursts. Times are nanoseconds.
#[derive(Default)]
pub(super) struct BurstSums {
    data: Tally,
    time: f64,
    squared_times: f64,
    time_of_nonzero_control: f64,
    time_of_nonzero_data: f64,
    bursts_of_nonzero_data: f64,
    data_times_time: f64,
    size_times_time: f64,
}

/// What the shares are of.
#[derive(Default)]
pub(super) struct RowSums {
    time: f64,
    time_of_nonzero_control: f64,
    bursts: f64,
}

impl RowSums {
    pub fn add(&mut self, cell: &BurstSums) {
        self.time += cell.time;
        self.time_of_nonzero_control += cell.time_of_nonzero_control;
        self.bursts += cell.data.count;
    }
}

impl BurstSums {
    #[inline]
    pub fn add(&mut self, control: f64, data: f64, duration: Time) {
        let time = duration as f64;
        self.data.add_value(data);
        self.time += time;
        self.squared_times += time * time;
        self.time_of_nonzero_control += time * f64::from(control != 0.0);
        self.time_of_nonzero_data += time * f64::from(data != 0.0);
        self.bursts_of_nonzero_data += f64::from(data != 0.0);
        self.data_times_time += data * time;
        self.size_times_time += data.abs() * time;
    }

    pub fn statistic(&self, spec: &HistogramSpec, row: &RowSums, range: TimeRange) -> f64 {
        use Statistic::*;
        let (unit, bursts) = (spec.unit.nanoseconds(), self.data.count);
        match spec.statistic {
            Time => self.time / unit,
            PercentOfTime => ratio(self.time * 100.0, row.time),
            PercentOfNonzeroTime => ratio(self.time_of_nonzero_control * 100.0, row.time_of_nonzero_control),
            PercentOfRange => ratio(self.time * 100.0, range.duration() as f64),
            PercentOfBursts => ratio(bursts * 100.0, row.bursts),
            Integral => self.size_times_time / spec.integral_unit.nanoseconds(),
            Average => ratio(self.data_times_time, self.time),
            AverageBurstTime => self.time / unit / bursts,
            BurstTimeDeviation => (self.squared_times / bursts - (self.time / bursts).powi(2)).abs().sqrt() / unit,
            AveragePerNonzeroBurst => ratio(self.data.sum, self.bursts_of_nonzero_data),
            NonzeroAverage => ratio(self.data_times_time, self.time_of_nonzero_data),
            NonzeroBursts => self.bursts_of_nonzero_data,
            other => self.data.statistic(other),
        }
    }
}
