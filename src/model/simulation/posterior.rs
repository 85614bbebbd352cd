//! Whole posteriors, and what each cue contributes to one.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, Axis, s};

use super::Simulation;
use crate::model::{Cue, Parameters};
use crate::numeric::elementary::exp_negative;
use crate::numeric::matrix::multiply;
use crate::numeric::simd;
use crate::{Error, Result};

/// The factors of one posterior. Each sums to 1 over the template's directions.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// The likelihood from each of [`Cue::ALL`]; flat for a cue that is not in use.
    pub likelihoods: [Vec<f64>; 4],
    /// The prior.
    pub prior: Vec<f64>,
    /// Their product.
    pub posterior: Vec<f64>,
}

impl Simulation {
    /// What the listener hears of a target in some of its trials: repetitions × features.
    /// With `None` it is one row, without noise.
    pub fn percepts(
        &self,
        parameters: &Parameters,
        target: usize,
        repetitions: Option<Range<usize>>,
    ) -> Result<Array2<f64>> {
        parameters.validate()?;
        if target >= self.targets().len() {
            return Err(Error::Value(format!("there is no target {target} among {}", self.targets().len())));
        }
        let features = self.stimulus.features();
        let noiseless = features.row(target).insert_axis(Axis(0));
        let sigmas: Array1<f64> = features.column_cues().map(|cue| parameters.sigma(cue)).collect();
        Ok(repetitions.map_or_else(
            || noiseless.to_owned(),
            |range| self.noise.of_trials(self.first + target, range) * sigmas + noiseless,
        ))
    }

    /// The normalised log-posterior in some trials of a target: repetitions × template directions.
    /// With `None` it is one row, for the noiseless percept.
    pub fn log_posteriors(
        &self,
        parameters: &Parameters,
        target: usize,
        repetitions: Option<Range<usize>>,
    ) -> Result<Array2<f64>> {
        let mut logs = self.log_products(parameters, &self.percepts(parameters, target, repetitions)?);
        for mut row in logs.outer_iter_mut() {
            let log_total = normalise(row.view()).1;
            row -= log_total;
        }
        Ok(logs)
    }

    /// The posterior averaged over some trials of a target.
    pub fn mean_posterior(
        &self,
        parameters: &Parameters,
        target: usize,
        repetitions: Range<usize>,
    ) -> Result<Vec<f64>> {
        let logs = self.log_products(parameters, &self.percepts(parameters, target, Some(repetitions))?);
        let mut mean = Array1::zeros(logs.ncols());
        for row in logs.outer_iter() {
            mean.scaled_add(1.0 / logs.nrows() as f64, &Array1::from(normalise(row).0));
        }
        Ok(mean.to_vec())
    }

    /// The posterior and its factors in one trial of a target, or for its noiseless percept.
    pub fn evidence(
        &self,
        parameters: &Parameters,
        target: usize,
        repetition: Option<usize>,
    ) -> Result<Evidence> {
        let percept = self.percepts(parameters, target, repetition.map(|index| index..index + 1))?;
        let logs = Cue::ALL
            .map(|cue| self.log_likelihoods(parameters, &percept, self.template.features().columns(cue)));
        let log_prior = self.log_prior(parameters);
        let product = logs.iter().fold(log_prior.clone(), |sum, log| sum + log.row(0));
        Ok(Evidence {
            likelihoods: logs.map(|log| normalise(log.row(0)).0),
            prior: normalise(log_prior.view()).0,
            posterior: normalise(product.view()).0,
        })
    }

    fn log_products(&self, parameters: &Parameters, percepts: &Array2<f64>) -> Array2<f64> {
        self.log_likelihoods(parameters, percepts, 0..percepts.ncols()) + self.log_prior(parameters)
    }

    fn log_prior(&self, parameters: &Parameters) -> Array1<f64> {
        Array1::from(self.log_prior_shape.clone()) * self.design.prior.sharpness(parameters.sigma_prior)
    }

    /// `−½ Σ ((percept − template) / σ)²` over some columns, up to a constant for each percept.
    fn log_likelihoods(
        &self,
        parameters: &Parameters,
        percepts: &Array2<f64>,
        columns: Range<usize>,
    ) -> Array2<f64> {
        let features = self.template.features();
        let weight = |(cue, &in_use): (Cue, &bool)| if in_use { 1.0 / parameters.sigma(cue) } else { 0.0 };
        let weights: Array1<f64> = features.column_cues().zip(&self.in_use).map(weight).collect();
        let scaled = |values: &Array2<f64>| {
            &values.slice(s![.., columns.clone()]) * &weights.slice(s![columns.clone()])
        };
        let template = scaled(features.values());
        multiply(scaled(percepts).view(), template.t())
            - template.map_axis(Axis(1), |row| 0.5 * row.dot(&row))
    }
}

/// Probabilities from their unnormalised logs, and the log of what they were divided by.
fn normalise(logs: ArrayView1<f64>) -> (Vec<f64>, f64) {
    let peak = logs.fold(f64::NEG_INFINITY, |peak, &log| if log > peak { log } else { peak });
    let mut values = logs.to_vec();
    simd::vectorise(
        #[inline(always)]
        || {
            for value in &mut values {
                *value = if *value - peak < -600.0 { 0.0 } else { exp_negative(*value - peak) };
            }
        },
    );
    let total = ArrayView1::from(&values).sum();
    values.iter_mut().for_each(|value| *value *= 1.0 / total);
    (values, peak + total.ln())
}
