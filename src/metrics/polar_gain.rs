//! Polar gain, by the selective iterative regression of Macpherson and Middlebrooks (2003).

use crate::numeric::simd;
use crate::numeric::statistics::extent;
use crate::progress::Progress;
use crate::sphere::ANGLE_ALLOWANCE_DEG;

/// Angles are whole fractions of a turn from −90°: they wrap for free, and their sums are exact.
const UNITS_PER_DEG: f64 = (1u64 << 32) as f64 / 360.0;

/// Past this many at one target, responses are merged into bins of about a third of a degree.
const MOST_KEPT: usize = 4096;
const BIN_BITS: u32 = 10;

/// The polar angles of the responses to one target.
pub(super) struct PolarResponses {
    target_deg: f64,
    angles: Vec<u32>,
    /// How many responses each angle stands for.
    weights: Vec<u32>,
}

impl PolarResponses {
    pub(super) fn new(target_deg: f64) -> Self {
        Self { target_deg, angles: Vec::new(), weights: Vec::new() }
    }

    pub(super) fn extend(&mut self, polar_deg: &[f64]) {
        self.angles.extend(polar_deg.iter().map(|&angle| units(angle + 90.0)));
        self.weights.resize(self.angles.len(), 1);
        if self.angles.len() > MOST_KEPT {
            let mut bins = vec![(0u64, 0u32); 1 << BIN_BITS];
            for (&angle, &weight) in self.angles.iter().zip(&self.weights) {
                let bin = &mut bins[(angle >> (32 - BIN_BITS)) as usize];
                *bin = (bin.0 + u64::from(angle) * u64::from(weight), bin.1 + weight);
            }
            let filled = bins.into_iter().filter(|bin| bin.1 > 0);
            (self.angles, self.weights) =
                filled.map(|(sum, weight)| ((sum / u64::from(weight)) as u32, weight)).unzip();
        }
    }

    /// The number and the sum of the responses on the arc that runs `length` on from `start`.
    ///
    /// Angles are counted along the arc, past the seam straight below: a response of 265° to a
    /// target at −85° is −95°. As 265° it would tip the line over on every full-sphere set.
    #[inline(always)]
    fn on_arc(&self, start: i64, length: u32) -> [i64; 2] {
        let (mut count, mut sum) = (0, 0);
        for (&angle, &weight) in self.angles.iter().zip(&self.weights) {
            let along = angle.wrapping_sub(start as u32);
            let weight = weight * u32::from(along <= length);
            count += weight;
            sum += u64::from(weight) * u64::from(along);
        }
        [count.into(), sum as i64 + i64::from(count) * start]
    }
}

/// Saturates just outside 0..360°, where rounding can put an angle.
fn units(angle_deg: f64) -> u32 {
    (angle_deg * UNITS_PER_DEG) as u32
}

/// The mean of the front and the rear slope. Each round reports to `progress`, which cannot stop it.
pub(super) fn gain(targets: &[&PolarResponses], progress: &dyn Progress) -> Option<f64> {
    let (overhead, slack) = (units(180.0), units(ANGLE_ALLOWANCE_DEG));
    let half = |sign: f64, start: u32| {
        let members =
            targets.iter().filter(|target| sign * (target.target_deg - 90.0) >= -ANGLE_ALLOWANCE_DEG);
        slope(&members.copied().collect::<Vec<_>>(), start, overhead + slack - u32::from(start > 0), progress)
    };
    let (front, rear) = rayon::join(|| half(-1.0, 0), || half(1.0, overhead - slack));
    Some(0.5 * (front? + rear?))
}

/// Fits the responses on the given arc, then again and again those within 40° of the last line.
fn slope(targets: &[&PolarResponses], start: u32, length: u32, progress: &dyn Progress) -> Option<f64> {
    let mut arcs = vec![(i64::from(start), length); targets.len()];
    let mut earlier: Vec<[f64; 2]> = Vec::new();
    for _ in 0..=100 {
        progress.proceed(1.0);
        let mut kept = vec![[0; 2]; targets.len()];
        simd::vectorise(
            #[inline(always)]
            || {
                for ((kept, target), &(start, length)) in kept.iter_mut().zip(targets).zip(&arcs) {
                    *kept = target.on_arc(start, length);
                }
            },
        );
        let line @ [intercept, slope] = fit_line(targets, &kept)?;
        // The same trials give exactly the same line, so a line seen before means a stable set or a cycle.
        if let Some(first) = earlier.iter().position(|&seen| seen == line) {
            return settled(&earlier[first..]);
        }
        earlier.push(line);
        for (arc, target) in arcs.iter_mut().zip(targets) {
            let reach = 40.0 - ANGLE_ALLOWANCE_DEG;
            let start_deg = (intercept + slope * target.target_deg - reach).clamp(-720.0, 720.0);
            *arc = ((start_deg * UNITS_PER_DEG) as i64, units(2.0 * reach));
        }
    }
    settled(&earlier[earlier.len() - 10..])
}

/// The slope of lines that keep recurring, if they agree. Among thousands of trials a few usually
/// cross the limit back and forth for ever, without moving the slope as it is reported.
fn settled(lines: &[[f64; 2]]) -> Option<f64> {
    let [least, most] = extent(lines.iter().map(|line| line[1]))?;
    (most - least < 0.005).then_some(0.5 * (least + most))
}

/// Least squares of response + 90° on target; `None` for under five trials or one target angle.
fn fit_line(targets: &[&PolarResponses], kept: &[[i64; 2]]) -> Option<[f64; 2]> {
    let points = || {
        targets
            .iter()
            .zip(kept)
            .map(|(target, &[count, sum])| (target.target_deg, count as f64, sum as f64 / UNITS_PER_DEG))
    };
    let count: f64 = points().map(|point| point.1).sum();
    let mean_x = points().map(|(x, n, _)| n * x).sum::<f64>() / count;
    let mean_y = points().map(|point| point.2).sum::<f64>() / count;
    let spread: f64 = points().map(|(x, n, _)| n * (x - mean_x).powi(2)).sum();
    let slope = points().map(|(x, n, sum)| (x - mean_x) * (sum - n * mean_y)).sum::<f64>() / spread;
    // Angles stored to a few decimals differ by rounding even where they were meant to be one.
    (count >= 5.0 && spread / count > 1e-6).then_some([mean_y - slope * mean_x, slope])
}
