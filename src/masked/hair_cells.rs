//! Hair cells: half-wave rectification, compression to the power 0.3, and a low-pass at 800 Hz.

use std::f64::consts::TAU;

use bytemuck::cast;
use pulp::Simd;

use super::stimulus::{PERIOD, SAMPLE_RATE_HZ};
use crate::numeric::simd::Local;

const EXPONENT: f32 = 0.3;
const CUTOFF_HZ: f64 = 800.0;
/// Rectification stops here, not at zero, so that nothing later decays into denormal numbers.
const FLOOR: f32 = 1e-24;
/// An output that never exceeds this came from [`FLOOR`] alone.
pub(super) const SILENCE: f32 = 2e-6;
/// Samples that are compressed side by side, to hide the latency of the polynomials.
const BATCH: usize = 4;
/// Logarithms are taken for this many samples, and then powers. In one loop, the chain of
/// operations for a sample is longer than a processor looks ahead.
const STRETCH: usize = 100;
const MANTISSA_BITS: u32 = 23;
/// A float that counts whole numbers in its lowest bits: adding it rounds to one.
const COUNTER: f32 = (3 << 22) as f32;

/// Turns one ear's sound into half as many samples of `output`, and returns the largest of them.
///
/// `sound(period, phase)` is sample `PERIOD · period + phase`. The binaural stage divides by the
/// largest output, so the constant gains of the low-pass and of the downsampling are left out.
#[inline(always)]
pub(super) fn transduce<S: Simd>(
    simd: S,
    sound: impl Fn(usize, usize) -> S::f32s,
    output: &mut [S::f32s],
) -> S::f32s {
    let decay = simd.splat_f32s((-TAU * CUTOFF_HZ / SAMPLE_RATE_HZ).exp() as f32);
    let (mut state, mut peak) = (simd.splat_f32s(0.0), simd.splat_f32s(0.0));
    let Local(logs) = &mut Local([[state; BATCH]; STRETCH / BATCH]);
    for (period, output) in output.as_chunks_mut::<{ PERIOD / 2 }>().0.iter_mut().enumerate() {
        for (stretch, output) in output.as_chunks_mut::<{ STRETCH / 2 }>().0.iter_mut().enumerate() {
            for (batch, logs) in logs.iter_mut().enumerate() {
                let mut samples = [state; BATCH];
                for (offset, sample) in samples.iter_mut().enumerate() {
                    *sample = sound(period, STRETCH * stretch + BATCH * batch + offset);
                }
                *logs = compressed_logs(simd, samples);
            }
            for (&logs, output) in logs.iter().zip(output.as_chunks_mut::<{ BATCH / 2 }>().0) {
                let compressed = powers_of_two(simd, logs);
                for (pair, output) in output.iter_mut().enumerate() {
                    let first = simd.mul_add_e_f32s(decay, state, compressed[2 * pair]);
                    state = simd.mul_add_e_f32s(decay, first, compressed[2 * pair + 1]);
                    *output = simd.add_f32s(first, state);
                    peak = simd.max_f32s(peak, *output);
                }
            }
        }
    }
    peak
}

/// `0.3 · log₂ max(x, FLOOR)`. With [`powers_of_two`] it gives `x^0.3` to a relative error of 3e-5.
#[inline(always)]
fn compressed_logs<S: Simd>(simd: S, samples: [S::f32s; BATCH]) -> [S::f32s; BATCH] {
    /// A minimax fit of `0.3 · log₂ m` for `m` in 1..2, lowest power first.
    const LOG: [f32; 5] = [-0.7538564, 1.221027, -0.6362026, 0.1935427, -0.02448474];

    let (shift, counter) = (simd.splat_u32s(MANTISSA_BITS), simd.splat_f32s(COUNTER));
    let (mut exponents, mut mantissas) = (samples, samples);
    for i in 0..BATCH {
        let bits: S::u32s = cast(simd.max_f32s(samples[i], simd.splat_f32s(FLOOR)));
        let biased = cast(simd.or_u32s(simd.wrapping_dyn_shr_u32s(bits, shift), cast(counter)));
        exponents[i] = simd.sub_f32s(biased, simd.splat_f32s(COUNTER + 127.0));
        let fraction = simd.and_u32s(bits, simd.splat_u32s((1 << MANTISSA_BITS) - 1));
        mantissas[i] = cast(simd.or_u32s(fraction, simd.splat_u32s(1f32.to_bits())));
    }
    let mut logs = polynomial(simd, LOG, mantissas);
    for i in 0..BATCH {
        logs[i] = simd.mul_add_e_f32s(exponents[i], simd.splat_f32s(EXPONENT), logs[i]);
    }
    logs
}

#[inline(always)]
fn powers_of_two<S: Simd>(simd: S, logs: [S::f32s; BATCH]) -> [S::f32s; BATCH] {
    /// A minimax fit of `2^f` for `f` in −½..½.
    const EXP: [f32; 5] = [0.9999993, 0.6931218, 0.2402474, 0.05591786, 0.009570102];

    let (shift, counter) = (simd.splat_u32s(MANTISSA_BITS), simd.splat_f32s(COUNTER));
    let (mut wholes, mut fractions) = (logs, logs);
    for i in 0..BATCH {
        wholes[i] = simd.add_f32s(logs[i], counter);
        fractions[i] = simd.sub_f32s(logs[i], simd.sub_f32s(wholes[i], counter));
    }
    let mut powers = polynomial(simd, EXP, fractions);
    for i in 0..BATCH {
        powers[i] = cast(simd.add_u32s(cast(powers[i]), simd.wrapping_dyn_shl_u32s(cast(wholes[i]), shift)));
    }
    powers
}

#[inline(always)]
fn polynomial<S: Simd, const N: usize>(simd: S, terms: [f32; N], x: [S::f32s; BATCH]) -> [S::f32s; BATCH] {
    let mut sums = [simd.splat_f32s(terms[N - 1]); BATCH];
    for power in (0..N - 1).rev() {
        for i in 0..BATCH {
            sums[i] = simd.mul_add_e_f32s(sums[i], x[i], simd.splat_f32s(terms[power]));
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compression_matches_the_standard_library() {
        for step in -20_000..5_000 {
            let x = 10f32.powf(step as f32 / 1000.0);
            let simd = pulp::Scalar::new();
            let power = powers_of_two(simd, compressed_logs(simd, [x; BATCH]))[0];
            assert!((power / x.powf(EXPONENT) - 1.0).abs() < 3e-5, "{power} for {x}");
        }
    }

    #[test]
    fn no_pressure_and_negative_pressure_count_as_silence() {
        for pressure in [0.0, -1.0] {
            let peak = transduce(pulp::Scalar::new(), |_, _| pressure, &mut [0.0; PERIOD]);
            assert!(peak.is_normal() && peak < SILENCE);
        }
    }
}
