//! The benchmark's tables, in Markdown.

use std::collections::HashMap;
use std::path::Path;

use crate::inputs::Inputs;
use crate::{Cost, measure};

pub const WIDEST: usize = 16;
pub const AVX2: usize = 8;

/// The published fits take 1,000 to 2,500 s. The peer's is too slow to run, so the lower figure stands in.
const PUBLISHED_FIT_MS: f64 = 1e6;

pub fn time(ms: f64) -> String {
    match ms {
        ..10.0 => format!("{ms:.1} ms"),
        ..1e3 => format!("{ms:.0} ms"),
        ..1e4 => format!("{:.1} s", ms / 1e3),
        _ => format!("{:.0} s", ms / 1e3),
    }
}

pub fn heading(columns: &[&str]) {
    println!("\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

fn peers(hrtf: &Path) -> HashMap<String, f64> {
    let mut python =
        std::process::Command::new(std::env::var_os("PINNA_PYTHON").expect("benches/run installs the peers"));
    std::env::vars()
        .filter(|(name, _)| name.starts_with("OPENBLAS_"))
        .for_each(|(name, _)| _ = python.env_remove(name));
    let output = python
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/speed/peers.py"))
        .arg(hrtf)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_str(String::from_utf8_lossy(&output.stdout).lines().last().unwrap()).unwrap()
}

pub fn targets(inputs: &Inputs) {
    let (peers, kemar, sonicom) = (peers(&inputs.kemar), &inputs.kemar, &inputs.sonicom());
    let rows = [
        ("Features", "features", kemar, peers["features"], 10),
        ("Template, `shmax`", "shmax", kemar, peers["shmax"], 40),
        ("Template, `barycentric`", "barycentric", kemar, peers["barycentric"], 2_000),
        ("Inference, 710 × 50, from cold", "inference", kemar, peers["inference"], 3_000),
        ("**A slider move**, 710 × 200", "slider:200", kemar, peers["slider"], 5_000),
        ("The same, against NumPy's inference alone", "slider:200", kemar, peers["numpy"], 12),
        ("`pinna simulate FILE`, whole process", "pinna simulate HRTF", kemar, peers["process"], 150),
        ("One likelihood, 8,192 draws against 200", "likelihood", kemar, peers["likelihood"], 300),
        ("A fit with intervals, against the published time", "real fit", sonicom, PUBLISHED_FIT_MS, 500),
        (
            "In noise, against plain scalar Rust",
            "masked",
            kemar,
            measure("plain masked", kemar, WIDEST).unwrap().ms,
            10,
        ),
    ];
    heading(&["Work", "Peer", "pinna", "Ratio", "With AVX2", "Ratio", "Target", "Peak memory"]);
    for (label, case, hrtf, peer_ms, target) in rows {
        let costs = [WIDEST, AVX2].map(|lanes| measure(case, hrtf, lanes).unwrap());
        let [widest, avx2] = costs.map(|cost| {
            let ratio = (peer_ms / cost.ms) as u64;
            format!(
                "{} | {}×{}",
                time(cost.ms),
                indicatif::HumanCount(ratio),
                if ratio < target { " **missed**" } else { "" }
            )
        });
        println!(
            "| {label} | {} | {widest} | {avx2} | {}× | {:.0} MB |",
            time(peer_ms),
            indicatif::HumanCount(target),
            costs[0].peak_mb
        );
    }
}

/// A row for each case and a column for each input.
fn over_inputs(inputs: &Inputs, corner: &str, cases: &[(&str, &str)], cell: fn(Cost) -> String) {
    let spread = inputs.spread();
    heading(
        &[corner]
            .into_iter()
            .chain(spread.iter().map(|input| input.0))
            .chain(["Peak MB"])
            .collect::<Vec<_>>(),
    );
    for (label, case) in cases {
        let costs: Vec<Option<Cost>> = spread.iter().map(|(_, hrtf)| measure(case, hrtf, WIDEST)).collect();
        let cells: Vec<String> = costs.iter().map(|cost| cost.map_or("refused".into(), cell)).collect();
        let [least, most] =
            pinna::numeric::statistics::extent(costs.iter().flatten().map(|cost| cost.peak_mb)).unwrap();
        println!("| {label} | {} | {least:.0}–{most:.0} |", cells.join(" | "));
    }
}

pub fn features(inputs: &Inputs) {
    let library = [
        ("Open the file", "open"),
        ("Features", "features"),
        ("Health check", "health"),
        ("Template, `auto`", "auto"),
        ("Template, `sh`", "sh"),
        ("Template, `barycentric`", "barycentric"),
        ("Template, `barumerli2023`", "barumerli2023"),
        ("Slider move, 200 repetitions", "slider:200"),
        ("… all sliders lowest", "sliders lowest"),
        ("… all sliders highest", "sliders highest"),
        ("Mean of 200 posteriors", "posterior"),
        ("Other ears, with a notch", "other ears"),
        ("Sweep, 25 points", "sweep:25"),
        ("Fit, 297 trials", "fit:297"),
        ("Render a sound", "sound"),
        ("In noise, one pattern", "pattern"),
    ];
    over_inputs(inputs, "Library", &library, |cost| time(cost.ms));
    let commands = [
        ("`info`", "pinna info HRTF"),
        ("`features`", "pinna features HRTF"),
        ("`template`", "pinna template HRTF"),
        ("`posterior`", "pinna posterior HRTF --direction 30,20"),
        ("`simulate`", "pinna simulate HRTF"),
        ("`simulate -o`", "pinna simulate HRTF -o out.csv"),
        ("`metrics`, 3,000 trials", "pinna metrics TRIALS"),
        ("`fit`, 3,000 trials", "pinna fit HRTF --trials TRIALS"),
        ("`recover`, one listener", "pinna recover HRTF --listeners 1"),
        ("`sweep`, 14 points", "pinna sweep HRTF --vary sigma-spectral=2:15:14"),
        ("`rank`, one file", "pinna rank HRTF HRTF"),
        ("`masked`", "pinna masked HRTF"),
        ("`figure`, PNG", "pinna figure HRTF --view posterior -o out.png"),
    ];
    over_inputs(inputs, "Command", &commands, |cost| time(cost.ms));
}

pub fn window(inputs: &Inputs) {
    let actions = [
        ("Open a file", "window open"),
        ("Drag Spectrum", "window slider Spectrum"),
        ("Drag Pointing", "window slider Pointing"),
        ("Drag the source", "window plot Posterior"),
        ("Drag Spectrum, map of errors", "window errors > slider Spectrum"),
        ("Turn the globe", "window globe > plot Posterior"),
        ("Drag Spectrum, pinned, 3,000 real trials", "window trials > Explore > Pin > slider Spectrum"),
        ("Sweep", "window click Sweep"),
        ("HRTF: show it", "window click HRTF"),
        ("HRTF: scrub bands", "window HRTF > slider Band"),
        ("HRTF: scrub planes", "window HRTF > slider Lateral angle"),
        ("HRTF: drag Spectrum, confusions", "window HRTF > Confusions > slider Spectrum"),
        ("Compare: drag the scale", "window Compare > slider Frequency scale"),
        ("Compare: drag Spectrum", "window Compare > slider Spectrum"),
        ("Fit, with its likelihood map", "window Fit > click Fit these trials"),
        ("In noise: drag the SNR", "window In noise > slider Signal to noise"),
    ];
    over_inputs(inputs, "Window", &actions, |cost| {
        format!("{:.0} → {:.0} ({:.1}/{:.1})", cost.first_ms, cost.ms, cost.frame_ms[0], cost.frame_ms[1])
    });
}

pub fn scaling(inputs: &Inputs) {
    let ([few, many, short, long], sonicom) = (
        [(800, 256), (8_000, 256), (800, 500), (800, 5_000)]
            .map(|(count, taps)| inputs.made_up(count, taps, 48_000)),
        inputs.sonicom(),
    );
    let pairs = [
        ("800 → 8,000 directions, `simulate`", ("pinna simulate HRTF", &few), ("pinna simulate HRTF", &many)),
        ("800 → 8,000 directions, template", ("auto", &few), ("auto", &many)),
        ("800 → 8,000 directions, slider", ("slider:200", &few), ("slider:200", &many)),
        ("500 → 5,000 taps, `simulate`", ("pinna simulate HRTF", &short), ("pinna simulate HRTF", &long)),
        ("200 → 2,000 repetitions, slider", ("slider:200", &sonicom), ("slider:2000", &sonicom)),
        ("2,000 → 20,000 grid points, template", ("auto:2000", &sonicom), ("auto:20000", &sonicom)),
        (
            "2,000 → 20,000 grid points, slider",
            ("slider on a grid:2000", &sonicom),
            ("slider on a grid:20000", &sonicom),
        ),
        ("300 → 3,000 trials, fit", ("fit:300", &sonicom), ("fit:3000", &sonicom)),
        ("300 → 3,000 trials, metrics", ("metrics:300", &sonicom), ("metrics:3000", &sonicom)),
        ("20 → 200 files, rank", ("rank:20", &sonicom), ("rank:200", &sonicom)),
        ("25 points → 15 × 15, sweep", ("sweep:25", &sonicom), ("map:15", &sonicom)),
    ];
    heading(&["Ten times the size", "Small", "Large", "Ratio", "Peak memory"]);
    for (label, small, large) in pairs {
        let [small, large] = [small, large].map(|(case, hrtf)| measure(case, hrtf, WIDEST).unwrap());
        println!(
            "| {label} | {} | {} | {:.1}× | {:.0} → {:.0} MB |",
            time(small.ms),
            time(large.ms),
            large.ms / small.ms,
            small.peak_mb,
            large.peak_mb
        );
    }
}
