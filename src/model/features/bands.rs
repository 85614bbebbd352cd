//! The gammatone filter bank, and the level in each of its bands.

use std::f64::consts::TAU;

use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::Cues;
use crate::error::check_range;
use crate::hrtf::{Measurements, interaural};
use crate::numeric::simd::{self, Aligned, MAX_LANES};
use crate::progress::{Meter, Progress};
use crate::{Ear, Error, Result};

/// Responses that are filtered side by side. One vector alone would wait for its own results.
const BATCH: usize = 2 * MAX_LANES;

/// Centre frequencies one ERB apart, with the remainder split between both ends of the range.
pub(super) fn centres_hz([low, high]: [f64; 2], sample_rate_hz: f64) -> Result<Vec<f64>> {
    check_range("the spectral range's lower limit in Hz", low, [20.0, 100_000.0])?;
    check_range("the spectral range's upper limit in Hz", high, [low, 100_000.0])?;
    let erb_rate = |hz: f64| 9.2645 * (0.00437 * hz).ln_1p();
    let span = erb_rate(high) - erb_rate(low);
    let first = erb_rate(low) + 0.5 * span.fract();
    let all = (0..=span as usize).map(|band| ((first + band as f64) / 9.2645).exp_m1() / 0.00437);
    let centres: Vec<f64> = all.filter(|&hz| hz < 0.5 * sample_rate_hz).collect();
    if centres.is_empty() {
        let limit = 0.5 * sample_rate_hz;
        return Err(Error::Value(format!(
            "the spectral range starts above {limit} Hz, where this HRTF ends"
        )));
    }
    Ok(centres)
}

/// The bandwidth parameter β of the gammatone at a centre frequency.
pub(in crate::model) fn bandwidth_hz(centre_hz: f64) -> f64 {
    1.0186 * (24.7 + centre_hz / 9.265)
}

/// The `rows` of a set × ears × bands, in dB, for responses divided by `reference`.
pub(super) fn levels_db(
    set: &Measurements,
    rows: &[usize],
    centres_hz: &[f64],
    frequency_scale: f64,
    cues: Cues,
    reference: f64,
    progress: &dyn Progress,
) -> Result<Vec<f64>> {
    // Playing a response faster moves its spectrum up, and spreads its energy over more hertz.
    let rate_hz = set.sample_rate_hz * frequency_scale;
    let offset_db = if cues == Cues::Energy { 10.0 * frequency_scale.log10() } else { 0.0 };
    let filters: Vec<Gammatone> = centres_hz.iter().map(|&hz| Gammatone::new(hz, rate_hz)).collect();
    let longest_ring = filters.iter().map(|filter| filter.ring).max().unwrap_or(0);
    let (taps, bands) = (set.taps(), filters.len());
    let mut levels = vec![0.0; 2 * rows.len() * bands];
    let meter = Meter::new(progress, (2 * rows.len()).div_ceil(BATCH) * bands);
    levels.par_chunks_mut(BATCH * bands).enumerate().try_for_each(|(batch, levels)| {
        // This offset keeps the filters' decay from reaching slow denormal numbers.
        const OFFSET: f32 = 1e-15;
        let mut input = Aligned::zeros((taps + longest_ring) * BATCH);
        input.fill(OFFSET);
        let load = |lane: usize| {
            let index = batch * BATCH + lane;
            let response = set.response(rows[index / 2], Ear::BOTH[index % 2]);
            // Each response is filtered at a peak of 1, so that no file's units can overflow.
            let peak = interaural::peak(response);
            input[lane..].iter_mut().step_by(BATCH).zip(response).for_each(|(slot, tap)| *slot += tap / peak);
            f64::from(peak) / reference
        };
        let peaks: Vec<f64> = (0..levels.len() / bands).map(load).collect();
        for (band, filter) in filters.iter().enumerate() {
            meter.advance(1)?;
            let input = &input[..(taps + filter.ring) * BATCH];
            let sums = simd::run(Filtering { pole: filter.pole, input, squared: cues == Cues::Energy });
            for (lane, peak) in peaks.iter().enumerate() {
                let gain = (filter.gain * peak).powi(if cues == Cues::Energy { 2 } else { 1 });
                let mean = gain * f64::from(sums[lane].max(f32::MIN_POSITIVE)) / taps as f64;
                levels[lane * bands + band] = 10.0 * mean.log10() + offset_db;
            }
        }
        Ok::<(), Error>(())
    })?;
    Ok(levels)
}

/// Four equal complex one-pole filters in a row.
struct Gammatone {
    pole: [f32; 2],
    /// The factor left out of the recursion: `2 (1 − r)⁴`.
    gain: f64,
    /// The samples for which it rings after its input ends.
    ring: usize,
}

impl Gammatone {
    fn new(centre_hz: f64, sample_rate_hz: f64) -> Self {
        let decay = TAU * bandwidth_hz(centre_hz) / sample_rate_hz;
        let (radius, (sin, cos)) = ((-decay).exp(), (TAU * centre_hz / sample_rate_hz).sin_cos());
        let pole = [(radius * cos) as f32, (radius * sin) as f32];
        Self { pole, gain: 2.0 * (1.0 - radius).powi(4), ring: (14.0 / decay).ceil() as usize }
    }
}

/// Filters [`BATCH`] interleaved signals, and sums each one's rectified or squared output.
struct Filtering<'a> {
    pole: [f32; 2],
    input: &'a [f32],
    squared: bool,
}

impl WithSimd for Filtering<'_> {
    type Output = Aligned;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (cos, sin, zero) =
            (simd.splat_f32s(self.pole[0]), simd.splat_f32s(self.pole[1]), simd.splat_f32s(0.0));
        let minus_sin = simd.splat_f32s(-self.pole[1]);
        let mut sums = Aligned::zeros(BATCH);
        let input = S::as_simd_f32s(self.input).0.as_chunks::<2>().0;
        for (part, sum) in S::as_mut_simd_f32s(&mut sums).0.as_chunks_mut::<2>().0.iter_mut().enumerate() {
            let (mut states, mut totals) = ([[[zero; 2]; 4]; 2], [zero; 2]);
            for samples in input.chunks_exact(MAX_LANES / S::F32_LANES) {
                for half in 0..2 {
                    let mut signal = [samples[part][half], zero];
                    for stage in &mut states[half] {
                        let [re, im] = *stage;
                        *stage = [
                            simd.mul_add_e_f32s(cos, re, simd.mul_add_e_f32s(minus_sin, im, signal[0])),
                            simd.mul_add_e_f32s(cos, im, simd.mul_add_e_f32s(sin, re, signal[1])),
                        ];
                        signal = *stage;
                    }
                    let output = signal[0];
                    let term = if self.squared {
                        simd.mul_f32s(output, output)
                    } else {
                        simd.max_f32s(output, zero)
                    };
                    totals[half] = simd.add_f32s(totals[half], term);
                }
            }
            *sum = totals;
        }
        sums
    }
}
