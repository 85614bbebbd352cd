//! The likelihood over two of the free parameters, around the fit.

use ndarray::Array2;

use super::super::unavailable;
use super::{Fitted, Fitter};
use crate::gui::context::Cx;
use crate::gui::jobs::{Ready, Same, Task, Work};
use crate::gui::plot::{Axis, Chart, ColourBar, ColourMap, Heat, Mark, Plot, Series, contours};
use crate::gui::theme::Ink;
use crate::model::Parameter;
use crate::progress::stage;
use crate::study::SweepAxis;

pub(super) type SurfaceTask = Task<Same<Fitted>, Plot>;

/// The points along each axis.
const SIDE: usize = 17;
/// The rise in negative log-likelihood that bounds a 95% region in two parameters.
const REGION: f32 = 3.0;

impl Fitter {
    pub(super) fn surface_plot(&mut self, cx: &mut Cx) -> Ready<Plot> {
        let fitted = self.fitted(cx)?;
        if fitted.fit.free.is_empty() {
            return unavailable("no parameter is free");
        }
        self.surface
            .get_exact(cx.jobs, Same(fitted), |fitted, work| surface(fitted, work))
            .map(|plot| Plot::clone(&plot))
    }
}

fn surface(Fitted { fit, likelihood, .. }: &Fitted, work: &Work<Plot>) -> crate::Result<Plot> {
    use Parameter::{Ild, Itd, Motor, Prior, Spectral};
    let axis = |parameter: Parameter| {
        // Twice the interval, and at least a factor of 1.6, to each side.
        let (value, [least, most], interval) =
            (fit.parameters[parameter], parameter.range(), fit.interval(parameter));
        let low = interval
            .and_then(|interval| interval.0)
            .map_or(least, |low| (low * low / value).min(value / 1.6).max(least));
        let high = interval
            .and_then(|interval| interval.1)
            .map_or(most, |high| (high * high / value).max(value * 1.6).min(most));
        SweepAxis::logarithmic(parameter, low, high, SIDE)
    };
    let free =
        [Spectral, Prior, Motor, Ild, Itd].into_iter().filter(|parameter| fit.free.contains(parameter));
    let axes: Vec<SweepAxis> = free.take(2).map(axis).collect::<crate::Result<_>>()?;
    let mut rises = Array2::from_elem((SIDE, if axes.len() == 2 { SIDE } else { 1 }), f32::NAN);
    let mut order: Vec<(usize, usize)> = rises.indexed_iter().map(|(place, _)| place).collect();
    order.sort_by_key(|&(x, y)| std::cmp::Reverse((x | y).trailing_zeros()));
    for (done, &(x, y)) in order.iter().enumerate() {
        let parameters = axes
            .iter()
            .zip([x, y])
            .fold(fit.parameters, |all, (axis, index)| all.with(axis.parameter, axis.values[index]));
        let share = done as f64 / order.len() as f64;
        rises[[x, y]] = (likelihood.nll_watched(&parameters, &stage(work, share, share))? - fit.nll) as f32;
        work.publish(|| plot(fit, &axes, &rises));
    }
    Ok(plot(fit, &axes, &rises))
}

fn plot(fit: &crate::fit::Fit, axes: &[SweepAxis], rises: &Array2<f32>) -> Plot {
    const TITLE: &str = "ln L from the fit's (nats)";
    let x = Axis::parameter_cells(axes[0].parameter, &axes[0].values);
    let Some(second) = axes.get(1) else {
        let curve = axes[0]
            .values
            .iter()
            .zip(rises)
            .filter(|(_, rise)| !rise.is_nan())
            .map(|(&value, &rise)| [value, -f64::from(rise)]);
        return Plot::chart(
            "Likelihood around the fit",
            Chart::fitted(x, TITLE, &[0.0], vec![Series::new("", Mark::Line, Ink::Series(0), curve)]),
        );
    };
    let y = Axis::parameter_cells(second.parameter, &second.values);
    let on_axes =
        |[along, up]: [f64; 2]| [x.value((along + 0.5) / SIDE as f64), y.value((up + 0.5) / SIDE as f64)];
    let outline = contours(rises.view(), REGION)
        .into_iter()
        .flat_map(|line| line.into_iter().map(on_axes).chain([[f64::NAN; 2]]));
    let best = [fit.parameters[axes[0].parameter], fit.parameters[second.parameter]];
    let series = vec![
        Series::new("95% region", Mark::Line, Ink::Series(0), outline),
        Series::new("Estimate", Mark::Diamond, Ink::Series(0), [best]),
    ];
    // Until a point is computed, the nearest coarser one stands in for it.
    let filled = |(x, y): (usize, usize)| {
        (0..5)
            .map(|bits| rises[[x >> bits << bits, y >> bits << bits]])
            .find(|rise| !rise.is_nan())
            .unwrap_or(f32::NAN)
    };
    let heat = Heat {
        values: -Array2::from_shape_fn(rises.dim(), filled),
        bar: ColourBar::new(TITLE, ColourMap::Magnitude, [-20.0, 0.0]),
        smooth: true,
    };
    Plot::chart("Likelihood around the fit", Chart::new(x, y, series).with_heat(heat))
}
