//! The window. Nothing outside this module knows of it, and it is no part of the library's interface.

mod app;
mod audio;
mod command;
mod context;
mod controls;
mod export;
mod figure;
mod hearing;
mod jobs;
mod plot;
mod theme;
mod widgets;
mod workspaces;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use app::App;
pub use export::PNG_WIDTH;
pub use figure::{plot_names, save_figure};

use crate::sound::Player;
use crate::{Error, Result};

/// What the window starts with, and what it may touch outside itself.
pub struct Launch {
    /// What to open, in place of the last state.
    pub file: Option<PathBuf>,
    /// Where the last state and the recent files are kept. With none, nothing is.
    pub settings_folder: Option<PathBuf>,
    /// Where listening tests are saved.
    pub data_folder: PathBuf,
    /// Whether to try the system's file dialog before asking for a typed path.
    pub system_dialogs: bool,
    /// The way to the headphones.
    pub player: Player,
}

impl Launch {
    /// A start on this user's desktop. A file that does not exist is refused before any window opens.
    pub fn new(file: Option<&Path>) -> Result<Self> {
        file.iter().try_for_each(|file| {
            file.metadata().map(drop).map_err(|error| Error::from(error).in_file(file))
        })?;
        let folders = directories::ProjectDirs::from("", "", "pinna");
        Ok(Self {
            file: file.map(Path::to_owned),
            settings_folder: folders.as_ref().map(|folders| folders.config_dir().to_owned()),
            data_folder: folders.map_or_else(|| ".".into(), |folders| folders.data_dir().to_owned()),
            system_dialogs: true,
            player: Player::new(),
        })
    }
}

/// Runs the window until it is closed, or says why it cannot open.
pub fn run(launch: Launch) -> Result<(), String> {
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("pinna")
        .with_inner_size([1360.0, 820.0])
        .with_min_inner_size([960.0, 600.0]);
    let options =
        eframe::NativeOptions { viewport: viewport.with_icon(export::icon()), ..Default::default() };
    let started = eframe::run_native(
        "pinna",
        options,
        Box::new(|creation| Ok(Box::new(App::new(&creation.egui_ctx, launch)))),
    );
    // The windowing library's messages begin with a place in its own source, which is no use to anyone.
    started.map_err(|error| error.to_string().rsplit(": ").next().unwrap_or_default().to_owned())
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _frame: &mut eframe::Frame) {
        let hold = Mutex::new(Some(self.hold_work()));
        self.show(ui);
        // Painted last of all, this lets the work go on once the driver has the frame.
        let release = eframe::egui_glow::CallbackFn::new(move |_, _| drop(jobs::lock(&hold).take()));
        let rect = ui.ctx().content_rect();
        ui.ctx().debug_painter().add(egui::PaintCallback { rect, callback: Arc::new(release) });
    }

    fn on_exit(&mut self, _gl: Option<&eframe::glow::Context>) {
        self.finish_saving();
    }
}
