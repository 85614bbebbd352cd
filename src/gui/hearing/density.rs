//! Response against target, in the lateral and in the polar angle.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};

use super::{RealTrials, Run};
use crate::Direction;
use crate::gui::plot::{Axis, Chart, ColourBar, ColourMap, Heat, Mark, Plot, Scale, Series};
use crate::gui::theme::Ink;
use crate::metrics::{Metric, Trial};
use crate::model::Outcome;
use crate::sphere::ANGLE_ALLOWANCE_DEG;

#[derive(Clone, Copy, PartialEq)]
pub enum Dimension {
    Lateral,
    Polar,
}

impl Dimension {
    pub const BOTH: [Self; 2] = [Self::Lateral, Self::Polar];

    fn range(self) -> [f64; 2] {
        [[-90.0, 90.0], [-90.0, 270.0]][self as usize]
    }

    fn angle(self, direction: Direction) -> f64 {
        if self == Self::Lateral { direction.lateral_deg() } else { direction.polar_deg() }
    }

    /// Polar angles mean little far to the side, so only targets near the median plane count.
    fn counts(self, target: Direction) -> bool {
        self == Self::Lateral || target.lateral_deg().abs() <= 30.0 + ANGLE_ALLOWANCE_DEG
    }
}

/// For each target angle, the distribution of the responses to the targets near it.
pub(super) fn heat(outcome: &Outcome, dimension: Dimension, is_sample: bool) -> Heat {
    /// In squared bins: the variance of what counts as near.
    const NEAR: f32 = 2.0;
    /// A sample would look grainy, so its responses are spread by this share of their own error.
    const SPREAD: f64 = 0.3;
    let ([low, high], bins) = (dimension.range(), outcome.targets[0].lateral_counts.len());
    let mut counts = Array2::<f32>::zeros((bins, bins));
    for target in outcome.targets.iter().filter(|target| dimension.counts(target.direction)) {
        let column =
            (((dimension.angle(target.direction) - low) / (high - low) * bins as f64) as usize).min(bins - 1);
        let own = [&target.lateral_counts, &target.polar_counts][dimension as usize];
        counts.row_mut(column).iter_mut().zip(own).for_each(|(sum, &count)| *sum += count as f32);
    }
    if let Some(error_deg) =
        outcome.metrics[[Metric::LateralRms, Metric::PolarRms][dimension as usize]].filter(|_| is_sample)
    {
        let sigma = (SPREAD * error_deg / (high - low) * bins as f64).max(0.1) as f32;
        let spread = |values: ArrayView2<f32>| blurred(values.t().as_standard_layout().view(), sigma * sigma);
        counts = (spread(counts.view()) / spread(Array2::ones((1, bins)).view()))
            .t()
            .as_standard_layout()
            .into_owned();
    }
    let mut values = blurred(counts.view(), NEAR);
    for mut row in values.outer_iter_mut() {
        // Where no target is near, 0 / 0 leaves the column blank.
        row *= 100.0 * bins as f32 / (high - low) as f32 / row.sum();
    }
    // The range is fixed, so that the colours keep their meaning while a slider moves.
    let bar = ColourBar::new("Density (%/°)", ColourMap::Probability, [0.0, [6.0, 3.0][dimension as usize]]);
    Heat { values, bar: ColourBar { scale: Scale::Root, ..bar }, smooth: true }
}

/// Each row with its neighbours added, under a Gaussian with a variance in squared rows.
fn blurred(values: ArrayView2<f32>, variance: f32) -> Array2<f32> {
    let (mut sums, reach) = (Array2::zeros(values.dim()), (3.0 * variance.sqrt()) as usize);
    for (row, mut sum) in sums.outer_iter_mut().enumerate() {
        for near in row.saturating_sub(reach)..(row + reach + 1).min(values.nrows()) {
            sum.scaled_add((-0.5 * (near.abs_diff(row) as f32).powi(2) / variance).exp(), &values.row(near));
        }
    }
    sums
}

/// The target's and the response's angle in each trial that counts.
pub(super) fn points(trials: &[Trial], dimension: Dimension) -> Arc<[[f64; 2]]> {
    let counted = trials.iter().filter(|trial| dimension.counts(trial.target));
    counted.map(|trial| [trial.target, trial.response].map(|at| dimension.angle(at))).collect()
}

/// The model's density, a baseline's quartiles and real trials, as far as each is given.
pub fn response_plot(
    dimension: Dimension,
    model: Option<&Run>,
    baseline: Option<&Run>,
    real: Option<&RealTrials>,
) -> Plot {
    let [low, high] = dimension.range();
    let mut series = vec![Series::guide(Ink::Muted, [low; 2], [high; 2])];
    if let Some(baseline) = baseline {
        for (share, name) in [(0.25, "Pinned quartiles"), (0.75, "")] {
            series.push(Series::new(
                name,
                Mark::Line,
                Ink::Target,
                quantile_line(&baseline.densities[dimension as usize], dimension, share),
            ));
        }
    }
    if let Some(real) = real {
        let name = if real.truth.is_some() { "Simulated trials" } else { "Trials" };
        let points = real.points[dimension as usize].clone();
        // Very many rings would hide the density, and are slow to draw.
        let mark = if real.group.trials.len() > 600 { Mark::Dot } else { Mark::Ring };
        series.push(Series { name: name.into(), mark, ink: Ink::Real, points });
    }
    let [x, y] = ["Target (°)", "Response (°)"].map(|title| Axis::degrees(title, [low, high]));
    let chart = Chart {
        heat: model.map(|run| run.densities[dimension as usize].clone()),
        square: true,
        ..Chart::new(x, y, series)
    };
    Plot::chart(["Lateral angle", "Polar angle, central targets"][dimension as usize], chart)
}

fn quantile_line(heat: &Heat, dimension: Dimension, share: f32) -> impl Iterator<Item = [f64; 2]> {
    let ([low, high], bins) = (dimension.range(), heat.values.nrows() as f64);
    heat.values.outer_iter().enumerate().map(move |(column, density)| {
        let mut left = share * density.sum();
        let position = density.iter().enumerate().find_map(|(bin, &part)| {
            left -= part;
            (left <= 0.0).then(|| bin as f64 + 1.0 + f64::from(left / part))
        });
        [column as f64 + 0.5, position.unwrap_or(f64::NAN)].map(|bin| low + (high - low) * bin / bins)
    })
}
