//! Compare: the same listener through their own ears and through others.

mod ranking;

use std::sync::Arc;

use egui::{Panel, Rect, Ui};

use super::{Plots, View, plots_from, show};
use crate::gui::context::Cx;
use crate::gui::controls;
use crate::gui::hearing::{Dimension, Heard, Hearing, PictureKey, RunKey, response_plot};
use crate::gui::jobs::{Ready, Task};
use crate::gui::plot::{Field, Plot, number, short};
use crate::gui::widgets::{self, Readings, layout};
use crate::scene::{Choice, ComparePage, ExploreMap};

const OWN: usize = 0;
const OTHER: usize = 1;

pub struct Compare {
    sides: [Hearing; 2],
    ranking: ranking::RankingTask,
}

impl Default for Compare {
    fn default() -> Self {
        Self { sides: Default::default(), ranking: Task::long("Ranking") }
    }
}

const PLOTS: Plots<Compare> = &[
    ("own-posterior", |compare, cx| compare.sphere(cx, OWN)),
    ("other-posterior", |compare, cx| compare.sphere(cx, OTHER)),
    ("own-lateral", |compare, cx| compare.responses(cx, OWN, Dimension::Lateral)),
    ("own-polar", |compare, cx| compare.responses(cx, OWN, Dimension::Polar)),
    ("other-lateral", |compare, cx| compare.responses(cx, OTHER, Dimension::Lateral)),
    ("other-polar", |compare, cx| compare.responses(cx, OTHER, Dimension::Polar)),
];

impl View for Compare {
    plots_from!(PLOTS);

    fn controls(&mut self, ui: &mut Ui, cx: &mut Cx) {
        widgets::section(ui, "Noise");
        controls::noise::all(ui, cx);
        widgets::folded(ui, "Source", |ui| controls::source::direction(ui, cx));
        widgets::folded(ui, "Model", |ui| controls::model::all(ui, cx));
    }

    fn results(&mut self, ui: &mut Ui, cx: &mut Cx) {
        if !cx.in_lesson && cx.scene.compare.page == ComparePage::SideBySide {
            layout::side_panel(ui, Panel::right("ears"), layout::controls_width(ui), |ui| {
                widgets::section(ui, "The other ears");
                controls::ears::all(ui, cx);
                widgets::section(ui, "Listen through them");
                controls::listen::all(ui, cx);
            });
        }
        layout::centre(ui, |ui| {
            let rect = layout::toolbar(ui, |ui| {
                (!cx.in_lesson).then(|| widgets::tabs(ui, &mut cx.scene.compare.page));
                if cx.scene.compare.page == ComparePage::SideBySide {
                    ui.spacing_mut().combo_width = (ui.available_width() - 140.0).clamp(80.0, 190.0);
                    widgets::select(
                        ui,
                        "Map",
                        &mut cx.scene.explore.map,
                        ExploreMap::ALL.iter().map(|&map| (map, map.label())),
                    );
                    controls::source::projection(ui, cx);
                }
            });
            match cx.scene.compare.page {
                ComparePage::SideBySide => self.side_by_side(ui, cx, rect),
                ComparePage::Ranking => self.ranking_page(ui, cx, rect),
            }
        });
    }
}

impl Compare {
    fn heard(&mut self, cx: &Cx, side: usize) -> Ready<Arc<Heard>> {
        let run = RunKey::new(&cx.loaded, &cx.scene.model, (side == OTHER).then_some(cx.scene.ears));
        self.sides[side].get(cx.jobs, run, Some(PictureKey::of(cx.scene, false)))
    }

    fn sphere(&mut self, cx: &mut Cx, side: usize) -> Ready<Plot> {
        let (other, heard) = (self.heard(cx, 1 - side), self.heard(cx, side)?);
        let mut map = heard.picture().map.clone();
        // Both maps share the wider range of colours.
        let wider = other.ok().and_then(|other| Some(other.picture().map.field.as_ref()?.bar.clone()));
        if let Some((field, wider)) = map.field.as_mut().zip(wider) {
            let is_alike = (&wider.title, wider.scale) == (&field.bar.title, field.bar.scale);
            if is_alike && wider.range[1] > field.bar.range[1] {
                *field = Arc::new(Field::clone(field).with_range(wider.range));
            }
        }
        Ok(Plot::sphere(format!("{}: {}", ears_name(&heard), heard.picture().target), map))
    }

    fn responses(&mut self, cx: &mut Cx, side: usize, dimension: Dimension) -> Ready<Plot> {
        let plot = response_plot(dimension, Some(&self.heard(cx, side)?.run), None, None);
        Ok(Plot {
            title: format!(
                "{}, {}",
                ["Lateral", "Polar"][dimension as usize],
                ["own ears", "other ears"][side]
            ),
            ..plot
        })
    }

    fn side_by_side(&mut self, ui: &mut Ui, cx: &mut Cx, mut rect: Rect) {
        let tiles = layout::cut_bottom(&mut rect, 60.0);
        let sphere_height = (0.25 * rect.width() + 95.0).min(rect.height());
        let spheres = layout::cut_top(&mut rect, sphere_height);
        for (side, (place, name)) in layout::columns(spheres, [1.0; 2])
            .into_iter()
            .zip(["own-posterior", "other-posterior"])
            .enumerate()
        {
            let reaction = show(self, ui, cx, place, name);
            self.heard(cx, side)
                .iter()
                .for_each(|heard| cx.move_source(&reaction, &heard.run.targets.directions));
        }
        if rect.height() > 130.0 && rect.width() > 1_150.0 {
            let names = ["own-lateral", "own-polar", "other-lateral", "other-polar"];
            layout::columns(rect, [1.0; 4])
                .into_iter()
                .zip(names)
                .for_each(|(place, name)| drop(show(self, ui, cx, place, name)));
        } else if rect.height() > 130.0 {
            // Where only two fit, they are of the angle that the ears' change acts on.
            let names = if cx.scene.ears.manipulation.plug.is_some() {
                ["own-lateral", "other-lateral"]
            } else {
                ["own-polar", "other-polar"]
            };
            layout::columns(rect, [1.0; 2])
                .into_iter()
                .zip(names)
                .for_each(|(place, name)| drop(show(self, ui, cx, place, name)));
        }
        cx.jobs.take_stale();
        if let [Ok(own), Ok(other)] = [OWN, OTHER].map(|side| self.heard(cx, side)) {
            let baseline = Some((own.metrics, "With own ears"));
            Readings { shown: other.metrics, baseline, real: None, is_stale: cx.jobs.take_stale() }
                .show_summary(ui, tiles);
            cx.out.status = format!(
                "The tiles give the other ears' errors, and their change from own ears  ·  {}",
                other.run.summary()
            );
        }
    }
}

/// What the trials were heard through, in a few words.
fn ears_name(heard: &Heard) -> String {
    let Some(change) = heard.run.key.ears.map(|ears| ears.manipulation) else { return "Own ears".into() };
    let parts = [
        heard.run.key.loaded.other_hrtf.as_ref().map(|hrtf| hrtf.name().to_owned()),
        (change.frequency_scale != 1.0).then(|| format!("Scaled {}×", short(change.frequency_scale))),
        change.plug.map(|plug| format!("{} ear plugged", plug.ear.label())),
        change.band_limit_hz.map(|[low, high]| format!("{}–{} kHz", short(low / 1e3), short(high / 1e3))),
        change.notch.map(|notch| format!("Notch at {} kHz", number(notch.centre_hz / 1e3, 1))),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
        .filter(|name| !name.is_empty())
        .unwrap_or("Not yet changed".into())
}
