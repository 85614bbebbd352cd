//! Explore's results, and the plots that are made of them.

use std::sync::Arc;

use super::Explore;
use crate::gui::context::Cx;
use crate::gui::hearing::{Dimension, Heard, PictureKey, RealTrials, RunKey, response_plot};
use crate::gui::jobs::{Ready, Same};
use crate::gui::plot::{Mark, Marks, Plot};
use crate::gui::theme::Ink;
use crate::scene::{ExploreMap, Loaded};

impl Explore {
    pub(super) fn heard(&mut self, cx: &Cx) -> Ready<Arc<Heard>> {
        self.hearing.get(
            cx.jobs,
            RunKey::new(&cx.loaded, &cx.scene.model, None),
            Some(PictureKey::of(cx.scene, true)),
        )
    }

    /// The pinned listener, if there is one.
    pub(super) fn baseline(&mut self, cx: &Cx) -> Option<Ready<Arc<Heard>>> {
        let (Some(settings), present) = (&cx.scene.baseline, cx.loaded.clone()) else {
            self.pinned = Default::default();
            return None;
        };
        let loaded = self
            .pinned_files
            .get_exact(cx.jobs, settings.setup.clone(), move |setup, _| Loaded::new(setup, Some(&present)));
        Some(loaded.and_then(|loaded| {
            self.pinned.get(
                cx.jobs,
                RunKey::new(&Same(loaded), settings, None),
                Some(PictureKey::of(cx.scene, false)),
            )
        }))
    }

    /// The real trials to lay over the simulated ones.
    pub(super) fn overlay(&mut self, cx: &Cx) -> Option<Same<RealTrials>> {
        (cx.loaded.trials.is_some() && cx.scene.explore.real_responses).then(|| self.real.get(cx).ok())?
    }

    pub(super) fn sphere(&mut self, cx: &mut Cx) -> Ready<Plot> {
        let heard = self.heard(cx)?;
        let picture = heard.picture();
        let mut map = picture.map.clone();
        if cx.scene.explore.map != ExploreMap::Errors {
            let pinned = self.baseline(cx).and_then(Result::ok).map(|pinned| pinned.picture().core.clone());
            map.marks
                .splice(0..0, pinned.map(|core| Marks::paths("Pinned 50%", Mark::Line, Ink::Target, core)));
            let real = self
                .overlay(cx)
                .map(|real| real.near(picture.target).map(|trial| trial.response).collect::<Vec<_>>());
            // Very many rings would hide the posterior, and are slow to draw.
            let mark = |count: usize| if count > 150 { Mark::Dot } else { Mark::Ring };
            let below_target = map.marks.len() - 1;
            map.marks.splice(
                below_target..below_target,
                real.map(|responses| Marks::points("Real", mark(responses.len()), Ink::Real, responses)),
            );
        }
        Ok(Plot::sphere(&picture.title, map))
    }

    pub(super) fn cues(&mut self, cx: &mut Cx) -> Ready<Plot> {
        Ok(self.heard(cx)?.picture().factors.clone().expect("Explore asks for the factors"))
    }

    pub(super) fn responses(&mut self, cx: &mut Cx, dimension: Dimension) -> Ready<Plot> {
        let (heard, baseline, real) =
            (self.heard(cx)?, self.baseline(cx).and_then(Result::ok), self.overlay(cx));
        Ok(response_plot(
            dimension,
            Some(&heard.run),
            baseline.as_ref().map(|pinned| &*pinned.run),
            real.as_deref(),
        ))
    }
}
