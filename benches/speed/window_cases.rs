//! What is timed in the window, with no display: from the input to the last frame that it causes.
//!
//! A frame is laid out and tessellated as on screen. Only the graphics driver's share is missing.

use std::path::Path;
use std::time::Instant;

use egui::{Event, Key, Modifiers, Rect, vec2};
use pinna::gui::App;
use pinna::numeric::statistics::quantile;

use crate::inputs::Inputs;
use crate::window::{FRAME, Window, launch, timed};
use crate::{Cost, peak_mb};

struct Timed {
    window: Window,
    /// The slowest frame so far, in processor time and by the clock.
    slowest_ms: [f64; 2],
}

impl Timed {
    fn new(hrtf: &Path, folder: &Path) -> Self {
        let launch = pinna::gui::Launch { settings_folder: None, ..launch(folder, Some(hrtf)) };
        Self { window: Window::with(launch, [1920.0, 1080.0]), slowest_ms: [0.0; 2] }
    }

    fn frame(&mut self) {
        let _hold = self.window.app().hold_work();
        let harness = &mut self.window.harness;
        harness.state_mut().slowest_frame_ms = [0.0; 2];
        harness.step();
        let (shapes, laying_out) = (harness.output().shapes.clone(), harness.state().slowest_frame_ms);
        let tessellating = timed(|| _ = std::hint::black_box(harness.ctx.tessellate(shapes, 1.0)));
        self.slowest_ms =
            [0, 1].map(|clock| self.slowest_ms[clock].max(laying_out[clock] + tessellating[clock]));
    }

    /// Draws at 60 Hz, and whenever there is news, for as long as the window `is_unfinished`.
    fn draw_while(&mut self, is_unfinished: impl Fn(&App) -> bool) {
        loop {
            let drawn = Instant::now();
            self.frame();
            if !is_unfinished(self.window.app()) {
                return;
            }
            self.window.wait_for_news(drawn);
        }
    }

    /// The milliseconds from `started` until everything has a first answer, and until all is final.
    fn finish(&mut self, started: Instant) -> [f64; 2] {
        self.draw_while(App::is_behind);
        let first = ms_since(started);
        if self.window.app().is_busy() {
            self.draw_while(App::is_busy);
        }
        [first, ms_since(started)]
    }

    /// Drags across a rectangle, and returns the median times of [`Self::finish`] for a move.
    ///
    /// The pointer moves on once it has an answer. It lets go with every fourth move, which times the
    /// final result, and once it pauses, so that a move interrupts the work on that.
    fn drag(&mut self, across: Rect) -> [f64; 2] {
        let point = |step: u32| across.lerp_inside(vec2(0.3 + 0.025 * step as f32, 0.45));
        let mut times = [Vec::new(), Vec::new()];
        self.window.button(point(0), true);
        self.finish(Instant::now());
        self.slowest_ms = [0.0; 2];
        for step in 1..=20 {
            let started = Instant::now();
            self.window.harness.event(Event::PointerMoved(point(step)));
            if step % 4 == 0 {
                self.frame();
                self.window.button(point(step), false);
                times[1].push(self.finish(started)[1]);
                self.window.button(point(step), true);
                self.finish(started);
            } else {
                self.draw_while(App::is_behind);
                times[0].push(ms_since(started));
                std::thread::sleep(
                    if step == 10 { 7 * FRAME } else { FRAME }.saturating_sub(started.elapsed()),
                );
            }
        }
        self.window.button(point(20), false);
        times.map(|times| quantile(times, 0.5).unwrap())
    }

    fn click(&mut self, label: &str) -> [f64; 2] {
        let centre = self.window.control(label).rect().center();
        let started = Instant::now();
        [true, false].into_iter().for_each(|pressed| self.window.button(centre, pressed));
        // A click takes effect in the frame after its own.
        self.frame();
        self.finish(started)
    }
}

fn ms_since(start: Instant) -> f64 {
    1e3 * start.elapsed().as_secs_f64()
}

/// An action is some controls to click, then what is timed: `slider NAME`, `plot TITLE`, `click NAME` or `open`.
pub fn run(action: &str, hrtf: &Path, folder: &Path) -> Cost {
    let mut timed = Timed::new(hrtf, folder);
    let (before, last) = action.rsplit_once(" > ").unwrap_or(("", action));
    for step in before.split(" > ").filter(|step| !step.is_empty()) {
        match step {
            "trials" => {
                timed.window.drop_files(&[&crate::cases::write_trials(hrtf, 3_000, folder).unwrap()]).settle()
            }
            "errors" => timed.window.select("Map", "Errors by target"),
            "globe" => timed.window.select("Projection", "Globe"),
            label => timed.window.click(label),
        };
    }
    let [first_ms, ms] = match last.split_once(' ') {
        Some(("slider", name)) => timed.drag(timed.window.rail(name)),
        Some(("plot", title)) => timed.drag(timed.window.plot(title)),
        Some(("click", label)) => timed.click(label),
        _ => {
            let started = Instant::now();
            timed.window.drop_files(&[hrtf]);
            timed.finish(started)
        }
    };
    Cost { ms, first_ms, frame_ms: timed.slowest_ms, peak_mb: peak_mb(libc::RUSAGE_SELF) }
}

/// Ten minutes of dragging and switching files, with the memory after each.
pub fn soak(inputs: &Inputs) {
    let (folder, files) = (
        tempfile::tempdir().unwrap(),
        [inputs.sonicom(), inputs.real("ari_nh12", 1_550, 256), inputs.kemar.clone()],
    );
    let (mut timed, started) = (Timed::new(&files[0], folder.path()), Instant::now());
    println!("\n| Minute | Resident memory, MB | Heap in use, MB |\n|--:|--:|--:|");
    for minute in 1..=10 {
        while started.elapsed().as_secs() < 60 * minute {
            for file in &files {
                timed.window.press(Modifiers::COMMAND, Key::Num1).drop_files(&[file]).settle();
                for (key, slider) in [
                    (Key::Num1, "Spectrum"),
                    (Key::Num2, "Band"),
                    (Key::Num3, "Frequency scale"),
                    (Key::Num5, "Signal to noise"),
                ] {
                    let rail = timed.window.press(Modifiers::COMMAND, key).rail(slider);
                    timed.drag(rail);
                }
            }
        }
        let pages: f64 =
            std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').nth(1).unwrap().parse().unwrap();
        // SAFETY: it only reads the allocator's counters.
        let heap = unsafe { libc::mallinfo2() };
        println!(
            "| {minute} | {:.0} | {:.1} |",
            pages * 4096.0 / 1e6,
            (heap.uordblks + heap.hblkhd) as f64 / 1e6
        );
    }
}
