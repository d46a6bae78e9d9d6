//! Chooses and fits `c0 + c1 · p^i · log2(p)^j`, as Extra-P does.

use serde::{Deserialize, Serialize};

#[rustfmt::skip]
const EXPONENTS: [f64; 19] = [
    0.0, 0.25, 1.0 / 3.0, 0.5, 2.0 / 3.0, 0.75, 1.0, 1.25, 4.0 / 3.0, 1.5, 5.0 / 3.0, 1.75, 2.0, 2.25, 7.0 / 3.0, 2.5,
    8.0 / 3.0, 2.75, 3.0,
];

/// A term that is under this share of every measured value only follows noise.
const LEAST_CONTRIBUTION: f64 = 0.01;

const NEGLIGIBLE: f64 = 0.000_5;

/// With one of them left out, two must remain to fit two coefficients.
pub(super) const LEAST_POINTS_FOR_A_TERM: usize = 3;

/// `constant + coefficient · p^exponent · log2(p)^log_exponent`. A constant has 0 for the other three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub constant_ns: f64,
    pub coefficient_ns: f64,
    pub exponent: f64,
    pub log_exponent: u8,
}

impl Model {
    /// Never negative, though a falling formula is in the end.
    pub fn at(&self, parameter: f64) -> f64 {
        self.formula_at(parameter).max(0.0)
    }

    pub(super) fn formula_at(&self, parameter: f64) -> f64 {
        self.constant_ns + self.coefficient_ns * self.term_at(parameter)
    }

    fn term_at(&self, parameter: f64) -> f64 {
        parameter.powf(self.exponent) * parameter.log2().powi(self.log_exponent.into())
    }
}

/// How well a model agrees with the measurements.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// The symmetric mean error in predicting each point from the others, from 0 to 2.
    pub error: f64,
    /// The share of the variance that the model explains. A constant explains none, and has none.
    pub r_squared: Option<f64>,
    pub quality: Quality,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    /// An error under 5%.
    Good,
    /// Under 20%.
    Fair,
    Poor,
}

impl Quality {
    fn of(error: f64) -> Self {
        match error {
            ..0.05 => Self::Good,
            ..0.2 => Self::Fair,
            _ => Self::Poor,
        }
    }

    pub fn name(self) -> &'static str {
        ["good", "fair", "poor"][self as usize]
    }
}

/// Fits many series that share their values of the parameter, so each term is evaluated only once.
pub(super) struct Fitter {
    /// From the slowest growth to the fastest, each with its value at every point.
    terms: Vec<(Model, Vec<f64>)>,
}

impl Fitter {
    /// `parameters` are positive and distinct.
    pub fn new(parameters: &[f64]) -> Self {
        // Below 1 the logarithm is negative, and its square falls.
        let most_logs = if parameters.iter().all(|&parameter| parameter >= 1.0) { 2 } else { 0 };
        let shapes = EXPONENTS.into_iter().flat_map(|exponent| {
            (0..=most_logs).map(move |log_exponent| Model { exponent, log_exponent, ..Model::default() })
        });
        let growing = shapes.skip(1).filter(|_| parameters.len() >= LEAST_POINTS_FOR_A_TERM);
        Self { terms: growing.map(|shape| (shape, parameters.iter().map(|&p| shape.term_at(p)).collect())).collect() }
    }

    pub fn fit(&self, values: &[f64]) -> (Model, Fit) {
        let (count, sum) = (values.len() as f64, values.iter().sum::<f64>());
        let constant = Model { constant_ns: sum / count, ..Model::default() };
        // As in Extra-P, a term has to beat the constant's error on the very points that it is the mean of.
        let (mut least_error, mut best) = (mean_error(values, |_| constant.constant_ns), None);
        for (shape, term) in &self.terms {
            let error = mean_error(values, |left_out| {
                let (offset, slope) = least_squares(term, values, Some(left_out));
                without_residue(offset, values, left_out) + slope * term[left_out]
            });
            if error < least_error {
                (least_error, best) = (error, Some((shape, term)));
            }
        }
        // Only the best is judged by its size. A wrong shape can reach any size, at the constant's expense.
        let best = best.and_then(|(shape, term)| {
            let (constant_ns, coefficient_ns) = least_squares(term, values, None);
            let counts = |(term, value): (&f64, &f64)| (coefficient_ns * term).abs() > LEAST_CONTRIBUTION * value;
            term.iter().zip(values).any(counts).then_some((Model { constant_ns, coefficient_ns, ..*shape }, term))
        });
        let Some((model, term)) = best else {
            let error = mean_error(values, |left_out| (sum - values[left_out]) / (count - 1.0).max(1.0));
            return (constant, Fit { error, r_squared: None, quality: Quality::of(error) });
        };
        let squares = |it: Model| -> f64 {
            term.iter()
                .zip(values)
                .map(|(term, value)| (it.constant_ns + it.coefficient_ns * term - value).powi(2))
                .sum()
        };
        let r_squared = Some(1.0 - squares(model) / squares(constant));
        (model, Fit { error: least_error, r_squared, quality: Quality::of(least_error) })
    }
}

/// Any prediction but 0 is 200% off for a value of 0, as of a message on one rank. So a negligible constant is
/// dropped in cross-validation, by Extra-P's rule for values in seconds.
fn without_residue(constant_ns: f64, values: &[f64], left_out: usize) -> f64 {
    let others = values.iter().enumerate().filter(|(place, _)| *place != left_out);
    let least = others.fold(f64::INFINITY, |least, (_, &value)| least.min(value));
    let scale_ns = if least == 0.0 { 1e9 } else { least };
    if constant_ns.abs() < NEGLIGIBLE * scale_ns { 0.0 } else { constant_ns }
}

fn mean_error(values: &[f64], predict: impl Fn(usize) -> f64) -> f64 {
    let error = |(place, &value): (usize, &f64)| {
        let predicted = predict(place);
        if predicted == value { 0.0 } else { 2.0 * (predicted - value).abs() / (predicted.abs() + value.abs()) }
    };
    values.iter().enumerate().map(error).sum::<f64>() / values.len() as f64
}

/// The offset and the slope of the best line. Sums are taken about the means, since a cube of 10^6 ranks would
/// swamp the rest.
fn least_squares(xs: &[f64], ys: &[f64], left_out: Option<usize>) -> (f64, f64) {
    let points = || xs.iter().zip(ys).enumerate().filter(|(place, _)| Some(*place) != left_out).map(|(_, it)| it);
    let count = points().count() as f64;
    let (x_sum, y_sum) = points().fold((0.0, 0.0), |(x_sum, y_sum), (x, y)| (x_sum + x, y_sum + y));
    let (x_mean, y_mean) = (x_sum / count, y_sum / count);
    let covariance: f64 = points().map(|(x, y)| (x - x_mean) * (y - y_mean)).sum();
    let slope = covariance / points().map(|(x, _)| (x - x_mean).powi(2)).sum::<f64>();
    (y_mean - slope * x_mean, slope)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_law_is_recovered_from_its_values() {
        let mut random = fastrand::Rng::with_seed(7);
        for parameters in [[1.0, 2.0, 4.0, 8.0, 16.0], [48.0, 96.0, 240.0, 1_200.0, 9_600.0]] {
            let fitter = Fitter::new(&parameters);
            assert_eq!(fitter.terms.len(), 56);
            for (shape, _) in &fitter.terms {
                let law = Model { constant_ns: 1e6 * random.f64(), coefficient_ns: 1e5 + 1e6 * random.f64(), ..*shape };
                let (model, fit) = fitter.fit(&parameters.map(|p| law.at(p)));
                assert_eq!((model.exponent, model.log_exponent), (law.exponent, law.log_exponent));
                assert!((model.coefficient_ns / law.coefficient_ns - 1.0).abs() < 1e-6);
                assert_eq!(fit.quality, Quality::Good);
            }
        }
    }

    #[test]
    fn what_is_absent_on_one_rank_can_still_fit_well() {
        let (model, fit) = Fitter::new(&[1.0, 2.0, 4.0, 8.0, 16.0]).fit(&[0.0, 1e8, 2.0001e8, 3e8, 4e8]);
        assert_eq!((model.exponent, model.log_exponent, fit.quality), (0.0, 1, Quality::Good));
    }

    #[test]
    fn a_term_must_reach_one_percent() {
        let parameters = [2.0, 4.0, 8.0, 16.0, 32.0];
        let exponent = |slope: f64| Fitter::new(&parameters).fit(&parameters.map(|p| 1e4 + slope * p)).0.exponent;
        assert_eq!([0.0, 3.0, 4.0].map(exponent), [0.0, 0.0, 1.0]);
    }

    #[test]
    fn scattered_values_fit_poorly_and_two_points_give_a_constant() {
        assert_eq!(Fitter::new(&[1.0, 2.0, 3.0, 4.0]).fit(&[9.0, 1.0, 8.0, 0.0]).1.quality, Quality::Poor);
        assert_eq!(Fitter::new(&[1.0, 2.0]).fit(&[1.0, 3.0]).0, Model { constant_ns: 2.0, ..Model::default() });
    }
}
