//! The benchmark. `benches/run` starts it with the peers; `docs/performance.md` has its output.
//!
//! Each case runs in a process of its own, so that it has its own peak memory and vector width.

mod bounds;
mod cases;
#[path = "../../tests/suite/support/head.rs"]
#[allow(dead_code, reason = "shared with the tests")]
mod head;
mod inputs;
mod plain_masked;
mod tables;
#[path = "../../tests/suite/support/window.rs"]
#[allow(dead_code, reason = "shared with the tests")]
mod window;
mod window_cases;

use std::path::Path;
use std::process::Command;

/// What one case cost.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Cost {
    pub ms: f64,
    /// Until the first answer, which may be coarse.
    pub first_ms: f64,
    /// For the window, the interface thread's slowest frame: in its own processor time, and by the clock.
    pub frame_ms: [f64; 2],
    pub peak_mb: f64,
}

/// Runs a case on an HRTF in a new process, with vectors of at most `lanes`. `None` if it is refused.
pub fn measure(case: &str, hrtf: &Path, lanes: usize) -> Option<Cost> {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output =
        child.args(["case", case]).arg(hrtf).env("PINNA_MAX_LANES", lanes.to_string()).output().unwrap();
    assert!(
        output.status.success(),
        "{case} on {}: {}",
        hrtf.display(),
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The most memory that this process, or the programs that it ran, have had resident.
pub fn peak_mb(who: libc::c_int) -> f64 {
    // SAFETY: all zeros are a valid `rusage`, and `getrusage` only writes to it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(who, &mut usage);
        usage
    };
    usage.ru_maxrss as f64 * 1024.0 / 1e6
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["case", name, hrtf] => println!("{}", serde_json::json!(cases::run(name, Path::new(hrtf)))),
        ["write", count, taps, rate, path] => {
            inputs::write(count.parse().unwrap(), taps.parse().unwrap(), rate.parse().unwrap(), path)
        }
        chosen => {
            let (folder, wanted) =
                (tempfile::tempdir().unwrap(), |table: &str| chosen.is_empty() || chosen.contains(&table));
            let inputs = inputs::Inputs::new(folder.path());
            println!(
                "{} threads, vectors of {} lanes",
                rayon::current_num_threads(),
                pinna::numeric::simd::lanes()
            );
            let all = [
                ("targets", tables::targets as fn(&inputs::Inputs)),
                ("features", tables::features),
                ("window", tables::window),
                ("scaling", tables::scaling),
                // Last, since it runs in this process, and a child's peak memory starts from its parent's.
                ("bounds", bounds::table),
            ];
            all.into_iter().filter(|table| wanted(table.0)).for_each(|(_, print)| print(&inputs));
            if chosen.contains(&"soak") {
                window_cases::soak(&inputs);
            }
        }
    }
}
