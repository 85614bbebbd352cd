//! The model's ears on one head: makes patterns, and remembers whole sets of them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ndarray::Array2;
use rayon::prelude::*;

use super::binaural::LAGS;
use super::grid::{TARGETS, stand_in, targets};
use super::options::{Options, SNR_RANGE_DB};
use super::patterns::{Bundle, Masker, Pattern, Trials, VALUES, Workspace, centre_and_spread};
use super::stimulus::{CHANNELS, CLICKS, NOISE, PERIOD, SAMPLES, Token, Use, target_gain};
use crate::error::check_range;
use crate::numeric::fourier::Complex64;
use crate::numeric::simd::MAX_LANES;
use crate::progress::{Meter, Unwatched};
use crate::sphere::{ANGLE_ALLOWANCE_DEG, Nearest};
use crate::{Error, Hrtf, Result};

/// A target farther than this from any measurement is poorly covered.
const POOR_MATCH_DEG: f64 = 10.0;
/// Quiet patterns that spread less than this differ only by rounding.
const LEAST_SPREAD: f64 = 1e-6;
/// The sets that are remembered: three default experiments, and never more than 85 MB.
const KEPT_SETS: usize = 39;
/// One channel of one token, for all targets, takes about as long as this many training steps.
const CHANNEL_WORK: usize = 25;
/// The bundles that the targets fill.
const BUNDLES: usize = TARGETS / MAX_LANES;

/// A set of patterns: every target in order, once for each of its tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Set {
    Quiet,
    Training { snr_db: i32 },
    Test { snr_db: i32 },
}

impl Set {
    pub(super) fn tokens(self) -> usize {
        match self {
            Self::Quiet => 1,
            Self::Training { .. } => 12,
            Self::Test { .. } => 8,
        }
    }

    /// What making or fetching the set adds to a [`Meter`].
    pub(super) fn work(self) -> usize {
        self.tokens() * CHANNELS * CHANNEL_WORK
    }
}

/// Everything that a set of patterns depends on, beside the HRTF.
#[derive(Clone, Copy, PartialEq)]
struct Recipe {
    inhibition: f32,
    tokens: usize,
    masking: Option<Masking>,
}

#[derive(Clone, Copy, PartialEq)]
struct Masking {
    snr_db: f64,
    /// An index of the measured directions.
    direction: usize,
    seed: u64,
    purpose: Use,
}

/// The least recently used come first.
type Kept = VecDeque<(Recipe, Arc<[Pattern]>)>;

/// The model up to the network's input, on one HRTF.
///
/// It remembers the patterns of recent experiments, so share one between runs: a run that changes
/// only the internal noise or the network makes no new patterns.
pub struct Periphery {
    hrtf: Hrtf,
    nearest: Nearest,
    /// Brings the largest tap to 1. The patterns ignore level, but `f32` has its limits.
    gain: f64,
    /// The measured direction of each target.
    measured: Vec<usize>,
    /// One period of every target at both ears: bundles of targets × channels.
    clicks: Vec<[[Bundle; 2]; CHANNELS]>,
    notices: Vec<String>,
    kept: Mutex<Kept>,
    patterns_made: AtomicUsize,
}

impl std::fmt::Debug for Periphery {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Periphery").field("hrtf", &self.hrtf.name()).finish_non_exhaustive()
    }
}

impl Periphery {
    /// Prepares the targets. Refuses an HRTF on which they all give the same pattern.
    pub fn new(hrtf: &Hrtf) -> Result<Self> {
        let nearest = Nearest::new(hrtf.directions());
        let measured: Vec<usize> = targets().iter().map(|&target| stand_in(&nearest, target)).collect();
        let peak = hrtf.measurements().responses.fold(0f32, |peak, tap| peak.max(tap.abs()));
        let gain = 1.0 / f64::from(peak);
        let periphery = Self {
            clicks: measured.par_chunks(MAX_LANES).map(|bundle| clicks(hrtf, bundle, gain)).collect(),
            notices: coverage_notice(hrtf, &measured).into_iter().collect(),
            hrtf: hrtf.clone(),
            nearest,
            gain,
            measured,
            kept: Mutex::default(),
            patterns_made: AtomicUsize::new(0),
        };
        periphery.quiet(&Options::default(), &Meter::new(&Unwatched, Set::Quiet.work()))?;
        Ok(periphery)
    }

    /// What the user should be told about this HRTF in this model, in whole sentences.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The index in [`Hrtf::directions`] that stands in for a target.
    ///
    /// # Panics
    /// If `target` is not an index of [`targets`].
    pub fn measured_direction(&self, target: usize) -> usize {
        self.measured[target]
    }

    /// The index in [`Hrtf::directions`] that stands in for the masker.
    pub fn masker_direction(&self, options: &Options) -> Result<usize> {
        options.validate_periphery()?;
        Ok(stand_in(&self.nearest, options.masker()))
    }

    /// How many patterns have been computed for experiments so far, rather than remembered.
    pub fn patterns_made(&self) -> usize {
        self.patterns_made.load(Ordering::Relaxed)
    }

    /// One target's pattern, channels × lags, before any internal noise. No SNR means quiet.
    ///
    /// The masker token depends only on the seed, and is one that no network is trained on.
    pub fn pattern(
        &self,
        target: usize,
        snr_db: Option<f64>,
        options: &Options,
        seed: u64,
    ) -> Result<Array2<f32>> {
        check_range("the target's number", target as f64, [0.0, (TARGETS - 1) as f64])?;
        let direction = self.masker_direction(options)?;
        let mut clicks = [(); 2].map(|()| Bundle::silent(PERIOD));
        for (channel, ears) in self.clicks[target / MAX_LANES].iter().enumerate() {
            (0..2).for_each(|ear| clicks[ear].set_lane(channel, ears[ear].lane(target % MAX_LANES)));
        }
        let mut masker = [(); 2].map(|()| Bundle::silent(SAMPLES));
        if let Some(snr_db) = snr_db {
            check_range("the SNR in dB", snr_db, SNR_RANGE_DB)?;
            let spectra = self.masker_spectra(Masking { snr_db, direction, seed, purpose: Use::Display }, 1);
            let mut fourier = NOISE.fourier();
            for (bundle, spectrum) in masker.iter_mut().zip(&spectra[0]) {
                for channel in 0..CHANNELS {
                    bundle.set_lane(channel, NOISE.filtered(spectrum, channel, &mut fourier));
                }
            }
        }
        let lanes = Workspace::new().correlate(Trials {
            target: &clicks,
            target_gain: snr_db.map_or(1.0, target_gain) as f32,
            masker: Masker::PerLane(&masker),
            inhibition: options.inhibition as f32,
        });
        Ok(Array2::from(lanes[..CHANNELS].to_vec()))
    }

    /// The quiet patterns and their spread, unless they are all alike.
    pub(super) fn quiet(&self, options: &Options, meter: &Meter) -> Result<(Arc<[Pattern]>, f64)> {
        let patterns = self.set(Set::Quiet, options, 0, meter)?;
        let (_, spread) = centre_and_spread(patterns.iter());
        if spread.is_finite() && spread >= LEAST_SPREAD {
            return Ok((patterns, spread));
        }
        Err(Error::Hrtf(format!(
            "this HRTF gives the model no cues to direction: all {TARGETS} targets sound the same to it"
        )))
    }

    /// A set of patterns, from memory if possible.
    pub(super) fn set(
        &self,
        set: Set,
        options: &Options,
        seed: u64,
        meter: &Meter,
    ) -> Result<Arc<[Pattern]>> {
        let direction = self.masker_direction(options)?;
        let masked = |snr_db: i32, purpose| Some(Masking { snr_db: snr_db.into(), direction, seed, purpose });
        let masking = match set {
            Set::Quiet => None,
            Set::Training { snr_db } => masked(snr_db, Use::Training { snr_db }),
            Set::Test { snr_db } => masked(snr_db, Use::Test { snr_db }),
        };
        let recipe = Recipe { inhibition: options.inhibition as f32, tokens: set.tokens(), masking };
        // The lock is not held while working: a cancelled run must never wait for another.
        let remembered = self.kept().iter().find(|entry| entry.0 == recipe).map(|entry| entry.1.clone());
        let patterns = match remembered {
            Some(patterns) => meter.advance(set.work()).map(|()| patterns)?,
            None => self.make(recipe, meter)?,
        };
        let mut kept = self.kept();
        kept.retain(|entry| entry.0 != recipe);
        if kept.len() == KEPT_SETS {
            kept.pop_front();
        }
        kept.push_back((recipe, patterns.clone()));
        Ok(patterns)
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The spectrum at both ears of each of the first `tokens` tokens.
    fn masker_spectra(&self, masking: Masking, tokens: usize) -> Vec<[Vec<Complex64>; 2]> {
        let noise = NOISE.at_ears(&self.hrtf, masking.direction, self.gain);
        (0..tokens).map(|index| Token::draw(masking.seed, masking.purpose, index).at_ears(&noise)).collect()
    }

    /// Each channel of each token is a job of its own, with the targets in the lanes.
    fn make(&self, recipe: Recipe, meter: &Meter) -> Result<Arc<[Pattern]>> {
        let (spectra, gain) = match recipe.masking {
            Some(masking) => (self.masker_spectra(masking, recipe.tokens), target_gain(masking.snr_db)),
            None => (vec![Default::default()], 1.0),
        };
        let jobs = (0..recipe.tokens * CHANNELS).into_par_iter().with_max_len(4);
        let parts = jobs.map_init(
            || (Workspace::new(), NOISE.fourier()),
            |(workspace, fourier), job| {
                let (token, channel) = (job / CHANNELS, job % CHANNELS);
                let masker =
                    spectra[token].each_ref().map(|ear| NOISE.filtered(ear, channel, fourier).collect());
                let part: [_; BUNDLES] = std::array::from_fn(|bundle| {
                    workspace.correlate(Trials {
                        target: &self.clicks[bundle][channel],
                        target_gain: gain as f32,
                        masker: Masker::Shared(&masker),
                        inhibition: recipe.inhibition,
                    })
                });
                meter.advance(CHANNEL_WORK).map(|()| part.concat())
            },
        );
        let parts: Vec<Vec<[f32; LAGS]>> = parts.collect::<Result<_>>()?;
        let pattern = |row: usize| {
            let mut pattern = [0.0; VALUES];
            for (lags, part) in pattern.as_chunks_mut().0.iter_mut().zip(&parts[row / TARGETS * CHANNELS..]) {
                *lags = part[row % TARGETS];
            }
            pattern
        };
        self.patterns_made.fetch_add(recipe.tokens * TARGETS, Ordering::Relaxed);
        Ok((0..recipe.tokens * TARGETS).map(pattern).collect())
    }
}

/// One period of the target in each channel and ear, with measured `directions` in the lanes.
fn clicks(hrtf: &Hrtf, directions: &[usize], gain: f64) -> [[Bundle; 2]; CHANNELS] {
    let spectra: Vec<_> = directions.iter().map(|&direction| CLICKS.at_ears(hrtf, direction, gain)).collect();
    let mut fourier = CLICKS.fourier();
    std::array::from_fn(|channel| {
        std::array::from_fn(|ear| {
            let mut bundle = Bundle::silent(PERIOD);
            for (lane, ears) in spectra.iter().enumerate() {
                bundle.set_lane(lane, CLICKS.filtered(&ears[ear], channel, &mut fourier));
            }
            bundle
        })
    })
}

fn coverage_notice(hrtf: &Hrtf, measured: &[usize]) -> Option<String> {
    let gaps_deg =
        targets().iter().zip(measured).map(|(target, &index)| target.angle_to_deg(hrtf.directions()[index]));
    let poor_deg: Vec<f64> = gaps_deg.filter(|&gap| gap > POOR_MATCH_DEG + ANGLE_ALLOWANCE_DEG).collect();
    let worst_deg = poor_deg.iter().copied().reduce(f64::max)?;
    Some(format!(
        "This set covers the model's {TARGETS} directions poorly: for {} of them the nearest measurement is \
         more than {POOR_MATCH_DEG}° away, and at worst {worst_deg:.0}°.",
        poor_deg.len()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_test_pattern_is_trained_on() {
        let (periphery, meter) = (Periphery::new(&Hrtf::kemar()).unwrap(), Meter::new(&Unwatched, 1));
        let [training, test] = [Set::Training { snr_db: 1 }, Set::Test { snr_db: 1 }]
            .map(|set| periphery.set(set, &Options::default(), 0, &meter).unwrap());
        assert_eq!([training.len(), test.len()], [12 * TARGETS, 8 * TARGETS]);
        assert!(test.iter().all(|pattern| !training.contains(pattern)));
    }

    #[test]
    fn a_single_pattern_is_the_same_as_one_of_a_set() {
        let periphery = Periphery::new(&Hrtf::kemar()).unwrap();
        let options = Options { masker_deg: [-60.0, 20.0], inhibition: 0.5, ..Options::default() };
        let direction = periphery.masker_direction(&options).unwrap();
        let masking = Some(Masking { snr_db: 2.5, direction, seed: 7, purpose: Use::Display });
        let recipe = Recipe { inhibition: 0.5, tokens: 1, masking };
        let set = periphery.make(recipe, &Meter::new(&Unwatched, 1)).unwrap();
        for target in [0, 57, 143] {
            let single = periphery.pattern(target, Some(2.5), &options, 7).unwrap();
            assert_eq!(single.as_slice().unwrap(), set[target]);
        }
    }

    #[test]
    fn the_least_recently_used_set_is_forgotten() {
        let (periphery, meter) = (Periphery::new(&Hrtf::kemar()).unwrap(), Meter::new(&Unwatched, 1));
        let is_made_anew = |step: usize| {
            let before = periphery.patterns_made();
            periphery
                .quiet(&Options { inhibition: step as f64 / 100.0, ..Options::default() }, &meter)
                .unwrap();
            periphery.patterns_made() > before
        };
        assert!((0..KEPT_SETS).all(is_made_anew));
        assert_eq!([0, KEPT_SETS, 0, 1].map(is_made_anew), [false, true, false, true]);
        assert_eq!(periphery.kept().len(), KEPT_SETS);
    }
}
