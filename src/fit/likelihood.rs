//! How probable a listener's responses are under the model.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::mixture::{Mixture, Scatter};
use crate::error::check_range;
use crate::metrics::Trial;
use crate::model::{Design, FAR_MATCH_DEG, Listener, Parameters, Sharing, Simulation, Stimulus};
use crate::numeric::statistics::mean;
use crate::progress::{Progress, Unwatched};
use crate::sphere::ANGLE_ALLOWANCE_DEG;
use crate::{Direction, Error, Result};

/// The simulated estimates for each target. With fewer, one rare response can decide a fit.
pub const DEFAULT_DRAWS: usize = 8_192;

/// The likelihood of some trials, as a function of the parameters.
///
/// A response's likelihood is the mean pointing density around the estimates simulated for its
/// target. The same noise draws serve for all parameters, so the function is deterministic.
#[derive(Clone)]
pub struct Likelihood {
    simulation: Arc<Simulation>,
    /// The responses to each of the simulation's targets.
    responses: Vec<Vec<Direction>>,
    notices: Vec<String>,
}

impl Likelihood {
    /// `design.repetitions` is the number of draws: see [`DEFAULT_DRAWS`].
    ///
    /// Each trial is heard at the stimulus's nearest direction. Trials that have none within 10°
    /// are left out with a notice, or refused if they are the majority.
    pub fn new(listener: &Listener, stimulus: &Stimulus, trials: &[Trial], design: Design) -> Result<Self> {
        check_range("the number of draws", design.repetitions as f64, [16.0, 65_536.0])?;
        if !listener.hrtf().has_cues() {
            return Err(Error::Value(
                "this HRTF holds no directional cues, so it cannot explain any responses".into(),
            ));
        }
        let matches = stimulus.nearest(&trials.iter().map(|trial| trial.target).collect::<Vec<_>>());
        let mut by_target: BTreeMap<usize, Vec<Direction>> = BTreeMap::new();
        for (trial, &(target, _)) in trials.iter().zip(&matches).filter(|(_, found)| found.1 <= FAR_MATCH_DEG)
        {
            by_target.entry(target).or_default().push(trial.response);
        }
        let far = trials.len() - by_target.values().map(Vec::len).sum::<usize>();
        let finding =
            format!("{far} of {} trials have a target over 10° from any measured direction", trials.len());
        if 2 * far > trials.len() {
            return Err(Error::Value(format!(
                "{finding}. Use an HRTF that covers the experiment's targets."
            )));
        }
        let (targets, responses): (Vec<usize>, _) = by_target.into_iter().unzip();
        let simulation = Arc::new(Simulation::sharing_draws(
            listener,
            stimulus.select(&targets),
            design,
            Sharing::LIKELIHOOD,
        )?);
        let notices = Vec::from_iter((far > 0).then(|| format!("{finding}, and are left out.")));
        Ok(Self { simulation, responses, notices })
    }

    /// The same draws with other responses: those of `trials` whose targets are exactly this one's.
    pub(super) fn with_trials(&self, trials: &[Trial]) -> Self {
        let to = |&target: &Direction| {
            trials.iter().filter(|trial| trial.target == target).map(|trial| trial.response).collect()
        };
        Self { responses: self.simulation.targets().iter().map(to).collect(), ..self.clone() }
    }

    /// The negative log-likelihood, in nats.
    pub fn nll(&self, parameters: &Parameters) -> Result<f64> {
        self.nll_watched(parameters, &Unwatched)
    }

    /// As [`Self::nll`], reporting progress.
    pub fn nll_watched(&self, parameters: &Parameters, progress: &dyn Progress) -> Result<f64> {
        self.rough_nll(parameters, self.design().repetitions, progress)
    }

    /// As [`Self::nll_watched`], from only the first `draws` draws. Fewer tend to give a higher value.
    pub fn rough_nll(&self, parameters: &Parameters, draws: usize, progress: &dyn Progress) -> Result<f64> {
        check_motor(parameters)?;
        Ok(self.mixture(parameters, draws, progress)?.nll(parameters.sigma_motor))
    }

    /// The number of trials that count.
    pub fn trials(&self) -> usize {
        self.responses.iter().map(Vec::len).sum()
    }

    /// What was left out, and why.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    pub(super) fn design(&self) -> &Design {
        self.simulation.design()
    }

    /// Everything that the likelihood needs, short of σ_motor, from its first `draws` draws.
    pub(super) fn mixture(
        &self,
        parameters: &Parameters,
        draws: usize,
        progress: &dyn Progress,
    ) -> Result<Mixture> {
        let estimates = self.simulation.first_estimates(parameters, draws, progress)?;
        Ok(Mixture::new(
            Scatter::Sphere,
            &estimates,
            self.simulation.template().directions(),
            &self.responses,
        ))
    }

    /// Whether responses lean the way of their targets within the median plane, at the 1% level.
    pub(super) fn polar_angles_follow_targets(&self) -> bool {
        let in_plane = |direction: &Direction| [direction.vector()[0], direction.vector()[2]];
        let targets = self.simulation.targets().iter().zip(&self.responses);
        let trials: Vec<_> = targets
            .flat_map(|(target, responses)| {
                responses.iter().map(move |response| [target, response].map(in_plane))
            })
            .collect();
        let centre = [0, 1]
            .map(|side| [0, 1].map(|axis| mean(trials.iter().map(|trial| trial[side][axis])).unwrap_or(0.0)));
        let agreement = |trial: &[[f64; 2]; 2]| {
            (0..2)
                .map(|axis| (trial[0][axis] - centre[0][axis]) * (trial[1][axis] - centre[1][axis]))
                .sum::<f64>()
        };
        trials.iter().map(agreement).sum::<f64>()
            > 2.33 * trials.iter().map(|trial| agreement(trial).powi(2)).sum::<f64>().sqrt()
    }

    pub(super) fn central_trials(&self) -> usize {
        self.central_responses().iter().map(Vec::len).sum()
    }

    /// The first stage's likelihood: the lateral angles of responses to central targets, around
    /// estimates from ITD and ILD alone.
    pub(super) fn lateral_mixture(&self, parameters: &Parameters) -> Result<Mixture> {
        let estimates = self.simulation.binaural_estimates(parameters)?;
        Ok(Mixture::new(
            Scatter::Lateral,
            &estimates,
            self.simulation.template().directions(),
            &self.central_responses(),
        ))
    }

    fn central_responses(&self) -> Vec<Vec<Direction>> {
        let central = |(target, responses): (&Direction, &Vec<Direction>)| {
            if target.lateral_deg().abs() <= 30.0 + ANGLE_ALLOWANCE_DEG {
                responses.clone()
            } else {
                Vec::new()
            }
        };
        self.simulation.targets().iter().zip(&self.responses).map(central).collect()
    }
}

pub(super) fn check_motor(parameters: &Parameters) -> Result<()> {
    if parameters.sigma_motor > 0.0 {
        Ok(())
    } else {
        Err(Error::Value("a likelihood needs pointing scatter, so sigma_motor cannot be off".into()))
    }
}
