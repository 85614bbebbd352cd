//! What a direction is mistaken for, and how easily each direction is mistaken.

use std::sync::Arc;

use egui::{Rect, Ui};

use super::Inspector;

use crate::gui::context::Cx;
use crate::gui::hearing::{Heard, Picture, PictureKey, RunKey};
use crate::gui::jobs::{Ready, Same, Task};
use crate::gui::plot::{ColourBar, ColourMap, Field, Mark, Marks, Mesh, Plot, SphereMap};
use crate::gui::theme::Ink;
use crate::gui::widgets::{self, layout};
use crate::numeric::statistics::argmax;
use crate::scene::ExploreMap;

pub type ConfusionTask = Task<Same<Heard>, Confusions>;

pub struct Confusions {
    /// Of the chosen direction, and of all.
    plots: [Plot; 2],
    summary: String,
}

impl Confusions {
    fn new(heard: &Heard) -> Self {
        let (run, Picture { target, source, map, .. }) = (&heard.run, heard.picture());
        let (simulation, target, template) = (&run.simulation, *target, source.simulation.template());
        let (share, shares) =
            (source.simulation.confusability(&source.estimates)[0], simulation.confusability(&run.estimates));
        let mean = map.field.iter().flat_map(|field| &field.values);
        let far = template.directions().iter().zip(mean).map(|(direction, &probability)| {
            if direction.angle_to_deg(target) > 45.0 { probability } else { -1.0 }
        });
        let rival = argmax(far).map(|best| template.directions()[best]).filter(|_| share > 0.0);
        let marks = vec![
            Marks::points("Likeliest mistake", Mark::Diamond, Ink::Estimate, rival),
            Marks::target(target),
        ];
        let own = SphereMap { marks, ..map.clone() };
        let percents = shares.iter().map(|share| 100.0 * share).collect();
        let field = Field::new(&Mesh::of(simulation.targets()), percents, |range| {
            ColourBar::new("Estimates over 45° off (%)", ColourMap::Magnitude, [0.0, range[1].max(1.0)])
        });
        let all = SphereMap {
            field: Some(Arc::new(field)),
            marks: vec![Marks::target(target)],
            ..SphereMap::default()
        };
        let summary = match rival {
            Some(rival) => format!(
                "A sound at {target} is heard over 45° away in {:.0}% of trials. It is most easily confused with {rival}.",
                100.0 * share
            ),
            None => format!("With this noise, a sound at {target} is never heard over 45° away."),
        };
        Self {
            plots: [
                Plot::sphere(format!("Where {target} is heard"), own),
                Plot::sphere("How confusable each direction is", all),
            ],
            summary,
        }
    }
}

impl Inspector {
    fn confusions(&mut self, cx: &Cx) -> Ready<Arc<Confusions>> {
        let picture =
            PictureKey { map: ExploreMap::Averaged, logarithmic: true, ..PictureKey::of(cx.scene, false) };
        let heard =
            self.hearing.get(cx.jobs, RunKey::new(&cx.loaded, &cx.scene.model, None), Some(picture))?;
        self.confusions.get(cx.jobs, Same(heard), |heard, _| Ok(Confusions::new(heard)))
    }

    pub(super) fn confusion_plot(&mut self, cx: &mut Cx, index: usize) -> Ready<Plot> {
        Ok(self.confusions(cx)?.plots[index].clone())
    }

    pub(super) fn confusions_page(&mut self, ui: &mut Ui, cx: &mut Cx, mut rect: Rect) {
        let line = layout::cut_top(&mut rect, 22.0);
        if let Ok(confusions) = self.confusions(cx) {
            layout::inside(ui, line, "summary", |ui| widgets::hint(ui, &confusions.summary));
        }
        let halves = if rect.width() > 1.9 * rect.height() {
            layout::columns(rect, [1.0; 2])
        } else {
            layout::rows(rect, [1.0; 2])
        };
        halves
            .into_iter()
            .zip(["confusions", "confusability"])
            .for_each(|(rect, name)| self.show_sphere(ui, cx, rect, name));
    }
}
