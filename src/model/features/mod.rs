//! What the listener takes from a sound: time and level differences, and each ear's spectrum.

pub(super) mod bands;

use std::ops::Range;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::hrtf::interaural;
use crate::progress::{Progress, Unwatched};
use crate::sphere::Nearest;
use crate::{Direction, Ear, Error, Hrtf, Result};

/// The kind of spectral cue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Cues {
    /// The half-wave rectified amplitude in each band.
    #[default]
    Amplitude,
    /// The energy in each band.
    Energy,
    /// The rise in amplitude from each band to the next.
    Gradient,
}

impl Cues {
    /// How many dB a band's level moves when the sound's level moves by 1 dB. Amplitude cues take
    /// 10·log₁₀ of an amplitude, as published, and so move by half.
    pub(super) fn db_per_db(self) -> f64 {
        if self == Self::Energy { 1.0 } else { 0.5 }
    }
}

/// One of the four sources of evidence.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, clap::ValueEnum,
)]
pub enum Cue {
    /// The interaural time difference.
    Itd,
    /// The interaural level difference.
    Ild,
    /// The left ear's spectrum.
    Left,
    /// The right ear's spectrum.
    Right,
}

impl Cue {
    /// In the order of the features' columns.
    pub const ALL: [Self; 4] = [Self::Itd, Self::Ild, Self::Left, Self::Right];

    /// The spectrum of an ear.
    pub fn of_ear(ear: Ear) -> Self {
        [Self::Left, Self::Right][ear as usize]
    }
}

/// Some of the cues.
pub type CueSet = std::collections::BTreeSet<Cue>;

/// How spectra become features.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FeatureOptions {
    /// The kind of spectral cue.
    pub cues: Cues,
    /// The bands lie one ERB apart between these frequencies.
    pub spectral_range_hz: [f64; 2],
}

impl Default for FeatureOptions {
    fn default() -> Self {
        Self { cues: Cues::default(), spectral_range_hz: [700.0, 18_000.0] }
    }
}

/// For each direction a row: `[itd, ild, left bands…, right bands…]`.
///
/// The ITD is warped (see [`itd_us`]) and negative on the left; all others are in dB.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    pub(super) directions: Vec<Direction>,
    pub(super) frequencies_hz: Vec<f64>,
    pub(super) values: Array2<f64>,
}

impl Features {
    /// The features of every distinct direction of an HRTF.
    pub fn of(hrtf: &Hrtf, options: &FeatureOptions) -> Result<Self> {
        Ok(Self::levels(hrtf, options)?.into_cues(options.cues))
    }

    /// The features before any gradient is taken.
    pub(super) fn levels(hrtf: &Hrtf, options: &FeatureOptions) -> Result<Self> {
        let all: Vec<usize> = (0..hrtf.directions().len()).collect();
        Self::with_bands(hrtf, &all, options, 1.0, || binaural(hrtf, &all), &Unwatched)
    }

    /// These levels, of some `directions` of `hrtf`, with its spectra moved up in frequency. The ITD and ILD stay.
    pub(super) fn scaled(
        &self,
        hrtf: &Hrtf,
        directions: &[usize],
        options: &FeatureOptions,
        frequency_scale: f64,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let binaural = || self.values.slice(s![.., ..2]).to_owned();
        Self::with_bands(hrtf, directions, options, frequency_scale, binaural, progress)
    }

    fn with_bands(
        hrtf: &Hrtf,
        directions: &[usize],
        options: &FeatureOptions,
        frequency_scale: f64,
        binaural: impl FnOnce() -> Array2<f64> + Send,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let set = hrtf.measurements();
        let frequencies_hz =
            bands::centres_hz(options.spectral_range_hz, set.sample_rate_hz * frequency_scale.min(1.0))?;
        if options.cues == Cues::Gradient && frequencies_hz.len() < 2 {
            return Err(Error::Value(
                "gradient cues need two bands or more. Widen the spectral range.".into(),
            ));
        }
        let ahead = Nearest::new(hrtf.directions()).to(Direction::FRONT).0;
        let reference = Ear::BOTH.map(|ear| interaural::peak(hrtf.stored_response(ahead, ear)));
        let reference = f64::from(reference[0].max(reference[1]));
        let (binaural, levels) = rayon::join(binaural, || {
            let rows = measured_rows(hrtf, directions);
            bands::levels_db(set, &rows, &frequencies_hz, frequency_scale, options.cues, reference, progress)
        });
        let levels = mean_of_repeats(hrtf, directions, &levels?);
        progress.report(1.0)?;
        let values = side_by_side(&[binaural.view(), levels.view()]);
        let directions = directions.iter().map(|&direction| hrtf.directions()[direction]).collect();
        Ok(Self { directions, frequencies_hz, values })
    }

    /// Takes the positive gradient of band levels, if that is the kind of cue.
    pub(super) fn into_cues(self, cues: Cues) -> Self {
        if cues != Cues::Gradient {
            return self;
        }
        let rises = Ear::BOTH.map(|ear| {
            let levels = self.values.slice(s![.., self.columns(Cue::of_ear(ear))]);
            levels.diff(1, Axis(1)).mapv(|rise| rise.max(0.0))
        });
        Self {
            frequencies_hz: self
                .frequencies_hz
                .array_windows()
                .map(|[low, high]| (low * high).sqrt())
                .collect(),
            values: side_by_side(&[self.values.slice(s![.., ..2]), rises[0].view(), rises[1].view()]),
            directions: self.directions,
        }
    }

    /// The direction of each row.
    pub fn directions(&self) -> &[Direction] {
        &self.directions
    }

    /// The frequency of each band of one ear.
    pub fn frequencies_hz(&self) -> &[f64] {
        &self.frequencies_hz
    }

    /// Directions × features.
    pub fn values(&self) -> &Array2<f64> {
        &self.values
    }

    /// The features of one direction.
    pub fn row(&self, direction: usize) -> ArrayView1<'_, f64> {
        self.values.row(direction)
    }

    /// The columns that hold a cue.
    pub fn columns(&self, cue: Cue) -> Range<usize> {
        let bands = self.frequencies_hz.len();
        match cue {
            Cue::Itd => 0..1,
            Cue::Ild => 1..2,
            Cue::Left => 2..2 + bands,
            Cue::Right => 2 + bands..2 + 2 * bands,
        }
    }

    /// The cue of each column.
    pub fn column_cues(&self) -> impl Iterator<Item = Cue> + '_ {
        Cue::ALL.into_iter().flat_map(|cue| self.columns(cue).map(move |_| cue))
    }

    /// The name of each column: `itd`, `ild`, `left_729`, …
    pub fn column_names(&self) -> Vec<String> {
        let bands = |ear: Ear| self.frequencies_hz.iter().map(move |hz| format!("{}_{hz:.0}", ear.name()));
        ["itd", "ild"].map(String::from).into_iter().chain(Ear::BOTH.into_iter().flat_map(bands)).collect()
    }

    /// The given rows, in the given order.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        let mut values = Array2::zeros((rows.len(), self.values.ncols()));
        values.outer_iter_mut().zip(rows).for_each(|(mut to, &row)| to.assign(&self.values.row(row)));
        self.like(rows.iter().map(|&row| self.directions[row]).collect(), values)
    }

    /// Other directions and values, in the same bands.
    pub(super) fn like(&self, directions: Vec<Direction>, values: Array2<f64>) -> Self {
        Self { directions, frequencies_hz: self.frequencies_hz.clone(), values }
    }
}

/// Directions × (warped ITD, ILD).
fn binaural(hrtf: &Hrtf, directions: &[usize]) -> Array2<f64> {
    let (set, rows) = (hrtf.measurements(), measured_rows(hrtf, directions));
    let both = |(&row, itd_s): (&usize, f64)| [warp_itd(itd_s), interaural::level_difference_db(set, row)];
    let values: Vec<f64> =
        rows.iter().zip(interaural::time_differences_s(set, &rows)).flat_map(both).collect();
    mean_of_repeats(hrtf, directions, &values)
}

/// The measurements at each of some directions in turn.
fn measured_rows(hrtf: &Hrtf, directions: &[usize]) -> Vec<usize> {
    directions.iter().flat_map(|&direction| &hrtf.rows()[direction]).copied().collect()
}

/// From as many values for each of the [`measured_rows`], their means for each direction.
fn mean_of_repeats(hrtf: &Hrtf, directions: &[usize], values: &[f64]) -> Array2<f64> {
    let repeats = directions.iter().map(|&direction| hrtf.rows()[direction].len());
    let width = values.len() / repeats.clone().sum::<usize>();
    let (mut means, mut rows) = (Array2::zeros((directions.len(), width)), values.chunks(width));
    for (mut mean, repeats) in means.outer_iter_mut().zip(repeats) {
        for row in rows.by_ref().take(repeats) {
            mean.scaled_add(1.0 / repeats as f64, &ArrayView1::from(row));
        }
    }
    means
}

fn side_by_side(parts: &[ArrayView2<f64>]) -> Array2<f64> {
    ndarray::concatenate(Axis(1), parts).expect("a row for each direction").as_standard_layout().into_owned()
}

/// The smallest audible change of an ITD near zero, and how fast that threshold grows with the ITD.
const ITD_THRESHOLD_S: f64 = 32.5e-6;
const ITD_GROWTH: f64 = 0.095;

/// Counts an ITD in just-noticeable differences, so that one noise level fits all sizes.
fn warp_itd(itd_s: f64) -> f64 {
    ((ITD_GROWTH * itd_s.abs() / ITD_THRESHOLD_S).ln_1p() / ITD_GROWTH).copysign(itd_s)
}

/// The time difference in microseconds that a warped ITD feature stands for.
pub fn itd_us(warped: f64) -> f64 {
    (1e6 * ITD_THRESHOLD_S * (ITD_GROWTH * warped.abs()).exp_m1() / ITD_GROWTH).copysign(warped)
}
