//! Explore: five sliders, and the listener that they make.

mod likelihood;
mod plots;
mod sweep;

use egui::{DragValue, Panel, Ui, vec2};

use super::{Plots, View, plots_from, show};
use crate::gui::command::Command;
use crate::gui::context::{Action, Cx};
use crate::gui::controls;
use crate::gui::hearing::{Dimension, Hearing, RealTrialsTask};
use crate::gui::jobs::{Ready, Task};
use crate::gui::plot::Plot;
use crate::gui::widgets::{self, Readings, layout};
use crate::metrics::Metric;
use crate::model::Parameter;
use crate::scene::{ExploreMap, Loaded, Projection, Setup};

/// How long each trial stays up while they play, in seconds.
const SECONDS_PER_DRAW: f64 = 0.45;

pub struct Explore {
    hearing: Hearing,
    pinned_files: Task<Setup, Loaded>,
    pinned: Hearing,
    real: RealTrialsTask,
    likelihood: likelihood::Tile,
    sweep: sweep::SweepTask,
    /// While the trials play, when the next is due.
    next_draw_at: Option<f64>,
}

impl Default for Explore {
    fn default() -> Self {
        Self {
            hearing: Hearing::default(),
            pinned_files: Task::quick("Reading the pinned listener"),
            pinned: Hearing::default(),
            real: RealTrialsTask::default(),
            likelihood: Default::default(),
            sweep: Task::long("Sweeping"),
            next_draw_at: None,
        }
    }
}

const PLOTS: Plots<Explore> = &[
    ("posterior", Explore::sphere),
    ("cues", Explore::cues),
    ("lateral", |explore, cx| explore.responses(cx, Dimension::Lateral)),
    ("polar", |explore, cx| explore.responses(cx, Dimension::Polar)),
    ("sweep", Explore::sweep_plot),
];

impl View for Explore {
    plots_from!(PLOTS);

    fn controls(&mut self, ui: &mut Ui, cx: &mut Cx) {
        widgets::section(ui, "Noise");
        controls::noise::all(ui, cx);
        widgets::section(ui, "What if");
        ui.horizontal(|ui| {
            let pin = egui::Button::new("Pin").selected(cx.scene.baseline.is_some());
            if ui
                .add(pin)
                .on_hover_text("Keep the present listener as a baseline, and show every change from it.")
                .clicked()
            {
                cx.act(Action::Run(Command::Pin));
            }
            let sweep = &mut cx.scene.explore.sweep;
            if ui
                .add(egui::Button::new("Sweep").selected(!sweep.is_empty()))
                .on_hover_text("Draw the errors against one parameter, or two.")
                .clicked()
            {
                *sweep = if sweep.is_empty() { vec![Parameter::Spectral] } else { Vec::new() };
            }
        });
        sweep::controls(ui, cx);
        widgets::section(ui, "Listen");
        controls::listen::all(ui, cx);
        widgets::folded(ui, "Source", |ui| controls::source::direction(ui, cx));
        widgets::folded(ui, "Model", |ui| controls::model::all(ui, cx));
    }

    fn results(&mut self, ui: &mut Ui, cx: &mut Cx) {
        if !cx.in_lesson {
            let width = (0.2 * ui.ctx().content_rect().width()).clamp(280.0, 380.0);
            let height = ui.available_height() - 24.0;
            layout::side_panel(ui, Panel::right("errors"), width, |ui| self.errors(ui, cx, height));
        }
        layout::centre(ui, |ui| {
            let mut rect = layout::toolbar(ui, |ui| self.toolbar(ui, cx));
            if cx.in_lesson {
                let tiles = layout::cut_bottom(&mut rect, 60.0);
                self.readings(cx).show_summary(ui, tiles);
            }
            if !cx.scene.explore.sweep.is_empty() {
                let height = 0.48 * rect.height();
                let pointed = show(self, ui, cx, layout::cut_bottom(&mut rect, height), "sweep").pointed;
                pointed.inspect(|point| sweep::set_parameters(cx, *point));
            } else if rect.height() > 300.0 {
                let aspect = if cx.scene.sphere.projection == Projection::Globe { 1.3 } else { 2.0 };
                let height = 46.0 + ((rect.width() / 6.0 - 14.0) / aspect).min(0.2 * rect.height());
                show(self, ui, cx, layout::cut_bottom(&mut rect, height), "cues");
            }
            let reaction = show(self, ui, cx, rect, "posterior");
            if let Ok(heard) = self.heard(cx) {
                cx.move_source(&reaction, &heard.run.targets.directions);
            }
            // Asking again starts the work on a moved source in this frame.
            if let Ok(heard) = self.heard(cx) {
                cx.out.status = [Some(heard.run.summary()), heard.run.targets.notice.clone()]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join("  ·  ");
            }
        });
    }
}

impl Explore {
    fn toolbar(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let view = &mut cx.scene.explore;
        ui.spacing_mut().combo_width = if ui.available_width() > 560.0 { 190.0 } else { 160.0 };
        widgets::choose(ui, "Map", &mut view.map);
        if view.map == ExploreMap::Errors {
            ui.spacing_mut().combo_width = 130.0;
            let metrics = Metric::ALL.into_iter().filter(|&metric| metric != Metric::PolarGain);
            widgets::select(
                ui,
                "Error to map",
                &mut view.metric,
                metrics.map(|metric| (metric, metric.label())),
            );
        } else {
            ui.toggle_value(&mut view.logarithmic, "Log")
                .on_hover_text("Colour by the logarithm, which shows faint alternatives.");
        }
        self.next_draw_at.take_if(|_| view.map != ExploreMap::OneDraw);
        if view.map == ExploreMap::OneDraw {
            let (now, count) = (ui.input(|input| input.time), cx.scene.model.repetitions);
            let mut trial = view.draw % count + 1;
            ui.add(DragValue::new(&mut trial).range(1..=count).speed(0.1))
                .accessible_name("Trial")
                .on_hover_text("The trial on show");
            let play = ui
                .add(egui::Button::new("▶").selected(self.next_draw_at.is_some()))
                .accessible_name("Play through the trials");
            if play.on_hover_text("Play through the trials").clicked() {
                self.next_draw_at = self.next_draw_at.is_none().then_some(now);
            }
            if let Some(due) = &mut self.next_draw_at {
                if now >= *due {
                    (*due, trial) = (now + SECONDS_PER_DRAW, trial + 1);
                }
                ui.ctx().request_repaint_after_secs((*due - now) as f32);
            }
            view.draw = (trial - 1) % count;
        }
        controls::source::projection(ui, cx);
    }

    fn readings(&mut self, cx: &mut Cx) -> Readings {
        cx.jobs.take_stale();
        let shown = self.heard(cx).map(|heard| heard.metrics).unwrap_or_default();
        let is_stale = cx.jobs.take_stale();
        let baseline = self.baseline(cx).and_then(Result::ok).map(|heard| (heard.metrics, "Pinned"));
        Readings { shown, baseline, real: self.overlay(cx).map(|real| real.metrics), is_stale }
    }

    /// The panel on the right, whose plots share what the tiles leave of `height`.
    fn errors(&mut self, ui: &mut Ui, cx: &mut Cx, height: f32) {
        let top = ui.cursor().top();
        widgets::section(ui, "Errors over all targets");
        let extra = if cx.loaded.trials.is_some() { 110.0 } else { 0.0 }
            + if cx.scene.baseline.is_some() { 60.0 } else { 0.0 };
        self.readings(cx).show_all(ui, height - extra);
        if let Some(Err(crate::gui::jobs::Waiting::Failed(error))) = self.baseline(cx) {
            widgets::caution(ui, &format!("The pinned listener is not shown. {error}"));
        }
        if cx.loaded.trials.is_some() {
            self.likelihood.show(ui, cx, &mut self.real);
        }
        ui.add_space(4.0);
        let each =
            (0.5 * (height - (ui.cursor().top() - top)) - 4.0).clamp(165.0, ui.available_width() + 10.0);
        for name in ["lateral", "polar"] {
            let rect = ui.allocate_space(vec2(ui.available_width(), each)).1;
            show(self, ui, cx, rect, name);
        }
    }
}
