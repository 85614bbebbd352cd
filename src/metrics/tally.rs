//! Running sums over the trials at one target, from which every metric follows.

use super::polar_gain::{self, PolarResponses};
use super::{Angles, Metric, Metrics, Responses};
use crate::Direction;
use crate::numeric::simd;
use crate::progress::Progress;
use crate::sphere::ANGLE_ALLOWANCE_DEG;

/// The count, sum and sum of squares of a value, over the trials that qualify.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    /// Adds `value(a, b)` for each pair that `qualifies(a, b)`.
    #[inline(always)]
    fn add(
        &mut self,
        a: &[f64],
        b: &[f64],
        qualifies: impl Fn(f64, f64) -> bool,
        value: impl Fn(f64, f64) -> f64,
    ) {
        // Sums in a fixed number of lanes vectorise, and come out the same at every vector width.
        const LANES: usize = 8;
        let (mut count, mut sum, mut squares) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
        for (a, b) in a.iter().zip(b) {
            for lane in 0..LANES {
                let weight = if qualifies(a[lane], b[lane]) { 1.0 } else { 0.0 };
                let value = weight * value(a[lane], b[lane]);
                count[lane] += weight;
                sum[lane] += value;
                squares[lane] += value * value;
            }
        }
        (0..LANES)
            .for_each(|lane| self.merge(Self { count: count[lane], sum: sum[lane], squares: squares[lane] }));
        for (&a, &b) in a_rest.iter().zip(b_rest).filter(|(a, b)| qualifies(**a, **b)) {
            self.merge(Self { count: 1.0, sum: value(a, b), squares: value(a, b).powi(2) });
        }
    }

    #[inline(always)]
    fn merge(&mut self, other: Self) {
        *self = Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
        };
    }

    /// Turns the sums of the trials that qualify for a metric into its value.
    fn value(self, metric: Metric) -> Option<f64> {
        let (mean, mean_square) = (self.sum / self.count, self.squares / self.count);
        (self.count > 0.0).then(|| match metric {
            Metric::LateralRms | Metric::PolarRms => mean_square.sqrt(),
            Metric::LateralSd => (mean_square - mean * mean).max(0.0).sqrt(),
            _ => mean,
        })
    }
}

/// What the metrics need to know of one target's trials. Its size is bounded however many there are.
pub(crate) struct Tally {
    target: Direction,
    /// For each metric; the polar gain's stays empty.
    moments: [Moments; Metric::ALL.len()],
    /// Kept for targets near the median plane.
    polar: Option<PolarResponses>,
    response_sum: [f64; 3],
}

impl Tally {
    pub(crate) fn new(target: Direction) -> Self {
        let polar = within(target.lateral_deg(), 30.0).then(|| PolarResponses::new(target.polar_deg()));
        Self { target, moments: Default::default(), polar, response_sum: [0.0; 3] }
    }

    /// Adds responses, and leaves their angles in `angles`.
    pub(crate) fn add(&mut self, responses: &Responses, angles: &mut Angles) {
        responses.measure(self.target, angles);
        let (lateral, polar, ahead) = (&angles.lateral_deg[..], &angles.polar_deg[..], responses.axes()[0]);
        let (target_lateral, target_polar) = (self.target.lateral_deg(), self.target.polar_deg());
        let (target_ahead, frontal_band) =
            (self.target.vector()[0], (10.0 + ANGLE_ALLOWANCE_DEG).to_radians().sin());
        let lateral_error = |lateral: f64, _| lateral - target_lateral;
        let polar_error = |_, polar: f64| {
            let error = polar - target_polar;
            let wrapped = if error >= 180.0 - ANGLE_ALLOWANCE_DEG { error - 360.0 } else { error };
            if error < -180.0 - ANGLE_ALLOWANCE_DEG { error + 360.0 } else { wrapped }
        };
        let central = |lateral: f64, _| within(lateral, 30.0);
        let local = |lateral: f64, polar: f64| polar_error(lateral, polar).abs() < 90.0 - ANGLE_ALLOWANCE_DEG;
        let percent = |counts: bool| if counts { 100.0 } else { 0.0 };
        let m = &mut self.moments;
        simd::vectorise(
            #[inline(always)]
            || {
                m[Metric::LateralRms as usize].add(lateral, lateral, |l, _| within(l, 60.0), lateral_error);
                m[Metric::LateralSd as usize].add(lateral, lateral, |l, _| within(l, 80.0), lateral_error);
                m[Metric::LateralBias as usize].add(lateral, lateral, |_, _| true, lateral_error);
                m[Metric::PolarRms as usize].add(
                    lateral,
                    polar,
                    |l, p| central(l, p) & local(l, p),
                    polar_error,
                );
                m[Metric::PolarBias as usize].add(lateral, polar, central, polar_error);
                m[Metric::QuadrantError as usize].add(lateral, polar, central, |l, p| percent(!local(l, p)));
                m[Metric::GreatCircle as usize].add(
                    &angles.error_deg,
                    lateral,
                    |_, _| true,
                    |error, _| error,
                );
                if target_ahead.abs() > frontal_band {
                    let reversed = |x: f64, _| percent(x * target_ahead < 0.0);
                    m[Metric::FrontBackError as usize].add(
                        ahead,
                        ahead,
                        |x, _| x.abs() > frontal_band,
                        reversed,
                    );
                }
            },
        );
        for (sum, axis) in self.response_sum.iter_mut().zip(responses.axes()) {
            *sum += ndarray::aview1(axis).sum();
        }
        if let Some(kept) = &mut self.polar {
            kept.extend(polar);
        }
    }

    pub(crate) fn target(&self) -> Direction {
        self.target
    }

    pub(crate) fn trials(&self) -> usize {
        self.moments[Metric::GreatCircle as usize].count as usize
    }

    pub(crate) fn mean_response(&self) -> Option<Direction> {
        Direction::from_vector(self.response_sum)
    }

    /// The metrics at this target alone, where a gain has no meaning.
    pub(crate) fn metrics(&self) -> Metrics {
        Metrics(Metric::ALL.map(|metric| self.moments[metric as usize].value(metric)))
    }

    /// The metrics over several targets.
    pub(crate) fn pooled(tallies: &[&Self], progress: &dyn Progress) -> Metrics {
        Metrics(Metric::ALL.map(|metric| {
            if metric == Metric::PolarGain {
                return polar_gain::gain(
                    &tallies.iter().filter_map(|tally| tally.polar.as_ref()).collect::<Vec<_>>(),
                    progress,
                );
            }
            let mut all = Moments::default();
            tallies.iter().for_each(|tally| all.merge(tally.moments[metric as usize]));
            all.value(metric)
        }))
    }
}

#[inline(always)]
fn within(lateral_deg: f64, limit_deg: f64) -> bool {
    lateral_deg.abs() <= limit_deg + ANGLE_ALLOWANCE_DEG
}
