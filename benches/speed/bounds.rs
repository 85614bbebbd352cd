//! The hot kernels against the processor's measured rate of multiply-adds.

use std::hint::black_box;
use std::time::Instant;

use pinna::model::{Design, FeatureOptions, Features, Listener, Simulation, Stimulus};
use pinna::numeric::simd;
use pinna::progress::Unwatched;
use pinna::{Hrtf, masked};
use pulp::{Arch, Simd, WithSimd};

use crate::cases::at_end;
use crate::inputs::Inputs;
use crate::tables::{AVX2, WIDEST, heading, time};

/// Nothing but independent `f32` multiply-adds.
struct Peak(usize);

impl WithSimd for Peak {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let factor = simd.splat_f32s(black_box(0.5));
        let mut chains = black_box([factor; 12]);
        for _ in 0..self.0 / (12 * S::F32_LANES) {
            for chain in &mut chains {
                *chain = simd.mul_add_e_f32s(*chain, factor, factor);
            }
        }
        chains.iter().map(|&chain| simd.reduce_sum_f32s(chain)).sum()
    }
}

/// Does `count` of them on all threads, at the width that pinna is using.
fn multiply_adds(count: usize) -> Vec<f32> {
    let mut arch = Arch::new();
    #[cfg(target_arch = "x86_64")]
    if simd::lanes() == AVX2 {
        arch = pulp::x86::V3::try_new().map_or(arch, Arch::V3);
    }
    rayon::broadcast(|threads| arch.dispatch(Peak(count / threads.num_threads())))
}

type Work<'a> = &'a (dyn Fn() + Sync);

/// The fastest time of each, taking at least three turns and eight seconds, so that all meet the same machine.
fn best_ms<const N: usize>(works: [Work; N]) -> [f64; N] {
    let (started, mut best) = (Instant::now(), [f64::INFINITY; N]);
    for _ in (0..).take_while(|&turn| turn < 3 || started.elapsed().as_secs() < 8) {
        for (work, best) in works.iter().zip(&mut best) {
            let start = Instant::now();
            work();
            *best = best.min(1e3 * start.elapsed().as_secs_f64());
        }
    }
    best
}

/// Of the default experiment: 20,000 steps of training, and the presentations that test a network.
fn network_multiply_adds() -> f64 {
    let (inputs, hidden, outputs) = (312.0, 50.0, 30.0);
    let layers = [(inputs + 1.0) * hidden, (hidden + 1.0) * outputs];
    // An exponential takes nine in `f64`, at half the rate. Noise and scaling take two for each input.
    let forwards = layers[0] + layers[1] + 18.0 * (hidden + outputs) + 2.0 * inputs;
    let step = 64.0 * (forwards + layers[0] + 2.0 * layers[1]) + 5.0 * (layers[0] + layers[1]);
    20_000.0 * step + 144.0 * (3.0 * 50.0 + 10.0 * 24.0) * forwards
}

pub fn table(_: &Inputs) {
    let kemar = Listener::new(Hrtf::kemar()).unwrap();
    let ring = |hz: &f64| 14.0 * 44_100.0 / (std::f64::consts::TAU * 1.0186 * (24.7 + hz / 9.265));
    let samples: f64 = kemar.features().frequencies_hz()[..27].iter().map(|hz| 512.0 + ring(hz)).sum();
    let [more, fewer] = [128, 64].map(|repetitions| {
        let design = Design { repetitions, ..Design::default() };
        let simulation = Simulation::new(&kemar, Stimulus::own(&kemar), design).unwrap();
        move || _ = black_box(simulation.estimates(&at_end(1), &Unwatched).unwrap())
    });
    let [all_bands, one_band] = [700.0, 18_000.0].map(|low| {
        let (hrtf, options) =
            (kemar.hrtf(), FeatureOptions { spectral_range_hz: [low, 18_000.0], ..Default::default() });
        move || _ = black_box(Features::of(hrtf, &options).unwrap())
    });
    let ears = || masked::Periphery::new(kemar.hrtf()).unwrap();
    let in_noise = |ears: &masked::Periphery| {
        _ = black_box(masked::run(ears, &Default::default(), 0, &Unwatched, &|_| {}).unwrap())
    };
    // Ears that have been used remember their patterns, which leaves the network's work.
    let used = ears();
    in_noise(&used);
    let (from_cold, network) = (|| in_noise(&ears()), || in_noise(&used));
    // Each is a label, its threads, the work, work whose time is not the kernel's, and the multiply-adds between them.
    let all = rayon::current_num_threads();
    let kernels: [(&str, usize, Work, Work, f64); 4] = [
        (
            "Search, nothing pruned: 3 per trial and template direction",
            all,
            &more,
            &fewer,
            3.0 * 64.0 * 710.0 * 2_112.0,
        ),
        ("Filter bank: 15 per sample and band", all, &all_bands, &one_band, 15.0 * 1_420.0 * samples),
        (
            "Binaural patterns, one thread: 2 per tap, 11 per hair cell's sample",
            1,
            &from_cold,
            &network,
            2.0 * 2.6e10 + 11.0 * 4.0e9,
        ),
        (
            "Network, one thread: its products, exponentials and optimiser",
            1,
            &network,
            &|| {},
            network_multiply_adds(),
        ),
    ];
    heading(&[
        "Kernel, and its multiply-adds",
        "Bound",
        "Measured",
        "Ratio",
        "AVX2 bound",
        "Measured",
        "Ratio",
    ]);
    for (label, threads, work, overhead, count) in kernels {
        let [widest, avx2] = [WIDEST, AVX2].map(|lanes| {
            let peak = || _ = black_box(multiply_adds(count as usize));
            let [bound, whole, rest] = simd::restricted(lanes, threads, || best_ms([&peak, work, overhead]));
            format!("{} | {} | {:.1}×", time(bound), time(whole - rest), (whole - rest) / bound)
        });
        println!("| {label} | {widest} | {avx2} |");
    }
}
