//! Drives the window as a user would, with no display.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Shape};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use pinna::gui::{App, Launch};
use pinna::scene::Scene;
use pinna::sound::Player;

/// A frame of a 60 Hz display.
pub const FRAME: Duration = Duration::from_micros(16_667);

pub struct State {
    launch: Option<Launch>,
    app: Option<App>,
    /// The longest that the interface thread has spent on a frame, as [`timed`] gives it.
    pub slowest_frame_ms: [f64; 2],
    pub clipboard: String,
}

/// The milliseconds that some work takes of this thread's processor time, and by the clock.
pub fn timed(work: impl FnOnce()) -> [f64; 2] {
    let read_ms = |clock| {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it only writes to `time`.
        unsafe { libc::clock_gettime(clock, &mut time) };
        1e3 * time.tv_sec as f64 + 1e-6 * time.tv_nsec as f64
    };
    let now = || [libc::CLOCK_THREAD_CPUTIME_ID, libc::CLOCK_MONOTONIC].map(read_ms);
    let (before, (), after) = (now(), work(), now());
    [0, 1].map(|clock| after[clock] - before[clock])
}

pub struct Window {
    pub harness: Harness<'static, State>,
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

/// A start that keeps its settings in `folder`, and looks for a sound server there.
pub fn launch(folder: &Path, file: Option<&Path>) -> Launch {
    let (settings_folder, data_folder) = (Some(folder.join("settings")), folder.join("data"));
    let player = Player::with_socket(folder.join("socket"));
    Launch { file: file.map(Path::to_owned), settings_folder, data_folder, system_dialogs: false, player }
}

impl Window {
    pub fn open(folder: &Path) -> Self {
        Self::with(launch(folder, None), [1360.0, 1000.0])
    }

    pub fn with(launch: Launch, size: [f32; 2]) -> Self {
        let frame = |ui: &mut egui::Ui, state: &mut State| {
            // Fonts that are installed in one frame arrive in the next.
            let Some(app) = &mut state.app else {
                return state.app = state.launch.take().map(|launch| App::new(ui.ctx(), launch));
            };
            let ms = timed(|| {
                app.show(&mut ui.new_child(egui::UiBuilder::new().max_rect(ui.ctx().content_rect())))
            });
            state.slowest_frame_ms = [0, 1].map(|clock| ms[clock].max(state.slowest_frame_ms[clock]));
            let commands = ui.output(|output| output.commands.clone());
            let copied = commands.into_iter().find_map(|command| {
                if let egui::OutputCommand::CopyText(text) = command { Some(text) } else { None }
            });
            copied.into_iter().for_each(|text| state.clipboard = text);
        };
        let state =
            State { launch: Some(launch), app: None, slowest_frame_ms: [0.0; 2], clipboard: String::new() };
        let mut window = Self {
            harness: Harness::builder().with_size(size).with_step_dt(0.05).build_ui_state(frame, state),
        };
        window.settle();
        window
    }

    pub fn app(&self) -> &App {
        self.harness.state().app.as_ref().unwrap()
    }

    pub fn scene(&self) -> &Scene {
        self.app().scene()
    }

    /// Draws frames until nothing is left to compute. The deadline only turns a hang into a failure.
    pub fn settle(&mut self) -> &mut Self {
        let (started, mut quiet_frames) = (Instant::now(), 0);
        while quiet_frames < 3 {
            self.harness.step();
            quiet_frames = if self.app().is_busy() { 0 } else { quiet_frames + 1 };
            if quiet_frames == 0 {
                assert!(started.elapsed() < Duration::from_secs(300), "the window is stuck");
                self.wait_for_news(Instant::now());
            }
        }
        self
    }

    /// Waits as the window would: until work has news, or the frame after one `drawn` is due.
    pub fn wait_for_news(&self, drawn: Instant) {
        while !self.app().has_news() && drawn.elapsed() < FRAME {
            std::thread::sleep(Duration::from_micros(250));
        }
    }

    /// The last control with this label, which is the one in a menu or a dialog if there are two.
    #[track_caller]
    pub fn control(&self, label: &str) -> egui_kittest::Node<'_> {
        let is_control = |node: &egui_kittest::kittest::AccessKitNode| {
            node.role() != Role::Label && node.label().as_deref() == Some(label)
        };
        let all: Vec<_> =
            self.harness.query_all_by(|_| true).filter(|node| is_control(&node.accesskit_node())).collect();
        all.into_iter()
            .last()
            .unwrap_or_else(|| panic!("there is no control “{label}” among {:?}", self.texts()))
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) -> &mut Self {
        let centre = self.control(label).rect().center();
        self.click_at(centre)
    }

    pub fn click_at(&mut self, point: Pos2) -> &mut Self {
        self.drag(point, point).settle()
    }

    pub fn button(&mut self, pos: Pos2, pressed: bool) {
        self.harness.event(Event::PointerMoved(pos));
        self.harness.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) -> &mut Self {
        self.button(from, true);
        self.harness.event(Event::PointerMoved(from.lerp(to, 0.5)));
        self.button(to, false);
        self.harness.step();
        self
    }

    /// Drags a slider to a share of its length.
    #[track_caller]
    pub fn slide(&mut self, name: &str, share: f32) -> &mut Self {
        let rail = self.rail(name);
        self.drag(rail.center(), rail.lerp_inside(egui::vec2(share, 0.5))).settle()
    }

    #[track_caller]
    pub fn rail(&self, name: &str) -> Rect {
        self.harness.get_by_role_and_label(Role::Slider, name).rect()
    }

    #[track_caller]
    pub fn select(&mut self, list: &str, entry: &str) -> &mut Self {
        let centre = self.harness.get_by_role_and_label(Role::ComboBox, list).rect().center();
        self.click_at(centre).click(entry)
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle()
    }

    /// Replaces the text of the field that has the focus, and presses Enter.
    pub fn enter(&mut self, text: impl AsRef<Path>) -> &mut Self {
        self.press(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.as_ref().display().to_string()));
        self.press(Modifiers::NONE, Key::Enter)
    }

    pub fn open_path(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.press(Modifiers::COMMAND, Key::L).enter(path)
    }

    pub fn drop_files(&mut self, paths: &[&Path]) -> &mut Self {
        self.harness
            .input_mut()
            .dropped_files
            .extend(paths.iter().map(|&path| Arc::new(Dropped(path.to_owned())) as egui::DroppedFileHandle));
        self.harness.step();
        self
    }

    /// All that the last frame drew, each shape with the rectangle that it is clipped to.
    pub fn shapes(&self) -> Vec<(&Shape, Rect)> {
        fn flatten<'a>(shape: &'a Shape, clip: Rect, all: &mut Vec<(&'a Shape, Rect)>) {
            match shape {
                Shape::Vec(shapes) => shapes.iter().for_each(|shape| flatten(shape, clip, all)),
                shape => all.push((shape, clip)),
            }
        }
        let mut all = Vec::new();
        self.harness
            .output()
            .shapes
            .iter()
            .for_each(|clipped| flatten(&clipped.shape, clipped.clip_rect, &mut all));
        all
    }

    /// Each piece of text that was drawn, with its place.
    pub fn placed_texts(&self) -> Vec<(String, Rect)> {
        let text = |(shape, _): (&Shape, Rect)| {
            if let Shape::Text(text) = shape {
                Some((text.galley.text().to_owned(), text.visual_bounding_rect()))
            } else {
                None
            }
        };
        self.shapes().into_iter().filter_map(text).collect()
    }

    pub fn texts(&self) -> Vec<String> {
        self.placed_texts().into_iter().map(|(text, _)| text).collect()
    }

    pub fn shows(&self, part: &str) -> bool {
        self.texts().iter().any(|text| text.contains(part))
    }

    #[track_caller]
    pub fn assert_shows(&self, part: &str) {
        assert!(self.shows(part), "“{part}” is not among {:?}", self.texts());
    }

    /// The number on the tile with this label.
    #[track_caller]
    pub fn tile(&self, label: &str) -> f64 {
        let texts = self.texts();
        let number =
            |text: &str| text.trim_end_matches(['°', '%', ' ', 'd', 'B']).replace('−', "-").parse().ok();
        let value = texts.windows(2).filter(|pair| pair[0] == label).find_map(|pair| number(&pair[1]));
        value.unwrap_or_else(|| panic!("there is no tile “{label}” among {texts:?}"))
    }

    /// The place of the plot whose title starts so.
    #[track_caller]
    pub fn plot(&self, title: &str) -> Rect {
        let is_it = |node: &egui_kittest::Node| {
            node.accesskit_node().label().is_some_and(|label| label.starts_with(title))
        };
        self.harness
            .query_all_by_role(Role::Image)
            .find(is_it)
            .unwrap_or_else(|| panic!("there is no plot “{title}” among {:?}", self.texts()))
            .rect()
    }
}
