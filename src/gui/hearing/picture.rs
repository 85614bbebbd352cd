//! The sphere for one source: its posterior, estimate and responses, or the errors at all targets.

use std::sync::Arc;

use rayon::prelude::*;

use super::Run;
use crate::gui::controls::noise::cue_label;
use crate::gui::plot::{Body, ColourBar, ColourMap, Field, Mark, Marks, Mesh, Plot, SphereMap};
use crate::gui::theme::Ink;
use crate::metrics::Metric;
use crate::model::{Cue, Evidence};
use crate::numeric::statistics::argmax;
use crate::progress::Progress;
use crate::scene::{ExploreMap, Scene};
use crate::sphere::{Nearest, spiral, t_design};
use crate::{Direction, Result};

/// At most this many responses are drawn, and this many trials averaged.
const MOST_TRIALS: usize = 400;

/// What is to be drawn.
#[derive(Clone, PartialEq)]
pub struct PictureKey {
    pub source: Direction,
    pub map: ExploreMap,
    pub draw: usize,
    pub logarithmic: bool,
    pub metric: Metric,
    /// Whether the posterior's factors are wanted too.
    pub with_factors: bool,
}

impl PictureKey {
    pub fn of(scene: &Scene, with_factors: bool) -> Self {
        let view = &scene.explore;
        Self {
            source: scene.source(),
            map: view.map,
            draw: view.draw,
            logarithmic: view.logarithmic,
            metric: view.metric,
            with_factors,
        }
    }
}

pub struct Picture {
    /// The measured direction that the source snapped to.
    pub target: Direction,
    /// The trials at that one target.
    pub source: Arc<Run>,
    pub title: String,
    pub map: SphereMap,
    /// The lines around the most probable half.
    pub core: Vec<Vec<Direction>>,
    /// Each cue's likelihood and the prior, and their product.
    pub factors: Option<Plot>,
}

impl Picture {
    /// The map of errors is made from `all`, and every other from `source` alone.
    pub(super) fn new(
        source: Arc<Run>,
        all: Option<&Run>,
        key: &PictureKey,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (simulation, target) = (&*source.simulation, source.simulation.targets()[0]);
        let draw = (key.map == ExploreMap::OneDraw).then(|| key.draw % source.estimates.indices.ncols());
        progress.report(0.0)?;
        let evidence = simulation.evidence(&source.key.parameters, 0, draw)?;
        let mesh = Mesh::of(simulation.template().directions());
        let factors = || {
            key.with_factors
                .then(|| factors(&source, &evidence, &mesh, target, key.logarithmic, progress))
                .transpose()
        };
        let main = || match all {
            Some(all) => Ok(errors(all, key.metric, target)),
            None => probabilities(&source, key, draw, &evidence.posterior, &mesh, progress),
        };
        let (factors, main) = rayon::join(factors, main);
        let (title, map, core) = main?;
        Ok(Self { target, source, title, map, core, factors: factors? })
    }
}

/// A title, a map, and the lines around its most probable half.
type Main = (String, SphereMap, Vec<Vec<Direction>>);

fn probabilities(
    run: &Run,
    key: &PictureKey,
    draw: Option<usize>,
    posterior: &[f64],
    mesh: &Arc<Mesh>,
    progress: &dyn Progress,
) -> Result<Main> {
    progress.report(0.0)?;
    let (simulation, parameters, target) =
        (&*run.simulation, &run.key.parameters, run.simulation.targets()[0]);
    let percent = |values: &[f64]| {
        Field::probability(
            mesh,
            values.iter().map(|value| 100.0 * value).collect(),
            "Probability (%)",
            key.logarithmic,
        )
    };
    let shown = run.estimates.indices.ncols().min(MOST_TRIALS);
    let (title, field) = match (key.map, draw) {
        (ExploreMap::Averaged, _) => (
            format!("Mean posterior for {target}"),
            percent(&simulation.mean_posterior(parameters, 0, 0..shown)?),
        ),
        (ExploreMap::Responses, _) => {
            let density = simulation.response_density(parameters, &run.estimates, 0, t_design());
            (
                format!("Responses to {target}"),
                Field::probability(&Mesh::of(t_design()), density, "Density (1/sr)", key.logarithmic),
            )
        }
        (_, Some(draw)) => (format!("Posterior for {target}, trial {}", draw + 1), percent(posterior)),
        _ => (format!("Posterior for {target}"), percent(posterior)),
    };
    progress.report(0.5)?;
    let [core, most] = field.regions([0.5, 0.95]);
    let responses: Vec<Direction> =
        simulation.trials(parameters, &run.estimates, 0).iter().map(|trial| trial.response).collect();
    let mut marks = vec![
        Marks::paths("95%", Mark::Dashed, Ink::Overlay, most),
        Marks::paths("50%", Mark::Line, Ink::Overlay, core.clone()),
    ];
    marks.push(match draw {
        Some(draw) => Marks::points("Response", Mark::Point, Ink::Response, responses.get(draw).copied()),
        None => Marks::points("Responses", Mark::Dot, Ink::Response, responses.into_iter().take(shown)),
    });
    if matches!(key.map, ExploreMap::Noiseless | ExploreMap::OneDraw) {
        let estimate = argmax(posterior.iter().copied()).map(|best| simulation.template().directions()[best]);
        marks.push(Marks::points("Estimate", Mark::Diamond, Ink::Estimate, estimate));
    }
    marks.push(Marks::target(target));
    let map = SphereMap {
        field: Some(Arc::new(field)),
        marks,
        completed_below_deg: simulation.template().completed_below_deg(),
        is_main: true,
    };
    Ok((title, map, core))
}

fn errors(run: &Run, metric: Metric, target: Direction) -> Main {
    let metric = if metric == Metric::PolarGain { Metric::GreatCircle } else { metric };
    let targets = &run.outcome.targets;
    // Far to the side, a few stray responses would be all that a polar metric had to go by.
    let is_polar = matches!(metric, Metric::PolarRms | Metric::PolarBias | Metric::QuadrantError);
    let value = |at: &crate::model::TargetOutcome| {
        at.metrics[metric].filter(|_| !is_polar || at.direction.lateral_deg().abs() < 36.0)
    };
    let title = format!("{} ({})", metric.label(), metric.unit());
    let field = Field::new(
        &Mesh::of(run.simulation.targets()),
        targets.iter().map(|at| value(at).unwrap_or(f64::NAN)).collect(),
        |range| match metric {
            Metric::LateralBias | Metric::PolarBias => ColourBar::diverging(title, range),
            _ => ColourBar::new(title, ColourMap::Magnitude, [0.0, range[1].max(1.0)]),
        },
    );
    let nearest = Nearest::new(run.simulation.targets());
    let mut some: Vec<usize> = spiral(130)
        .into_iter()
        .map(|place| nearest.to(place))
        .filter(|found| found.1 < 12.0)
        .map(|found| found.0)
        .collect();
    some.sort_unstable();
    some.dedup();
    let biases =
        some.into_iter().filter_map(|index| Some((targets[index].direction, targets[index].mean_response?)));
    let marks =
        vec![Marks::arcs("To the mean response", Mark::Arrow, Ink::Overlay, biases), Marks::target(target)];
    let map = SphereMap { field: Some(Arc::new(field)), marks, completed_below_deg: None, is_main: true };
    (format!("{} by target", metric.label()), map, Vec::new())
}

fn factors(
    run: &Run,
    evidence: &Evidence,
    mesh: &Arc<Mesh>,
    target: Direction,
    logarithmic: bool,
    progress: &dyn Progress,
) -> Result<Plot> {
    let cues = Cue::ALL
        .into_iter()
        .zip(&evidence.likelihoods)
        .map(|(cue, values)| (cue_label(cue), values, !run.key.design.without.contains(&cue)));
    let has_prior = run.key.design.prior != crate::model::Prior::Uniform;
    let all: Vec<_> = cues
        .chain([("Prior", &evidence.prior, has_prior), ("Posterior", &evidence.posterior, true)])
        .collect();
    let map = |(name, values, is_used): (&str, &Vec<f64>, bool)| {
        progress.report(0.5)?;
        let field = is_used.then(|| {
            Arc::new(Field::probability(mesh, values.clone(), "", logarithmic).relative("% of each peak"))
        });
        let name = if is_used { name.to_owned() } else { format!("{name} (off)") };
        Ok((name, SphereMap { field, marks: vec![Marks::target(target)], ..SphereMap::default() }))
    };
    let maps = all.into_par_iter().map(map).collect::<Result<_>>()?;
    Ok(Plot { title: "What each cue says".into(), body: Body::Product(maps) })
}
