//! The tile with the likelihood of the real trials at the sliders' values.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Align2, Ui, vec2};

use crate::Result;
use crate::fit::Likelihood;
use crate::gui::context::Cx;
use crate::gui::hearing::{RealTrials, RealTrialsTask};
use crate::gui::jobs::{FRAME, Ready, Same, Task, Work, at_length, quickly};
use crate::gui::plot::number;
use crate::gui::theme;
use crate::gui::widgets::{self, Readings};
use crate::model::{Design, Parameters};
use crate::progress::Progress;
use crate::scene::{Ears, Loaded};

/// The draws of a first look.
const FEW_DRAWS: usize = 512;

type LikelihoodKey = (Same<Loaded>, Same<RealTrials>, Option<Ears>, Design);
type Key = (Same<Likelihood>, Parameters);

pub struct Tile {
    likelihood: Task<LikelihoodKey, Likelihood>,
    nll: Task<Key, Nll>,
}

/// The last value from all draws, and a first look at a newer one.
#[derive(Clone)]
struct Nll {
    key: Key,
    exact: f64,
    elapsed: Duration,
    /// What [`FEW_DRAWS`] add to `exact`, once that has been needed.
    excess: Option<f64>,
    first_look: Option<f64>,
}

impl Default for Tile {
    fn default() -> Self {
        Self {
            likelihood: Task::quick("Preparing the likelihood"),
            nll: Task::waiting("Computing the likelihood"),
        }
    }
}

impl Tile {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx, real: &mut RealTrialsTask) {
        let rect = ui.allocate_space(vec2(ui.available_width(), Readings::HEIGHTS[0])).1;
        if let Some(nll) = cx.ready(ui, rect, |cx| self.nll(cx, real.get(cx)?)) {
            let label = format!("−ln L of {} real trials", widgets::count(nll.key.0.trials()));
            let value = number(nll.first_look.unwrap_or(nll.exact), 1);
            let tip = "The negative log-likelihood of the trials chosen in Fit, at the sliders' values. Lower is a better fit.";
            let (pen, inner) = widgets::tile(ui, rect, &label, &value, tip);
            pen.text(inner.left_top(), Align2::LEFT_TOP, label, theme::label(), pen.palette.text_muted);
            let is_final = !cx.jobs.take_stale() && nll.first_look.is_none();
            let colour = if is_final { pen.palette.real } else { pen.palette.text_faint };
            pen.text(
                inner.left_top() + vec2(0.0, 15.0),
                Align2::LEFT_TOP,
                value,
                theme::strong(18.0),
                colour,
            );
        }
        ui.checkbox(&mut cx.scene.explore.real_responses, "Show the real responses");
    }

    fn nll(&mut self, cx: &Cx, real: Same<RealTrials>) -> Ready<Arc<Nll>> {
        let ears = cx.scene.fit.through_other_ears.then_some(cx.scene.ears);
        let key = (cx.loaded.clone(), real, ears, cx.loaded.fit_design(cx.scene));
        let likelihood = self
            .likelihood
            .get(cx.jobs, key, |(loaded, real, ears, design), _| real.likelihood(loaded, *ears, design))?;
        self.nll.get(cx.jobs, (Same(likelihood), cx.scene.model.parameters), |key, work: &Work<Nll>| {
            // It shares its frame with the simulation.
            if let Some(slow) =
                work.previous.as_ref().filter(|earlier| earlier.key.0 == key.0 && earlier.elapsed > FRAME / 2)
            {
                work.refine(quickly(|| slow.look_at(&key.1, work))?)?;
            }
            at_length(|| Nll::new(key, work))
        })
    }
}

impl Nll {
    fn new(key: &Key, progress: &dyn Progress) -> Result<Self> {
        let started = Instant::now();
        let exact = key.0.nll_watched(&key.1, progress)?;
        Ok(Self { key: key.clone(), exact, elapsed: started.elapsed(), excess: None, first_look: None })
    }

    /// Moves the exact value by as much as the one from few draws moves.
    fn look_at(&self, parameters: &Parameters, progress: &dyn Progress) -> Result<Self> {
        let unreported = crate::progress::stage(progress, 0.0, 0.0);
        let rough = |parameters: &Parameters| self.key.0.rough_nll(parameters, FEW_DRAWS, &unreported);
        let excess = self.excess.map_or_else(|| rough(&self.key.1).map(|rough| rough - self.exact), Ok)?;
        Ok(Self { excess: Some(excess), first_look: Some(rough(parameters)? - excess), ..self.clone() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::progress::Unwatched;
    use crate::scene::Scene;

    #[test]
    fn a_first_look_starts_from_the_exact_value_and_follows_it() {
        let scene = Scene::default();
        let loaded = Loaded::new(&scene.model.setup, None).unwrap();
        let (trials, truth) = (scene.fit.stand_in_trials(&loaded.listener).unwrap(), scene.fit.stand_in);
        let likelihood = Likelihood::new(
            &loaded.listener,
            &loaded.stimulus(None).unwrap(),
            &trials,
            loaded.fit_design(&scene),
        );
        let start = Nll::new(&(Same(Arc::new(likelihood.unwrap())), truth), &Unwatched).unwrap();
        let same = start.look_at(&truth, &Unwatched).unwrap();
        assert!((same.first_look.unwrap() - start.exact).abs() < 1e-9);

        let moved = Parameters { sigma_spectral: 2.0 * truth.sigma_spectral, ..truth };
        let change = start.key.0.nll(&moved).unwrap() - start.exact;
        let rough_change = same.look_at(&moved, &Unwatched).unwrap().first_look.unwrap() - start.exact;
        assert!(change > 10.0 && (rough_change / change - 1.0).abs() < 0.25, "{rough_change} for {change}");
    }
}
