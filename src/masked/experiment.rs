//! The whole experiment: calibrate the internal noise, train a network, and test it at each SNR.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::calibration::{self, Calibration, calibrate};
use super::network::{Draws, Network};
use super::options::Options;
use super::patterns::Pattern;
use super::periphery::{Periphery, Set};
use super::scores::Scores;
use super::training::{STRETCH, TRAINING_STEPS, train};
use crate::Result;
use crate::progress::{Meter, Progress};

/// The signal-to-noise ratios of the test, which ends with quiet.
pub const TEST_SNRS_DB: [i32; 9] = [-19, -14, -9, -4, 1, 6, 11, 16, 21];

/// The trials of each target in each condition, shared evenly between its tokens.
const TRIALS_PER_TARGET: usize = 24;

/// What an experiment has found so far. Its fields fill in from first to last.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// The internal noise.
    pub calibration: Option<Calibration>,
    /// Steps done, up to [`TRAINING_STEPS`], and the mean loss in nats since the point before.
    pub training_curve: Vec<(usize, f64)>,
    /// The trained network.
    pub network: Option<Arc<Network>>,
    /// One for each of [`TEST_SNRS_DB`], and then quiet.
    pub conditions: Vec<Condition>,
}

/// The test at one SNR.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The signal-to-noise ratio; no value in quiet.
    pub snr_db: Option<f64>,
    /// The summary of the trials.
    pub scores: Scores,
    /// Each trial's target and response, as indices of [`targets`](super::targets).
    pub trials: Arc<[(usize, usize)]>,
}

/// Runs the experiment. The result depends on the seed, but not on the number of threads.
///
/// `on_update` gets the report each time it grows, on any thread but never on two at once.
pub fn run(
    periphery: &Periphery,
    options: &Options,
    seed: u64,
    progress: &dyn Progress,
    on_update: &(dyn Fn(&Report) + Sync),
) -> Result<Report> {
    options.validate()?;
    let mut snrs_db = options.training_snrs_db.clone();
    snrs_db.sort_unstable();
    let training_sets: Vec<Set> = snrs_db.into_iter().map(|snr_db| Set::Training { snr_db }).collect();
    let test_sets: Vec<Set> =
        TEST_SNRS_DB.iter().map(|&snr_db| Set::Test { snr_db }).chain([Set::Quiet]).collect();
    // Work is counted in training steps, or in their equivalent in time.
    let pattern_work: usize = training_sets.iter().chain(&test_sets).map(|set| set.work()).sum();
    let meter =
        &Meter::new(progress, Set::Quiet.work() + pattern_work + calibration::work(options) + TRAINING_STEPS);
    let patterns = |&set: &Set| periphery.set(set, options, seed, meter);
    let mut report = Report::default();

    // A network learns on one thread, so the others meanwhile make the patterns that come next.
    let (quiet, spread) = periphery.quiet(options, meter)?;
    let (amplitude, masked) = rayon::join(
        || -> Result<f64> {
            let calibration = calibrate(&quiet, spread, options, seed, meter)?;
            report.calibration = Some(calibration);
            on_update(&report);
            Ok(calibration.amplitude)
        },
        || training_sets.iter().map(patterns).collect::<Result<Vec<_>>>(),
    );
    let (amplitude, masked) = (amplitude?, masked?);

    let rows = training_rows(&masked, options.train_on_quiet.then_some(&quiet));
    let trained = AtomicBool::new(false);
    let (network, ready) = rayon::join(
        || {
            let random = &mut Draws::Training.stream(seed);
            let network =
                train(&rows, amplitude, options.hidden_units, TRAINING_STEPS, random, |step, loss| {
                    report.training_curve.push((step, loss));
                    on_update(&report);
                    meter.advance(STRETCH)
                });
            trained.store(true, Ordering::Relaxed);
            network
        },
        || {
            let early = test_sets.iter().take_while(|_| !trained.load(Ordering::Relaxed));
            early.map(patterns).collect::<Result<Vec<_>>>()
        },
    );
    let (network, mut ready) = (Arc::new(network?), ready?.into_iter());
    report.network = Some(network.clone());
    on_update(&report);

    for (condition, set) in test_sets.iter().enumerate() {
        // A set that is ready reports no progress, and the caller must still be able to cancel.
        meter.advance(0)?;
        let patterns = ready.next().map_or_else(|| patterns(set), Ok)?;
        let random = &mut Draws::Test { condition }.stream(seed);
        let trials = network.test(&patterns, TRIALS_PER_TARGET / set.tokens(), random);
        let snr_db = TEST_SNRS_DB.get(condition).copied().map(f64::from);
        report.conditions.push(Condition {
            snr_db,
            scores: Scores::of(snr_db, &trials),
            trials: trials.into(),
        });
        on_update(&report);
    }
    Ok(report)
}

/// The training set, in which quiet is repeated to count as much as one SNR.
fn training_rows<'a>(masked: &'a [Arc<[Pattern]>], quiet: Option<&'a Arc<[Pattern]>>) -> Vec<&'a Pattern> {
    let repeats = masked.first().zip(quiet).map_or(1, |(masked, quiet)| masked.len() / quiet.len());
    masked.iter().chain(std::iter::repeat_n(quiet, repeats).flatten()).flat_map(|set| set.iter()).collect()
}
