//! Localisation in noise: the model of Isabelle, Janko and Gilkey (1998).
//!
//! A click train and a masking noise reach both ears through an HRTF. Each ear has twelve auditory
//! filters with hair cells, an inhibited cross-correlation compares the ears in each channel, and
//! a small neural network names one of 144 directions from the resulting *pattern*.
//!
//! A [`Periphery`] makes the patterns of one HRTF, and [`run`] trains and tests a network on them.
//!
//! ```
//! use pinna::masked::{self, Options, Periphery};
//!
//! let periphery = Periphery::new(&pinna::Hrtf::kemar())?;
//! let report = masked::run(&periphery, &Options::default(), 0, &pinna::progress::Unwatched, &|_| {})?;
//! for condition in &report.conditions {
//!     println!("{:?} dB: {:.0}° of error", condition.snr_db, condition.scores.error_deg);
//! }
//! # Ok::<(), pinna::Error>(())
//! ```

mod binaural;
mod calibration;
mod experiment;
mod grid;
mod hair_cells;
mod network;
mod options;
mod patterns;
mod periphery;
mod scores;
mod stimulus;
mod training;

pub use binaural::{LAGS, lags_us};
pub use calibration::{Calibration, QUADRANT_ERRORS_PERCENT};
pub use experiment::{Condition, Report, TEST_SNRS_DB, run};
pub use grid::{AZIMUTHS, ELEVATIONS, TARGETS, targets};
pub use network::{Network, Outputs};
pub use options::{
    HIDDEN_UNITS_RANGE, INHIBITION_RANGE, INTERNAL_NOISE_RANGE, MASKER_AZIMUTH_RANGE_DEG,
    MASKER_ELEVATION_RANGE_DEG, MAX_TRAINING_SNRS, Options, SNR_RANGE_DB,
};
pub use periphery::Periphery;
pub use scores::{Angle, Scores};
pub use stimulus::{CHANNELS, centre_frequencies_hz, target_gain};
pub use training::TRAINING_STEPS;
