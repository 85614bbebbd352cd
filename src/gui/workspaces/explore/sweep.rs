//! The errors against one parameter, or as a map over two.

use egui::Ui;
use ndarray::Array2;

use super::Explore;
use crate::gui::context::Cx;
use crate::gui::jobs::{Ready, Same, Task};
use crate::gui::plot::{Axis, Chart, ColourBar, ColourMap, Heat, Mark, Plot, Series};
use crate::gui::theme::Ink;
use crate::gui::widgets;
use crate::metrics::Metric;
use crate::model::{Parameter, Parameters, Simulation};
use crate::numeric::statistics::extent;
use crate::scene::ExploreView;
use crate::study::{self, Sweep, SweepAxis};

pub type SweepTask = Task<(Same<Simulation>, Parameters, Vec<SweepAxis>), Sweep>;

pub fn controls(ui: &mut Ui, cx: &mut Cx) {
    let view = &mut cx.scene.explore;
    let Some(mut first) = view.sweep.first().copied() else { return };
    let mut second = view.sweep.get(1).copied();
    let named = Parameter::ALL.map(|parameter| (parameter, parameter.label()));
    widgets::field(ui, "Sweep over", "The parameter along the bottom.", |ui| {
        widgets::select(ui, "First swept parameter", &mut first, named)
    });
    let others =
        named.into_iter().filter(|entry| entry.0 != first).map(|(parameter, label)| (Some(parameter), label));
    let others = [(None, "Nothing else")].into_iter().chain(others);
    widgets::field(ui, "and", "A second parameter makes a map.", |ui| {
        widgets::select(ui, "Second swept parameter", &mut second, others)
    });
    view.sweep = [first].into_iter().chain(second.filter(|&second| second != first)).collect();
    if view.sweep.len() == 2 {
        let metrics = Metric::ALL.map(|metric| (metric, metric.label()));
        widgets::field(ui, "Colour by", "The metric on the map.", |ui| {
            widgets::select(ui, "Swept metric", &mut view.metric, metrics)
        });
    }
}

/// Moves the swept sliders to a point of the plot.
pub fn set_parameters(cx: &mut Cx, point: [f64; 2]) {
    for (&parameter, value) in cx.scene.explore.sweep.iter().zip(point) {
        let ([low, high], rounded) = (parameter.range(), format!("{value:.2e}").parse().unwrap_or(value));
        cx.scene.model.parameters[parameter] = f64::clamp(rounded, low, high);
    }
}

impl Explore {
    pub(super) fn sweep_plot(&mut self, cx: &mut Cx) -> Ready<Plot> {
        let (view, now) = (&cx.scene.explore, cx.scene.model.parameters);
        let axes = if view.sweep.is_empty() {
            ExploreView { sweep: vec![Parameter::Spectral], ..view.clone() }.sweep_axes()
        } else {
            view.sweep_axes()
        }?;
        // The swept parameters' own values do not matter, so moving them needs no new sweep.
        let base = axes.iter().fold(now, |all, axis| all.with(axis.parameter, 1.0));
        let key = (Same(self.heard(cx)?.whole()?.simulation.clone()), base, axes);
        let sweep = self.sweep.get(cx.jobs, key, |(simulation, base, axes), work| {
            // A line that is nearly right is steadier to look at than one that fills in again.
            let fills_in =
                axes.len() == 2 || work.previous.as_ref().is_none_or(|previous| previous.axes != *axes);
            study::sweep(simulation, base, axes.clone(), work, |so_far| {
                if fills_in {
                    work.publish(|| so_far.clone());
                }
            })
        })?;
        Ok(if sweep.axes.len() == 1 { curves(&sweep, &now) } else { map(&sweep, &now, view.metric) })
    }
}

fn curves(sweep: &Sweep, now: &Parameters) -> Plot {
    let SweepAxis { parameter, values } = &sweep.axes[0];
    let curve = |(index, metric): (usize, Metric)| {
        let points = values
            .iter()
            .zip(&sweep.points)
            .filter_map(|(&value, metrics)| Some([value, (*metrics)?[metric]?]));
        Series::new(format!("{} ({})", metric.label(), metric.unit()), Mark::Line, Ink::Series(index), points)
    };
    let mut chart = Chart::fitted(
        Axis::parameter(*parameter, parameter.range()),
        "Error (° or %)",
        &[0.0],
        Metric::MAIN.into_iter().enumerate().map(curve).collect(),
    );
    let [bottom, top] = chart.y.range;
    chart.series.push(Series::new(
        "Now",
        Mark::Dashed,
        Ink::Overlay,
        [[now[*parameter], bottom], [now[*parameter], top]],
    ));
    Plot::chart(format!("Errors against {}", parameter.symbol()), chart)
}

fn map(sweep: &Sweep, now: &Parameters, metric: Metric) -> Plot {
    let side = sweep.axes[1].values.len();
    // Until a point is computed, the nearest coarser one stands in for it.
    let value = |(x, y): (usize, usize)| {
        (0..5)
            .find_map(|bits| sweep.points[(x >> bits << bits) * side + (y >> bits << bits)])
            .and_then(|metrics| metrics[metric])
    };
    let values = Array2::from_shape_fn((sweep.axes[0].values.len(), side), |place| {
        value(place).map_or(f32::NAN, |value| value as f32)
    });
    let (range, unit) =
        (extent(values.iter().map(|&value| value.into())).unwrap_or([0.0, 1.0]), metric.unit());
    let title =
        if unit.is_empty() { metric.label().to_owned() } else { format!("{} ({unit})", metric.label()) };
    let [x, y] =
        [0, 1].map(|index| Axis::parameter_cells(sweep.axes[index].parameter, &sweep.axes[index].values));
    let marker =
        Series::new("Now", Mark::Target, Ink::Target, [[0, 1].map(|index| now[sweep.axes[index].parameter])]);
    let heat = Heat { values, bar: ColourBar::new(title, ColourMap::Magnitude, range), smooth: false };
    let [first, second] = [0, 1].map(|index| sweep.axes[index].parameter.symbol());
    Plot::chart(
        format!("{} against {first} and {second}", metric.label()),
        Chart::new(x, y, vec![marker]).with_heat(heat),
    )
}
