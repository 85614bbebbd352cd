//! A listener's simulated trials and their pictures, as Explore, Compare and Fit all need them.
//!
//! Where all trials would outlast a frame, a first look comes before them. The picture of the source is
//! final in it, since that needs the trials of one target only; the errors come from a sample.

mod density;
mod first_look;
mod picture;
mod real;
mod run;

use std::sync::Arc;

pub use density::{Dimension, response_plot};
pub use picture::{Picture, PictureKey};
pub use real::{RealTrials, RealTrialsTask};
pub use run::{Run, RunKey};

use super::jobs::{FRAME, Jobs, Ready, Same, Task, Waiting, Work, quickly};
use crate::Result;
use crate::metrics::Metrics;
use crate::progress::{Progress, stage};
use crate::scene::ExploreMap;
use crate::sphere::nearest;
use first_look::Load;
use run::{Part, Reach, Targets};

const LABEL: &str = "Simulating";

/// A run or a first look at it, with the picture of one source if one was asked for.
pub struct Heard {
    pub run: Arc<Run>,
    pub metrics: Metrics,
    picture: Option<Arc<Picture>>,
    kept: Kept,
}

/// The latest work of each kind, for the next to build on.
#[derive(Clone, Default)]
struct Kept {
    whole: Option<Arc<Run>>,
    look: Option<Arc<Run>>,
    /// The look at the settings of `whole`.
    anchor: Option<Arc<Run>>,
    /// How much longer than [`Load::time`] this machine took, with these sliders.
    slowness: Option<f64>,
}

impl Heard {
    /// # Panics
    /// If none was asked for.
    pub fn picture(&self) -> &Picture {
        self.picture.as_ref().expect("a picture was asked for")
    }

    /// The last run that had all its trials.
    pub fn whole(&self) -> Ready<&Run> {
        self.kept.whole.as_deref().ok_or(Waiting::Busy(LABEL))
    }
}

/// Keeps one listener's [`Heard`] up to date.
pub struct Hearing(Task<(RunKey, Option<PictureKey>), Heard>);

impl Default for Hearing {
    fn default() -> Self {
        Self(Task::waiting(LABEL))
    }
}

impl Hearing {
    pub fn get(&mut self, jobs: &Jobs, run: RunKey, picture: Option<PictureKey>) -> Ready<Arc<Heard>> {
        self.0.get(jobs, (run, picture), |(run, picture), work: &Work<Heard>| {
            hear(run, picture.as_ref(), work.previous.as_deref(), work, |look| work.refine(look))
        })
    }
}

/// Passes a first look to `show` if the rest is slow, and stops if that says so.
fn hear(
    key: &RunKey,
    picture_key: Option<&PictureKey>,
    earlier: Option<&Heard>,
    progress: &dyn Progress,
    show: impl FnOnce(Heard) -> Result<()>,
) -> Result<Heard> {
    let targets = quickly(|| Targets::of(key, earlier.map(|earlier| &*earlier.run)))?;
    let mut kept = earlier.map(|earlier| earlier.kept.clone()).unwrap_or_default();
    kept.look.take_if(|look| look.targets != targets);
    let (load, reach) =
        (Load::of(key, &targets), Reach::between(kept.whole.as_deref(), key, &targets, Part::Whole));

    // The progress is that of the whole run. The rest only asks whether to go on.
    let aside = &stage(progress, 0.0, 0.0);
    // Only the map of errors has to wait for the other targets.
    let of_errors = picture_key.filter(|picture| picture.map == ExploreMap::Errors);
    let draw = |picture: &PictureKey, run: Option<&Run>| -> Result<Arc<Picture>> {
        let (target, earlier) = (
            nearest(&targets.directions, picture.source),
            earlier.and_then(|earlier| earlier.picture.as_ref()),
        );
        let source =
            Run::new(key, &targets, Part::One(target), earlier.map(|earlier| &earlier.source), aside)?;
        Picture::new(source, run, picture, aside).map(Arc::new)
    };
    let draw_source =
        || picture_key.filter(|_| of_errors.is_none()).map(|picture| draw(picture, None)).transpose();
    let draw_errors = |run: &Run| of_errors.map(|picture| draw(picture, Some(run))).transpose();

    let mut source = None;
    if let Some(sample) =
        load.sample().filter(|_| load.time(reach).mul_f64(kept.slowness.unwrap_or(1.0)) > FRAME)
    {
        show(quickly(|| -> Result<Heard> {
            let (look, drawn) =
                rayon::join(|| kept.look_at(key, &targets, sample, reach, aside), draw_source);
            let ((run, metrics), drawn) = (look?, drawn?);
            source.clone_from(&drawn);
            Ok(Heard { picture: draw_errors(&run)?.or(drawn), run, metrics, kept: kept.clone() })
        })?)?;
    }
    quickly(|| {
        let run = Run::new(key, &targets, Part::Whole, kept.whole.as_ref(), progress)?;
        // A first run also draws its noise, and says little about the next.
        if !matches!(reach, Reach::Nothing | Reach::Everything) {
            kept.slowness = Some(run.elapsed.div_duration_f64(load.time(reach)));
        }
        if reach != Reach::Nothing {
            (kept.whole, kept.anchor) = (Some(run.clone()), kept.look.clone());
        }
        let source = if source.is_some() { source } else { draw_source()? };
        Ok(Heard { picture: draw_errors(&run)?.or(source), metrics: run.outcome.metrics, run, kept })
    })
}

impl Kept {
    /// A first look, with its metrics steadied if the last whole run is of the same kind.
    fn look_at(
        &mut self,
        key: &RunKey,
        targets: &Same<Targets>,
        sample: Part,
        reach: Reach,
        progress: &dyn Progress,
    ) -> Result<(Arc<Run>, Metrics)> {
        let look = Run::new(key, targets, sample, self.look.as_ref(), progress)?;
        let mut metrics = look.outcome.metrics;
        if let Some(whole) = self.whole.as_ref().filter(|_| reach != Reach::Everything) {
            let anchor =
                Run::new(&whole.key, targets, sample, self.anchor.as_ref().or(Some(&look)), progress)?;
            metrics = first_look::steadied(metrics, &anchor.outcome.metrics, &whole.outcome.metrics);
            self.anchor = Some(anchor);
        }
        Ok((self.look.insert(look).clone(), metrics))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::metrics::Metric;
    use crate::progress::Unwatched;
    use crate::scene::{Ears, Loaded, Scene};

    /// A scene with more trials than a frame has room for.
    fn slow_scene() -> (Scene, Same<Loaded>) {
        let mut scene = Scene::default();
        scene.model.repetitions = 500;
        let loaded = Loaded::new(&scene.model.setup, None).unwrap();
        (scene, Same(Arc::new(loaded)))
    }

    /// The first look and the whole. How fast this machine was is forgotten, so that nothing depends on it.
    fn both(key: &RunKey, scene: &Scene, earlier: Option<&Heard>) -> [Heard; 2] {
        let (picture, mut first) = (PictureKey::of(scene, false), None);
        let show = |look| {
            first = Some(look);
            Ok(())
        };
        let mut whole = hear(key, Some(&picture), earlier, &Unwatched, show).unwrap();
        whole.kept.slowness = None;
        [first.unwrap(), whole]
    }

    #[test]
    fn a_first_look_has_the_final_picture_and_the_whole_is_the_librarys() {
        let (mut scene, loaded) = slow_scene();
        scene.ears.manipulation.frequency_scale = 1.1;
        for ears in [None, Some(scene.ears)] {
            let key = RunKey::new(&loaded, &scene.model, ears);
            let [look, whole] = both(&key, &scene, None);
            let simulation = loaded.simulation(key.design.clone(), ears).unwrap().0;
            assert_eq!(whole.run.outcome, simulation.run(&key.parameters).unwrap());
            assert!(look.run.outcome.trials * 10 < whole.run.outcome.trials && look.whole().is_err());
            assert!(
                look.run.summary().starts_with("First look: ") && whole.run.summary().starts_with("355,000")
            );
            let target = nearest(simulation.targets(), scene.source());
            assert_eq!(look.picture().source.outcome.targets, whole.run.outcome.targets[target..=target]);
            assert!(std::ptr::eq(look.picture(), whole.picture()));
        }
    }

    #[test]
    fn the_numbers_do_not_jump_between_a_first_look_and_the_whole() {
        let (scene, loaded) = slow_scene();
        let mut key = RunKey::new(&loaded, &scene.model, Some(Ears::default()));
        let [_, mut earlier] = both(&key, &scene, None);
        for step in 0..4 {
            match (step % 2, &mut key.ears) {
                (0, Some(ears)) => ears.manipulation.frequency_scale *= 1.002,
                _ => key.parameters.sigma_spectral *= 1.01,
            }
            let [look, whole] = both(&key, &scene, Some(&earlier));
            for metric in Metric::MAIN {
                let [first, last] = [&look, &whole].map(|heard| heard.metrics[metric].unwrap());
                assert!((first - last).abs() < 0.25, "{metric:?} went from {first} to {last}");
            }
            earlier = whole;
        }
    }

    #[test]
    fn unchanged_ears_differ_from_the_listeners_own_in_no_first_look() {
        let (scene, loaded) = slow_scene();
        let [own, other] = [None, Some(Ears::default())]
            .map(|ears| both(&RunKey::new(&loaded, &scene.model, ears), &scene, None));
        assert_eq!(own[0].metrics, other[0].metrics);
    }

    #[test]
    fn quick_work_has_no_first_look() {
        let (mut scene, loaded) = slow_scene();
        scene.model.repetitions = 100;
        let key = RunKey::new(&loaded, &scene.model, None);
        let heard = hear(&key, None, None, &Unwatched, |_| Err(crate::Error::Cancelled));
        assert_eq!(heard.unwrap().run.outcome.trials, 71_000);
    }
}
