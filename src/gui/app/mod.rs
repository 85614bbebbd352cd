//! The window's frame around the workspaces: what is open, the menus, messages and dialogs.

mod actions;
mod bars;
mod chooser;
mod dialogs;
mod document;
mod errands;
mod history;
mod memory;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::{Panel, Ui};

use super::audio::Audio;
use super::command::Command;
use super::context::{Action, Cx, Outbox, Purpose};
use super::jobs::{Drawing, Jobs, Same};
use super::widgets::{self, layout};
use super::workspaces::{self, Lecture, Turn, View};
use super::{Launch, theme};
use crate::Error;
use crate::scene::{Choice, Loaded, Scene, Workspace};
use dialogs::Dialog;
use document::{Arrival, Document};
use errands::Errand;
use history::History;
use memory::Memory;

/// How much larger everything is in presentation mode.
const PRESENTATION_ZOOM: f32 = 1.3;

pub struct App {
    ctx: egui::Context,
    jobs: Jobs,
    document: Document,
    history: History,
    memory: Memory,
    /// One for each of [`Workspace::ALL`].
    views: Vec<Box<dyn View>>,
    /// The lesson in progress, and the files that were open before it.
    lecture: Option<(Lecture, Option<Arc<Loaded>>)>,
    is_presenting: bool,
    audio: Audio,
    errands: Vec<Errand>,
    dialog: Option<Dialog>,
    error: Option<String>,
    notices: Vec<String>,
    /// What was last done, for the status bar until the next click.
    receipt: Option<String>,
    out: Outbox,
    data_folder: PathBuf,
    system_dialogs: bool,
}

fn new_views() -> Vec<Box<dyn View>> {
    Workspace::ALL.iter().copied().map(workspaces::create).collect()
}

impl App {
    /// Sets up the context, and starts opening the launch's file or the last state.
    pub fn new(ctx: &egui::Context, launch: Launch) -> Self {
        theme::install(ctx);
        let mut notices = Vec::new();
        let (memory, last) = Memory::recall(launch.settings_folder, &mut notices);
        ctx.set_theme(memory.theme());
        let mut app = Self {
            ctx: ctx.clone(),
            jobs: Jobs::new(ctx),
            document: Document::default(),
            history: History::default(),
            memory,
            views: new_views(),
            lecture: None,
            is_presenting: false,
            audio: Audio::new(launch.player),
            errands: Vec::new(),
            dialog: None,
            error: None,
            notices,
            receipt: None,
            out: Outbox::default(),
            data_folder: launch.data_folder,
            system_dialogs: launch.system_dialogs,
        };
        match launch.file {
            Some(file) => app.use_file(Purpose::Any, file),
            None => app.document.open_scene(last.unwrap_or_default()),
        }
        app
    }

    /// What the window shows.
    pub fn scene(&self) -> &Scene {
        &self.document.scene
    }

    /// Whether anything is still being computed, read or written.
    pub fn is_busy(&self) -> bool {
        self.jobs.is_busy() || self.document.is_opening() || !self.errands.is_empty()
    }

    /// Whether the last frame lacked even a first look at something that was asked for.
    pub fn is_behind(&self) -> bool {
        self.jobs.is_behind() || self.document.is_opening()
    }

    /// Whether some work has given its first answer or ended since the last frame.
    pub fn has_news(&self) -> bool {
        self.jobs.has_news()
    }

    /// Keeps the processors free for a frame, until the result is dropped.
    pub fn hold_work(&self) -> Drawing {
        self.jobs.draw()
    }

    /// Draws one frame, and does what the user asked for in it.
    pub fn show(&mut self, ui: &mut Ui) {
        let was_cancelled = self.jobs.begin_frame();
        self.receipt.take_if(|_| ui.input(|input| input.pointer.any_pressed()));
        self.take_input();
        self.finish_errands();
        self.document.poll(&self.jobs).into_iter().for_each(|arrival| self.arrive(arrival));

        let last = std::mem::take(&mut self.out);
        if !(self.is_presenting && self.lecture.is_some()) {
            self.menu_bar(ui);
            self.status_bar(ui, &last, was_cancelled);
        }
        self.banners(ui);
        match self.document.loaded.clone() {
            Some(loaded) => self.show_workspace(ui, loaded),
            None => layout::centre(ui, |ui| self.empty_state(ui)),
        }
        self.show_dialog();

        let actions = std::mem::take(&mut self.out.actions);
        // The status bar was drawn before the workspace had its say, and an action changes what is shown.
        if !actions.is_empty() || (&last.status, &last.readout) != (&self.out.status, &self.out.readout) {
            ui.ctx().request_repaint();
        }
        actions.into_iter().for_each(|action| self.perform(action));
        // Files that were asked for in this frame start loading in it.
        if let Some(arrival) = self.document.poll(&self.jobs) {
            self.arrive(arrival);
            ui.ctx().request_repaint();
        }
        self.play_wanted_sound();
        self.remember();
        if self.jobs.is_busy() {
            ui.ctx().request_repaint_after(Duration::from_millis(100));
        }
    }

    fn take_input(&mut self) {
        let dropped: Vec<PathBuf> = self
            .ctx
            .input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        if !dropped.is_empty() {
            self.take_drop(dropped);
        }
        if self.dialog.is_none() {
            Command::pressed(&self.ctx).inspect(|&command| self.run(command));
            if self.is_presenting && self.ctx.input(|input| input.key_pressed(egui::Key::Escape)) {
                self.run(Command::Present);
            }
        }
    }

    fn arrive(&mut self, arrival: Arrival) {
        match arrival {
            Arrival::Opened { before, now } => {
                if before
                    .as_ref()
                    .is_none_or(|before| !Arc::ptr_eq(before.listener.hrtf(), now.listener.hrtf()))
                {
                    // Dropping the old results is what keeps them from ever standing under the new file's name.
                    self.views = new_views();
                    self.ctx.send_viewport_cmd(egui::ViewportCommand::Title(format!(
                        "{} – pinna",
                        now.listener.hrtf().name()
                    )));
                }
                let (old, new) = (before.map(|before| before.notices()).unwrap_or_default(), now.notices());
                self.notices.retain(|notice| new.contains(notice) || !old.contains(notice));
                self.notices.extend(new.into_iter().filter(|notice| !old.contains(notice)));
                now.setup.hrtf.iter().for_each(|file| self.memory.add_recent(&file.path));
            }
            Arrival::Refused { error, scene } => match (&*error, scene) {
                (Error::InFile { path, cause }, Some(scene))
                    if matches!(**cause, Error::Changed | Error::Io(_)) =>
                {
                    self.dialog = Some(Dialog::Missing {
                        scene,
                        path: path.clone(),
                        cause: cause.to_string(),
                        exists: matches!(**cause, Error::Changed),
                    });
                }
                _ => self.fail(&error),
            },
        }
    }

    fn show_workspace(&mut self, ui: &mut Ui, loaded: Arc<Loaded>) {
        let view = &mut self.views[self.document.scene.workspace as usize];
        let mut cx = Cx {
            scene: &mut self.document.scene,
            loaded: Same(loaded),
            jobs: &self.jobs,
            audio: &mut self.audio,
            out: &mut self.out,
            data_folder: &self.data_folder,
            in_lesson: self.lecture.is_some(),
        };
        let turn = self.lecture.as_mut().map(|(lecture, _)| lecture.show(ui, &mut cx, self.is_presenting));
        ui.push_id(cx.scene.workspace, |ui| {
            if turn.is_none() {
                layout::side_panel(ui, Panel::left("controls"), layout::controls_width(ui), |ui| {
                    view.controls(ui, &mut cx)
                });
            }
            view.results(ui, &mut cx);
        });
        match turn {
            Some(Turn::Show) => self.show_step(),
            Some(Turn::Leave) => self.leave_lesson(),
            Some(Turn::Stay) | None => {}
        }
    }

    fn empty_state(&mut self, ui: &mut Ui) {
        ui.add_space(0.35 * ui.available_height());
        ui.vertical_centered(|ui| {
            if self.is_busy() {
                return drop(widgets::hint(ui, "Opening…"));
            }
            ui.heading(egui::RichText::new("No HRTF is open").strong());
            ui.label("Drop a SOFA file here, or choose one.");
            widgets::primary(ui, Command::Open.label())
                .clicked()
                .then(|| self.out.actions.push(Action::Run(Command::Open)));
            ui.button(Command::OpenBuiltIn.label())
                .clicked()
                .then(|| self.out.actions.push(Action::Run(Command::OpenBuiltIn)));
        });
    }

    /// Once the user's hands rest, records the scene for undo and for the next launch.
    fn remember(&mut self) {
        if self.jobs.hands_rest() && self.document.loaded.is_some() && !self.document.is_opening() {
            let own = self.lecture.as_ref().map_or(&self.document.scene, |(lecture, _)| &lecture.interrupted);
            self.history.record(own);
            self.notices.extend(self.memory.store(&self.jobs, own));
        }
    }

    fn fail(&mut self, error: &Error) {
        if !matches!(error, Error::Cancelled) {
            self.error = Some(widgets::sentence(&error.to_string()));
        }
    }

    /// Waits a little for files that are still being written, before the program ends.
    pub fn finish_saving(&mut self) {
        self.views.clear();
        for _ in 0..500 {
            self.jobs.begin_frame();
            if !self.jobs.is_busy() {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
