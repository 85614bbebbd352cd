//! When all trials would outlast a frame, and which few stand in for them meanwhile.

use std::time::Duration;

use super::run::{Part, Reach, RunKey, Targets};
use crate::metrics::{Metric, Metrics};

/// A first look leaves the rest of its frame for the source's picture and for drawing.
const BUDGET: Duration = Duration::from_millis(4);
/// Fewer repetitions would be no quicker, since they are searched in whole vectors.
const STEP: usize = 16;
/// Fewer targets would not cover the sphere.
const FEWEST_TARGETS: usize = 48;

/// The size of the work.
#[derive(Clone, Copy)]
pub(super) struct Load {
    targets: usize,
    repetitions: usize,
    template_directions: usize,
    /// Of the responses, if they are manipulated. Unchanged ears take the same sample as the listener's own.
    taps: Option<usize>,
}

impl Load {
    pub(super) fn of(key: &RunKey, targets: &Targets) -> Self {
        Self {
            targets: targets.directions.len(),
            repetitions: key.design.repetitions,
            template_directions: key.loaded.listener.template().directions().len(),
            taps: key
                .ears
                .filter(|ears| ears.manipulation != Default::default())
                .map(|_| targets.ears.hrtf().taps()),
        }
    }

    /// About how long a change takes on the two cores of `docs/performance.md`.
    pub(super) fn time(self, reach: Reach) -> Duration {
        let repetitions = self.repetitions as f64;
        let nanoseconds_per_target = [
            (Reach::Responses, 1_000.0 + 25.0 * repetitions),
            (Reach::Estimates, self.template_directions as f64 * (1.7 + 0.022 * repetitions)),
            (Reach::Sounds, self.taps.map_or(0.0, |taps| 16.0 * (taps + 200) as f64)),
        ];
        let redone = nanoseconds_per_target.into_iter().filter(|stage| reach >= stage.0);
        Duration::from_secs_f64(1e-9 * self.targets as f64 * redone.map(|stage| stage.1).sum::<f64>())
    }

    /// What fits the budget, unless that is most of the work. Repetitions go before targets do.
    pub(super) fn sample(self) -> Option<Part> {
        let time = |repetitions: usize| Self { repetitions, ..self }.time(Reach::Everything);
        let affordable = (STEP..=self.repetitions).step_by(STEP).take_while(|&count| time(count) <= BUDGET);
        let repetitions = affordable.last().unwrap_or(STEP.min(self.repetitions));
        let targets = (self.targets as f64 * BUDGET.div_duration_f64(time(repetitions))) as usize;
        let targets = targets.max(FEWEST_TARGETS).min(self.targets);
        (2 * targets * repetitions <= self.targets * self.repetitions)
            .then_some(Part::Sample { targets, repetitions })
    }
}

/// A sample's metrics, less the error that the same sample had when the whole was last known.
/// So the numbers move on from where they were, and do not jump when a drag begins.
pub(super) fn steadied(mut sample: Metrics, sample_then: &Metrics, whole_then: &Metrics) -> Metrics {
    for metric in Metric::ALL {
        if let [Some(now), Some(then), Some(whole)] =
            [sample[metric], sample_then[metric], whole_then[metric]]
        {
            let has_sign = matches!(metric, Metric::LateralBias | Metric::PolarBias | Metric::PolarGain);
            let steady = now - then + whole;
            sample[metric] = Some(if has_sign { steady } else { steady.max(0.0) });
        }
    }
    sample
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gui::jobs::FRAME;

    #[test]
    fn work_of_over_a_frame_has_a_sample_that_fits_the_budget() {
        for (targets, repetitions) in [28, 793, 8_000, 100_000]
            .into_iter()
            .flat_map(|targets| [1, 50, 200, 2_000].map(|count| (targets, count)))
        {
            for (template_directions, taps) in
                [(2_112, None), (20_000, None), (2_112, Some(256)), (2_112, Some(4_000))]
            {
                let load = Load { targets, repetitions, template_directions, taps };
                match load.sample() {
                    Some(Part::Sample { targets, repetitions }) => {
                        assert!(Load { targets, repetitions, ..load }.time(Reach::Everything) <= BUDGET);
                        assert!(targets <= load.targets && repetitions <= load.repetitions);
                    }
                    _ => assert!(load.time(Reach::Everything) < FRAME),
                }
            }
        }
    }
}
