//! Branch-free elementary functions. Unlike the standard library's, they vectorise in a loop.
//!
//! Each reduces its argument to a short interval and sums a Taylor series there, to about 1e-10.

use std::f64::consts::{LN_2, SQRT_2};
use std::ops::{Add, Mul};

/// `Σ coefficient(k) · x^k` for `k < N`. The coefficients fold to constants.
#[inline(always)]
fn series<T: Copy + Add<Output = T> + Mul<Output = T>, const N: usize>(x: T, coefficients: [T; N]) -> T {
    let mut sum = coefficients[N - 1];
    for k in (0..N - 1).rev() {
        sum = sum * x + coefficients[k];
    }
    sum
}

/// `sign^k / (2k + 1)`: the series of `atanh` for sign 1, and of `atan` for sign −1.
const fn odd_reciprocals<const N: usize>(sign: f64) -> [f64; N] {
    let (mut terms, mut k, mut power) = ([0.0; N], 0, 1.0);
    while k < N {
        terms[k] = power / (2 * k + 1) as f64;
        power *= sign;
        k += 1;
    }
    terms
}

/// `(−1)^k / (2k + first)!`: the series of `cos` for `first` 0, and of `sin` for 1.
const fn alternating_factorials<const N: usize>(first: usize) -> [f64; N] {
    let (mut terms, mut k) = ([1.0; N], 1);
    while k < N {
        terms[k] = -terms[k - 1] / ((2 * k + first) * (2 * k + first - 1)) as f64;
        k += 1;
    }
    terms
}

macro_rules! atan2 {
    ($(#[$attribute:meta])* $name:ident, $float:ident, $terms:literal) => {
        $(#[$attribute])*
        #[inline(always)]
        pub(crate) fn $name(y: $float, x: $float) -> $float {
            use std::$float::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};
            const TERMS: [$float; $terms] = {
                let (mut terms, mut k) = ([0.0; $terms], 0);
                while k < $terms {
                    terms[k] = odd_reciprocals::<$terms>(-1.0)[k] as $float;
                    k += 1;
                }
                terms
            };
            let steep = y.abs() > x.abs();
            let (small, large) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
            let past_eighth = small > (SQRT_2 - 1.0) * large;
            let (top, bottom) = if past_eighth { (small - large, small + large) } else { (small, large) };
            let t = top / (bottom + $float::MIN_POSITIVE);
            let octant = t * series(t * t, TERMS) + if past_eighth { FRAC_PI_4 } else { 0.0 };
            let quadrant = if steep { FRAC_PI_2 - octant } else { octant };
            (if x < 0.0 { PI - quadrant } else { quadrant }).copysign(y)
        }
    };
}

atan2! {
    /// The angle of the point `(x, y)`, in −π..=π; 0 at the origin.
    atan2, f64, 11
}

atan2! {
    /// As [`atan2`], to the 4e-5 that drawing needs.
    #[cfg(any(test, feature = "gui"))]
    atan2_f32, f32, 4
}

/// The natural logarithm of a positive, normal number.
#[inline(always)]
pub(crate) fn ln(x: f64) -> f64 {
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    // Splits x into 2^exponent · mantissa, with the mantissa in √½..√2.
    let biased = (x * SQRT_2).to_bits() >> 52;
    let mantissa = f64::from_bits(x.to_bits().wrapping_sub(biased.wrapping_sub(1023) << 52));
    let exponent = f64::from_bits(TWO_TO_52.to_bits() | biased) - (TWO_TO_52 + 1023.0);
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    exponent * LN_2 + 2.0 * t * series(t * t, const { odd_reciprocals::<7>(1.0) })
}

/// `e^x` for `x ≤ 0`. Below −700 the result stays at `e^−700`.
#[inline(always)]
pub(crate) fn exp_negative(x: f64) -> f64 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    const TERMS: [f64; 10] = {
        let (mut terms, mut k) = ([1.0; 10], 1);
        while k < 10 {
            terms[k] = terms[k - 1] / k as f64;
            k += 1;
        }
        terms
    };
    let x = if x < -700.0 { -700.0 } else { x };
    // Adding the rounder leaves the nearest whole number of doublings in the lowest bits.
    let shifted = x * (1.0 / LN_2) + ROUNDER;
    let scale = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    scale * series(x - (shifted - ROUNDER) * LN_2, TERMS)
}

/// The sine and cosine of an angle in −π..=π.
#[inline(always)]
pub(crate) fn sin_cos(angle: f64) -> (f64, f64) {
    let half = 0.5 * angle;
    let sin = half * series(half * half, const { alternating_factorials::<8>(1) });
    let cos = series(half * half, const { alternating_factorials::<9>(0) });
    (2.0 * sin * cos, cos * cos - sin * sin)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_PI_2, PI};

    use rand::RngExt;

    use super::*;
    use crate::numeric::random::{Purpose, stream};

    #[test]
    fn each_function_matches_the_standard_library() {
        let mut random = stream(1, Purpose::Motor, [0, 0]);
        for _ in 0..20_000 {
            let (x, y): (f64, f64) = (random.random_range(-1.0..1.0), random.random_range(-1.0..1.0));
            assert!((atan2(y, x) - y.atan2(x)).abs() < 2e-10);
            assert!((f64::from(atan2_f32(y as f32, x as f32)) - y.atan2(x)).abs() < 4e-5);
            assert!((ln((600.0 * x).exp()) - 600.0 * x).abs() < 1e-10);
            assert!((exp_negative(-600.0 * x.abs()) / (-600.0 * x.abs()).exp() - 1.0).abs() < 1e-10);
            let (sin, cos) = sin_cos(PI * x);
            assert!((sin - (PI * x).sin()).abs() < 1e-10 && (cos - (PI * x).cos()).abs() < 1e-10);
        }
    }

    #[test]
    fn the_axes_are_exact() {
        assert_eq!([atan2(0.0, 0.0), atan2(1.0, 0.0), atan2(0.0, -1.0)], [0.0, FRAC_PI_2, PI]);
        assert_eq!([ln(1.0), exp_negative(0.0)], [0.0, 1.0]);
    }
}
