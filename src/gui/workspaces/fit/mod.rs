//! Fit: a real listener's trials, and the parameters that explain them best.

mod estimates;
mod models;
mod recovery;
mod surface;

use std::sync::Arc;

use egui::{Rect, Ui};

use super::{Plots, View, plots_from, show};
use crate::fit::{self, Fit, FitOptions, Likelihood, Method};
use crate::gui::context::{Action, Cx, Purpose};
use crate::gui::controls;
use crate::gui::hearing::{Dimension, Heard, Hearing, RealTrials, RealTrialsTask, RunKey, response_plot};
use crate::gui::jobs::{Ready, Same, Task};
use crate::gui::plot::{Mark, Marks, Plot, SphereMap, short};
use crate::gui::theme::Ink;
use crate::gui::widgets::{self, Readings, layout};
use crate::model::{Design, Parameter, Parameters};
use crate::scene::{Ears, FitPage, Loaded};

/// Everything that decides a fit.
#[derive(Clone, PartialEq)]
struct Problem {
    loaded: Same<Loaded>,
    real: Same<RealTrials>,
    ears: Option<Ears>,
    design: Design,
    /// The held values; the free ones are at their defaults, so that applying a fit does not start another.
    start: Parameters,
    options: FitOptions,
}

impl Problem {
    fn likelihood(&self) -> crate::Result<Likelihood> {
        self.real.likelihood(&self.loaded, self.ears, &self.design)
    }
}

/// A fit, with the likelihood that it was made on.
struct Fitted {
    fit: Fit,
    likelihood: Likelihood,
    /// Whether it has its intervals. Until then the estimates can still move.
    is_final: bool,
}

pub struct Fitter {
    real: RealTrialsTask,
    fitted: Task<Problem, Fitted>,
    model: Hearing,
    surface: surface::SurfaceTask,
    models: models::ModelsTask,
    recovery: recovery::RecoveryTask,
}

impl Default for Fitter {
    fn default() -> Self {
        Self {
            real: RealTrialsTask::default(),
            fitted: Task::long("Fitting"),
            model: Hearing::default(),
            surface: Task::long("Mapping the likelihood"),
            models: Task::long("Comparing models"),
            recovery: Task::long("Recovering parameters"),
        }
    }
}

const PLOTS: Plots<Fitter> = &[
    ("trials", Fitter::trials_plot),
    ("trials-lateral", |fitter, cx| {
        Ok(response_plot(Dimension::Lateral, None, None, Some(&*fitter.real.get(cx)?)))
    }),
    ("trials-polar", |fitter, cx| {
        Ok(response_plot(Dimension::Polar, None, None, Some(&*fitter.real.get(cx)?)))
    }),
    ("fit-lateral", |fitter, cx| fitter.fitted_plot(cx, Dimension::Lateral)),
    ("fit-polar", |fitter, cx| fitter.fitted_plot(cx, Dimension::Polar)),
    ("likelihood", Fitter::surface_plot),
    ("recovery-itd", |fitter, cx| fitter.recovery_plot(cx, Parameter::Itd)),
    ("recovery-ild", |fitter, cx| fitter.recovery_plot(cx, Parameter::Ild)),
    ("recovery-spectral", |fitter, cx| fitter.recovery_plot(cx, Parameter::Spectral)),
    ("recovery-prior", |fitter, cx| fitter.recovery_plot(cx, Parameter::Prior)),
    ("recovery-motor", |fitter, cx| fitter.recovery_plot(cx, Parameter::Motor)),
];

impl View for Fitter {
    plots_from!(PLOTS);

    fn controls(&mut self, ui: &mut Ui, cx: &mut Cx) {
        widgets::section(ui, "Trials");
        self.trial_controls(ui, cx);
        widgets::section(ui, "Parameters to fit");
        let options = &mut cx.scene.fit.options;
        for parameter in Parameter::ALL {
            let (mut is_free, held) =
                (options.free.contains(&parameter), cx.scene.model.parameters[parameter]);
            ui.horizontal(|ui| {
                ui.checkbox(&mut is_free, parameter.label())
                    .accessible_name(format!("Fit {}", parameter.label()));
                (!is_free).then(|| widgets::hint(ui, format!("held at {}{}", short(held), parameter.unit())));
            });
            _ = if is_free { options.free.insert(parameter) } else { options.free.remove(&parameter) };
        }
        let tip = "Joint fits all free parameters together. Two-stage, as published, takes pointing from the lateral errors first.";
        let methods = [(Method::Joint, "Joint"), (Method::TwoStage, "Two-stage")];
        widgets::field(ui, "Method", tip, |ui| widgets::select(ui, "Method", &mut options.method, methods));
        let tip =
            "Simulated estimates for each target. Fewer are faster, but let one rare response sway the fit.";
        let draws = [512, 2_048, fit::DEFAULT_DRAWS, 32_768].map(|draws| (draws, widgets::count(draws)));
        widgets::field(ui, "Draws", tip, |ui| widgets::select(ui, "Draws", &mut cx.scene.fit.draws, draws));
        widgets::folded(ui, "Sliders, for held values", |ui| controls::noise::all(ui, cx));
        widgets::folded(ui, "Model", |ui| {
            controls::model::prior(ui, cx);
            controls::model::template(ui, cx);
            controls::model::seed(ui, cx);
        });
    }

    fn results(&mut self, ui: &mut Ui, cx: &mut Cx) {
        layout::centre(ui, |ui| {
            let rect = layout::toolbar(ui, |ui| {
                widgets::tabs(ui, &mut cx.scene.fit.page);
                if cx.loaded.trials.is_none() {
                    ui.label(
                        egui::RichText::new("Simulated listener")
                            .color(crate::gui::theme::Palette::of(ui).warning),
                    );
                }
                (cx.scene.fit.page == FitPage::Data).then(|| controls::source::projection(ui, cx));
            });
            match cx.scene.fit.page {
                FitPage::Data => self.data_page(ui, cx, rect),
                FitPage::Fit => self.fit_page(ui, cx, rect),
                FitPage::Models => self.models_page(ui, cx, rect),
                FitPage::Recovery => self.recovery_page(ui, cx, rect),
            }
        });
        if let Ok(real) = self.real.get(cx) {
            let whose =
                if real.truth.is_some() { "a simulated listener".to_owned() } else { real.group.label() };
            let heard = cx.loaded.heard_hrtf(cx.scene.ears_in_use()).name();
            cx.out.status = format!(
                "{} trials of {whose}, heard through {heard}",
                widgets::count(real.group.trials.len())
            );
        }
    }
}

impl Fitter {
    fn problem(&mut self, cx: &Cx) -> Ready<Problem> {
        let (design, options) = (cx.loaded.fit_design(cx.scene), cx.scene.fit.options.clone());
        let start = options.start(&cx.scene.model.parameters, &design);
        Ok(Problem {
            loaded: cx.loaded.clone(),
            real: self.real.get(cx)?,
            ears: cx.scene.ears_in_use(),
            design,
            start,
            options,
        })
    }

    /// The fit, or its estimates alone while the intervals are being found.
    fn fitted_so_far(&mut self, cx: &Cx) -> Ready<Arc<Fitted>> {
        let problem = self.problem(cx)?;
        self.fitted.get_exact(cx.jobs, problem, |problem, work| {
            let likelihood = problem.likelihood()?;
            let fitted = |fit: Fit, is_final: bool| Fitted { fit, likelihood: likelihood.clone(), is_final };
            let show = |fit: Fit| work.publish(|| fitted(fit, false));
            Ok(fitted(fit::fit_in_stages(&likelihood, &problem.start, &problem.options, work, &show)?, true))
        })
    }

    fn fitted(&mut self, cx: &Cx) -> Ready<Arc<Fitted>> {
        let fitted = self.fitted_so_far(cx)?;
        if fitted.is_final { Ok(fitted) } else { Err(self.fitted.unfinished()) }
    }

    /// The fitted model's trials at the listener's own targets.
    fn fitted_model(&mut self, cx: &Cx) -> Ready<Arc<Heard>> {
        let (parameters, problem) = (self.fitted(cx)?.fit.parameters, self.problem(cx)?);
        let design = Design {
            repetitions: (60_000 / problem.real.group.trials.len()).clamp(1, 500),
            ..problem.design
        };
        self.model.get(
            cx.jobs,
            RunKey {
                loaded: problem.loaded,
                design,
                ears: problem.ears,
                parameters,
                targets: Some(problem.real),
            },
            None,
        )
    }

    fn trial_controls(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let tip = "A CSV table with the columns azi_target, ele_target, azi_response and ele_response. It can also be dropped on the window.";
        controls::file_field(ui, cx, ["Table", "Simulated", tip], Purpose::Trials, |scene| {
            &mut scene.model.setup.trials
        });
        let Ok(real) = self.real.get(cx) else { return };
        if let Some(truth) = real.truth {
            let values = [Parameter::Spectral, Parameter::Prior, Parameter::Motor]
                .map(|p| format!("{} {}{}", p.symbol(), short(truth[p]), p.unit()).replace(' ', "\u{a0}"));
            widgets::hint(
                ui,
                format!(
                    "Until you open real trials, a simulated listener stands in, with {}.",
                    values.join(", ")
                ),
            );
            ui.horizontal_wrapped(|ui| {
                ui.button("Open trials…").clicked().then(|| cx.act(Action::Choose(Purpose::Trials)));
                let from_sliders = ui
                    .button("Use the sliders")
                    .on_hover_text("Simulate the stand-in with the sliders' values.");
                from_sliders.clicked().then(|| cx.scene.fit.stand_in = cx.scene.model.parameters);
            });
            return;
        }
        if real.choices.len() > 1 {
            let view = &mut cx.scene.fit;
            let mut chosen = (!view.pool).then(|| real.group.key.clone());
            let groups = real
                .choices
                .iter()
                .take(500)
                .map(|(key, label)| (Some(key.clone()), label.clone()))
                .chain([(None, "All, pooled".to_owned())]);
            if widgets::field(ui, "Listener", "The participant and condition.", |ui| {
                widgets::select(ui, "Participant and condition", &mut chosen, groups)
            }) {
                (view.pool, view.filters) = (chosen.is_none(), chosen.unwrap_or_default());
            }
            widgets::hint(
                ui,
                if view.pool {
                    "All participants and conditions are pooled, any training too.".into()
                } else {
                    real.group.label()
                },
            );
        }
        let tip = "Use Compare's other ears as the stimulus. The open HRTF stays the listener's own.";
        ui.checkbox(&mut cx.scene.fit.through_other_ears, "Heard through other ears").on_hover_text(tip);
        if cx.scene.fit.through_other_ears {
            controls::ears::other_hrtf(ui, cx);
            (cx.scene.ears.manipulation != Default::default())
                .then(|| widgets::hint(ui, "The changes made in Compare apply too."));
        }
        let name = cx.loaded.listener.hrtf().name();
        widgets::hint(
            ui,
            format!("If {name} is not this listener's own HRTF, the fit describes them with borrowed ears."),
        );
    }

    fn data_page(&mut self, ui: &mut Ui, cx: &mut Cx, mut rect: Rect) {
        let mut tiles = layout::cut_bottom(&mut rect, 60.0);
        let button = tiles.with_min_x(tiles.right() - 130.0);
        tiles.max.x = button.left() - 10.0;
        let [sphere, plots] = layout::columns(rect, [1.9, 1.0]);
        show(self, ui, cx, sphere, "trials");
        layout::rows(plots, [1.0; 2])
            .into_iter()
            .zip(["trials-lateral", "trials-polar"])
            .for_each(|(rect, name)| drop(show(self, ui, cx, rect, name)));
        let Ok(real) = self.real.get(cx) else { return };
        Readings { shown: real.metrics, ..Readings::default() }.show_summary(ui, tiles);
        let mut corner = ui.new_child(
            egui::UiBuilder::new()
                .max_rect(button)
                .layout(egui::Layout::centered_and_justified(egui::Direction::TopDown)),
        );
        widgets::primary(&mut corner, "Fit these trials").clicked().then(|| cx.scene.fit.page = FitPage::Fit);
    }

    fn trials_plot(&mut self, cx: &mut Cx) -> Ready<Plot> {
        let real = self.real.get(cx)?;
        let stride = real.group.trials.len().div_ceil(600);
        let trials = real.group.trials.iter().step_by(stride);
        let marks = vec![
            Marks::arcs(
                "Errors",
                Mark::Hair,
                Ink::Muted,
                trials.clone().map(|trial| (trial.target, trial.response)),
            ),
            Marks::points("Responses", Mark::Ring, Ink::Real, trials.clone().map(|trial| trial.response)),
            Marks::points("Targets", Mark::Point, Ink::Target, trials.map(|trial| trial.target)),
        ];
        let whose = if real.truth.is_some() { "a simulated listener".to_owned() } else { real.group.label() };
        let which = if stride > 1 { format!("One in {stride} trials") } else { "Trials".into() };
        Ok(Plot::sphere(format!("{which} of {whose}"), SphereMap { marks, ..SphereMap::default() }))
    }

    fn fitted_plot(&mut self, cx: &mut Cx, dimension: Dimension) -> Ready<Plot> {
        let model = self.fitted_model(cx)?;
        Ok(Plot {
            title: ["Fitted model, lateral", "Fitted model, polar"][dimension as usize].into(),
            ..response_plot(dimension, Some(&model.run), None, model.run.key.targets.as_deref())
        })
    }
}
