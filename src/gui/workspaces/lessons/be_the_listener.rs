//! A short headphone experiment: a left–right check, practice, the test, and the results.

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use egui::{Rect, RichText, Ui};

use crate::experiment::{Experiment, PRACTICE_TRIALS, TEST_CONDITION};
use crate::gui::audio::Sound;
use crate::gui::context::{Action, Cx};
use crate::gui::controls;
use crate::gui::hearing::{Dimension, Hearing, RealTrials, RunKey, response_plot};
use crate::gui::jobs::Same;
use crate::gui::plot::{Mark, Marks, Plot, SphereMap};
use crate::gui::theme::{Ink, Palette};
use crate::gui::widgets::{self, Column, TextTable, layout, metric_text};
use crate::metrics::Metric;
use crate::sphere::nearest;
use crate::table::{Filter, Group};
use crate::{Direction, Ear};

#[derive(Default)]
enum Stage {
    #[default]
    Check,
    Trials(Box<Experiment>),
    Results(std::path::PathBuf, Same<RealTrials>),
}

#[derive(Default)]
pub struct ListeningTest {
    stage: Stage,
    /// The side that the check's sound came from, once it has been played.
    checked_side: Option<Ear>,
    is_reversed: bool,
    is_own_hrtf: bool,
    /// Whether the last practice trial's answer is on show.
    shows_feedback: bool,
    /// Where the arrow keys point.
    pointer: Option<Direction>,
    model: Hearing,
}

/// A number that differs from one run to the next, to name a file and to shuffle the trials.
fn moment() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_millis() as u64)
}

fn play(cx: &mut Cx, direction: usize) {
    cx.audio.wanted = Some(Sound::burst(cx.loaded.listener.hrtf(), direction));
}

impl ListeningTest {
    /// The panel on the left. Returns whether the test goes on.
    pub fn controls(&mut self, ui: &mut Ui, cx: &mut Cx) -> bool {
        widgets::section(ui, "Be the listener");
        let name = cx.loaded.listener.hrtf().name();
        ui.label(format!("You hear the sounds through the ears of {name}."));
        ui.checkbox(&mut self.is_own_hrtf, "This HRTF is my own");
        controls::listen::volume(ui, cx);
        let saved = match &self.stage {
            Stage::Check => None,
            Stage::Trials(experiment) => Some(experiment.path()),
            Stage::Results(path, _) => Some(path.as_path()),
        };
        if let Some(path) = saved {
            widgets::section(ui, "Each answer is saved at once in");
            ui.add(
                egui::Label::new(RichText::new(path.display().to_string()).small()).wrap().selectable(true),
            );
        }
        ui.add_space(8.0);
        !ui.button("Back to the lessons").clicked()
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        match &self.stage {
            Stage::Check => self.check(ui, cx),
            Stage::Trials(_) => self.trials(ui, cx),
            Stage::Results(path, real) => self.results(ui, cx, path.clone(), real.clone()),
        }
    }

    fn check(&mut self, ui: &mut Ui, cx: &mut Cx) {
        ui.heading(RichText::new("First, check your headphones").strong());
        ui.label("Play the sound, set a comfortable volume, and say which side it came from.");
        if ui.button("▶ Play the sound").clicked() {
            let side = *self.checked_side.get_or_insert(Ear::BOTH[moment() as usize % 2]);
            let place =
                if side == Ear::Left { Direction::LEFT } else { Direction::LEFT.mirrored_left_right() };
            play(cx, nearest(cx.loaded.listener.hrtf().directions(), place));
        }
        let answers = ui.add_enabled_ui(self.checked_side.is_some(), |ui| {
            ui.horizontal(|ui| Ear::BOTH.map(|ear| ui.button(format!("From the {}", ear.name())).clicked()))
        });
        if let Some(heard) = Ear::BOTH.into_iter().find(|&ear| answers.inner.inner[ear as usize]) {
            self.is_reversed = self.checked_side.take() != Some(heard);
            if !self.is_reversed {
                self.start(cx);
            }
        }
        if self.is_reversed {
            widgets::caution(
                ui,
                "It was played from the other side. Turn your headphones round, and try again.",
            );
        }
    }

    fn start(&mut self, cx: &mut Cx) {
        let path = cx.data_folder.join(format!("listening-test-{}.csv", moment()));
        let folder = std::fs::create_dir_all(cx.data_folder)
            .map_err(|error| crate::Error::from(error).in_file(cx.data_folder));
        match folder.and_then(|()| Experiment::start(cx.loaded.listener.hrtf(), &path, 1, moment())) {
            Ok(experiment) => {
                experiment.next_target().inspect(|&first| play(cx, first));
                self.stage = Stage::Trials(Box::new(experiment));
            }
            Err(error) => cx.act(Action::Refuse(error.to_string())),
        }
    }

    fn trials(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let Stage::Trials(experiment) = &mut self.stage else { return };
        let Some(target) = experiment.next_target() else {
            let real = RealTrials::new(Group { key: Vec::new(), trials: experiment.test_trials().to_vec() });
            self.stage = Stage::Results(experiment.path().to_owned(), Same(Arc::new(real)));
            return ui.ctx().request_repaint();
        };
        let (done, feedback) = (
            experiment.answered().len(),
            experiment.answered().last().copied().filter(|_| self.shows_feedback),
        );
        let mut answer = None;
        let rect = layout::toolbar(ui, |ui| {
            let button = if feedback.is_some() {
                widgets::primary(ui, "Next sound")
            } else {
                ui.button("▶ Play again")
            };
            if button.clicked() {
                self.shows_feedback = false;
                play(cx, target);
            }
            let confirm =
                self.pointer.filter(|_| feedback.is_none()).map(|_| ui.button("Answer here (Enter)"));
            if confirm.is_some_and(|button| {
                button.clicked() || ui.input(|input| input.key_pressed(egui::Key::Enter))
            }) {
                answer = self.pointer;
            }
            // The bar's track would otherwise have the colour of the canvas.
            ui.visuals_mut().extreme_bg_color = Palette::of(ui).raised;
            ui.add(
                egui::ProgressBar::new(done as f32 / experiment.length() as f32)
                    .desired_width(140.0)
                    .desired_height(6.0),
            );
            controls::source::projection(ui, cx);
        });
        let title = match (feedback, done.checked_sub(PRACTICE_TRIALS)) {
            (Some(trial), _) => format!(
                "That was {}. You were {:.0}° away.",
                trial.target,
                trial.target.angle_to_deg(trial.response)
            ),
            (None, None) => {
                format!("Practice {} of {PRACTICE_TRIALS}: click where you heard the sound", done + 1)
            }
            (None, Some(tested)) => format!(
                "Sound {} of {}: click where you heard it",
                tested + 1,
                experiment.length() - PRACTICE_TRIALS
            ),
        };
        let yours = feedback
            .map(|trial| trial.response)
            .or(self.pointer)
            .map(|at| Marks::points("Your answer", Mark::Point, Ink::Real, [at]));
        let marks = yours.into_iter().chain(feedback.map(|trial| Marks::target(trial.target))).collect();
        // The legend's line is kept free, so that the map does not move under the pointer.
        let space = if feedback.is_some() || self.pointer.is_some() {
            rect
        } else {
            rect.with_max_y(rect.bottom() - 18.0)
        };
        let reaction = Plot::sphere(title, SphereMap { marks, is_main: true, ..SphereMap::default() }).show(
            ui,
            egui::Id::unique("answer"),
            space,
            0.0,
            &mut cx.scene.sphere,
        );
        cx.out.readout = reaction.readout;
        if let Some([left, up]) = reaction.stepped {
            let from = self.pointer.unwrap_or(Direction::FRONT);
            self.pointer = Some(Direction::from_azimuth_elevation_deg(
                from.signed_azimuth_deg() + 5.0 * left,
                (from.elevation_deg() + 5.0 * up).clamp(-89.0, 89.0),
            ));
        }
        if let Some(response) =
            answer.or(reaction.picked.filter(|_| reaction.is_click)).filter(|_| feedback.is_none())
        {
            experiment.respond(response).err().inspect(|error| cx.act(Action::Refuse(error.to_string())));
            (self.shows_feedback, self.pointer) = (done < PRACTICE_TRIALS, None);
            experiment.next_target().filter(|_| !self.shows_feedback).inspect(|&next| play(cx, next));
            ui.ctx().request_repaint();
        }
    }

    fn results(&mut self, ui: &mut Ui, cx: &mut Cx, path: std::path::PathBuf, real: Same<RealTrials>) {
        let key = RunKey { targets: Some(real.clone()), ..RunKey::new(&cx.loaded, &cx.scene.model, None) };
        let model = self.model.get(cx.jobs, key, None);
        ui.heading(RichText::new("How you did").strong());
        let row = |metric: Metric| {
            let text = |value: Option<f64>| metric_text(metric, value);
            let range = metric.real_listeners().map_or(String::new(), |[least, .., most]| {
                format!("{} to {}", text(Some(least)), text(Some(most)))
            });
            vec![
                metric.label().to_owned(),
                text(real.metrics[metric]),
                text(model.as_ref().ok().and_then(|model| model.metrics[metric])),
                range,
            ]
        };
        let metrics = Metric::MAIN.into_iter().chain([Metric::FrontBackError, Metric::GreatCircle]);
        TextTable(
            &["Metric", "You", "Model, at the sliders", "33 real listeners"]
                .map(|heading| Column(heading, 1.0)),
        )
        .show(ui, metrics.map(row));
        ui.horizontal(|ui| {
            if widgets::primary(ui, "Fit my answers").clicked() {
                cx.act(Action::FitTrials(path, Filter { column: "condition".into(), value: TEST_CONDITION.into() }));
            }
            let borrowed = "This HRTF is not your own, so these errors and any fit describe you with borrowed ears. The real listeners had their own.";
            (!self.is_own_hrtf).then(|| widgets::caution(ui, borrowed));
        });
        let rect: Rect = ui.available_rect_before_wrap();
        for ((place, name), dimension) in layout::columns(rect, [1.0; 2])
            .into_iter()
            .zip(["your-lateral", "your-polar"])
            .zip(Dimension::BOTH)
        {
            cx.show(ui, place, name, |_| {
                Ok(response_plot(dimension, Some(&model.clone()?.run), None, Some(&real)))
            });
        }
    }
}
