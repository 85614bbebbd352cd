//! The fast kernels against the plain formulas, and what must hold of any simulation.

use std::f64::consts::TAU;

use pinna::metrics::{Metric, Metrics};
use pinna::model::*;
use pinna::numeric::simd::{available_lanes, restricted};
use pinna::numeric::statistics::{mean, rms};
use pinna::progress::Unwatched;
use pinna::{Ear, Error};
use rand::RngExt;
use realfft::num_complex::Complex64;

use crate::support::*;

/// The log-posterior as the papers write it, not normalised.
fn plain_scores(
    simulation: &Simulation,
    parameters: &Parameters,
    percept: ndarray::ArrayView1<f64>,
) -> Vec<f64> {
    let (template, design) = (simulation.template().features(), simulation.design());
    let cues: Vec<Cue> = template.column_cues().collect();
    let score = |(j, direction): (usize, &pinna::Direction)| {
        let used = (0..cues.len()).filter(|&k| !design.without.contains(&cues[k]));
        let log_prior = match &design.prior {
            Prior::Horizontal => -0.5 * (direction.elevation_deg() / parameters.sigma_prior).powi(2),
            Prior::Uniform => 0.0,
            Prior::Custom(weights) => weights[j].ln(),
        };
        log_prior
            - 0.5
                * used
                    .map(|k| ((percept[k] - template.values()[[j, k]]) / parameters.sigma(cues[k])).powi(2))
                    .sum::<f64>()
    };
    template.directions().iter().enumerate().map(score).collect()
}

/// Sliders anywhere and often at an end, a custom prior with holes, and a few cues to leave out.
fn any_settings(random: &mut impl rand::Rng) -> (Parameters, Prior, CueSet) {
    let mut parameters = Parameters::default();
    for parameter in Parameter::ALL {
        let [low, high] = parameter.range();
        parameters[parameter] = low * (high / low).powf(random.random_range(-0.2..1.2f64).clamp(0.0, 1.0));
    }
    let custom = (0..2_112).map(|_| random.random_range(-0.5..1.0f64).max(0.0)).collect();
    (parameters, Prior::Custom(custom), Cue::ALL.into_iter().filter(|_| random.random_bool(0.15)).collect())
}

#[test]
fn estimates_and_posteriors_equal_the_plain_formula_over_the_sliders_whole_ranges() {
    let mut random = random(1);
    let (mut trials, mut near_ties) = (0, 0);
    for round in 0..60 {
        let (parameters, custom, without) = any_settings(&mut random);
        let prior = [Prior::Horizontal, Prior::Horizontal, Prior::Uniform, custom][round % 4].clone();
        let change = Manipulation {
            frequency_scale: if round % 5 == 0 { 1.2 } else { 1.0 },
            ..Manipulation::default()
        };
        let targets: Vec<usize> = (0..3).map(|_| random.random_range(0..710)).collect();
        let stimulus = Stimulus::new(&KEMAR, None, Matching::default(), &change).unwrap().select(&targets);
        let repetitions = random.random_range(1..100);
        let simulation =
            Simulation::new(&KEMAR, stimulus, Design { prior, without, repetitions, seed: round as u64 })
                .unwrap();
        let all: Vec<Estimates> = available_lanes()
            .into_iter()
            .map(|lanes| restricted(lanes, 1, || simulation.estimates(&parameters, &Unwatched).unwrap()))
            .collect();
        for target in 0..targets.len() {
            let percepts = simulation.percepts(&parameters, target, Some(0..repetitions)).unwrap();
            let logs = simulation.log_posteriors(&parameters, target, Some(0..repetitions)).unwrap();
            for (repetition, percept) in percepts.outer_iter().enumerate().step_by(3) {
                let scores = plain_scores(&simulation, &parameters, percept);
                let best = scores.iter().copied().fold(f64::MIN, f64::max);
                let log_total = best + scores.iter().map(|score| (score - best).exp()).sum::<f64>().ln();
                for estimates in &all {
                    let found = usize::from(estimates.indices[[target, repetition]]);
                    assert_near(scores[found], best, 0.02);
                    assert_near(logs[[repetition, found]], scores[found] - log_total, 1e-6);
                    (trials, near_ties) = (trials + 1, near_ties + usize::from(scores[found] < best));
                }
            }
        }
    }
    assert!(near_ties * 500 < trials, "{near_ties} of {trials} estimates were only nearly the best");
}

#[test]
fn band_cues_equal_a_plain_filter_bank_at_every_vector_width() {
    let hrtf =
        pinna::Hrtf::from_measurements("", head::head(pinna::sphere::spiral(9), 200, 96_000.0)).unwrap();
    let ahead = pinna::sphere::Nearest::new(hrtf.directions()).to(pinna::Direction::FRONT).0;
    let peak = Ear::BOTH
        .iter()
        .flat_map(|&ear| hrtf.stored_response(ahead, ear))
        .fold(0.0, |peak: f32, tap| peak.max(tap.abs()));
    for (cues, lanes) in
        available_lanes().into_iter().flat_map(|lanes| [(Cues::Amplitude, lanes), (Cues::Energy, lanes)])
    {
        let options = FeatureOptions { cues, spectral_range_hz: [100.0, 30_000.0] };
        let features = restricted(lanes, 1, || Features::of(&hrtf, &options)).unwrap();
        for (column, &centre) in features.columns(Cue::Right).zip(features.frequencies_hz()) {
            let radius = (-TAU * 1.0186 * (24.7 + centre / 9.265) / 96_000.0).exp();
            let (pole, mut state) =
                (Complex64::from_polar(radius, TAU * centre / 96_000.0), [Complex64::ZERO; 4]);
            let input = hrtf
                .stored_response(8, Ear::Right)
                .iter()
                .map(|&tap| f64::from(tap / peak))
                .chain([0.0; 12_000]);
            let output = input.map(|sample| {
                let last = state.iter_mut().fold(sample.into(), |signal: Complex64, stage| {
                    *stage = (1.0 - radius) * signal + pole * *stage;
                    *stage
                });
                2.0 * last.re
            });
            let total: f64 = output.map(|y| if cues == Cues::Energy { y * y } else { y.max(0.0) }).sum();
            assert_near(features.row(8)[column], 10.0 * (total / 200.0).log10(), 0.005);
        }
    }
}

#[test]
fn gradient_cues_are_the_rises_between_bands() {
    let (levels, rises) = (
        KEMAR.features(),
        Features::of(KEMAR.hrtf(), &FeatureOptions { cues: Cues::Gradient, ..Default::default() }).unwrap(),
    );
    assert_eq!(rises.values().ncols(), 2 + 2 * 27);
    assert_near(rises.frequencies_hz()[0], (729.0f64 * 839.0).sqrt(), 1.0);
    for (rise, level) in rises.columns(Cue::Right).zip(levels.columns(Cue::Right)) {
        assert_eq!(rises.row(300)[rise], (levels.row(300)[level + 1] - levels.row(300)[level]).max(0.0));
    }
    assert_eq!(Parameters::default_for(Cues::Gradient).sigma_spectral, 1.5);
}

#[test]
fn a_seed_gives_the_same_result_on_any_number_of_threads() {
    let run = |threads: usize, seed: u64| {
        restricted(16, threads, || {
            own_ears(&KEMAR, Design { seed, ..repeated(70) }).run(&Parameters::default()).unwrap()
        })
    };
    assert_eq!(run(1, 3), run(5, 3));
    assert_ne!(run(1, 3).metrics, run(1, 4).metrics);
}

#[test]
fn shared_noise_scatters_the_metrics_little_more_than_independent_noise() {
    let parameters = Parameters::default();
    let (shared, independent): (Vec<Metrics>, Vec<Metrics>) = (0..100)
        .map(|seed| {
            let design = Design { seed, ..repeated(16) };
            let trials =
                pinna::fit::simulated_trials(&KEMAR, Stimulus::own(&KEMAR), design.clone(), &parameters)
                    .unwrap();
            (own_ears(&KEMAR, design).run(&parameters).unwrap().metrics, Metrics::of(&trials))
        })
        .unzip();
    for metric in Metric::ALL {
        let scatter = |runs: &[Metrics]| {
            let values = || runs.iter().filter_map(|run| run[metric]);
            let centre = mean(values()).unwrap();
            rms(values().map(|value| value - centre)).unwrap()
        };
        assert!(
            scatter(&shared) < 1.5 * scatter(&independent),
            "{metric:?}: {} against {}",
            scatter(&shared),
            scatter(&independent)
        );
    }
}

#[test]
fn responses_scatter_as_von_mises_fisher_and_not_at_all_when_it_is_off() {
    let stimulus = Stimulus::own(&KEMAR).at(&[at(0.0, 90.0), at(100.0, -40.0)]).0;
    let simulation = Simulation::new(&KEMAR, stimulus, repeated(20_000)).unwrap();
    let estimates = simulation.estimates(&Parameters::default(), &Unwatched).unwrap();
    for (target, kappa) in [(0, 1e-9), (1, 0.8), (0, 23.31), (1, 5e3), (0, f64::INFINITY)] {
        let parameters = Parameters::default()
            .with(Parameter::Motor, if kappa.is_finite() { sigma_deg_from_kappa(kappa) } else { 0.0 });
        let centres =
            estimates.indices.row(target).mapv(|index| KEMAR.template().directions()[usize::from(index)]);
        let drops = simulation
            .trials(&parameters, &estimates, target)
            .into_iter()
            .zip(centres)
            .map(|(trial, centre)| 1.0 - trial.response.cos_to(centre));
        let expected = if kappa < 1e-6 { 1.0 } else { 1.0 - 1.0 / kappa.tanh() + 1.0 / kappa };
        assert_near(mean(drops).unwrap(), expected, 0.03 * expected + 1e-15);
    }
}

#[test]
fn streamed_trials_are_the_same_trials_and_give_the_same_metrics() {
    let (simulation, parameters) = (
        Simulation::new(
            &KEMAR,
            Stimulus::own(&KEMAR).select(&[5, 260, 300, 400, 410, 600]),
            repeated(400_000),
        )
        .unwrap(),
        spectral(4.0),
    );
    let batches: Vec<Estimates> = simulation.batches(&parameters, &Unwatched).map(Result::unwrap).collect();
    assert_eq!(batches.len(), 2);
    assert_eq!(
        ndarray::concatenate![ndarray::Axis(1), batches[0].indices, batches[1].indices],
        simulation.estimates(&parameters, &Unwatched).unwrap().indices
    );
    let trials: Vec<_> = batches
        .iter()
        .flat_map(|batch| (0..6).flat_map(|target| simulation.trials(&parameters, batch, target)))
        .collect();
    assert_metrics_near(&simulation.run(&parameters).unwrap().metrics, &Metrics::of(&trials), 0.002);
}

#[test]
fn a_posterior_is_the_product_of_its_factors_and_a_density_integrates_to_one() {
    let (simulation, parameters) = (own_ears(&KEMAR, repeated(100)), Parameters::default());
    let evidence = simulation.evidence(&parameters, 250, Some(70)).unwrap();
    let product: Vec<f64> = (0..2_112)
        .map(|j| evidence.prior[j] * evidence.likelihoods.iter().map(|cue| cue[j]).product::<f64>())
        .collect();
    product
        .iter()
        .zip(&evidence.posterior)
        .for_each(|(part, expected)| assert_near(part / product.iter().sum::<f64>(), *expected, 1e-9));
    assert_near(simulation.mean_posterior(&parameters, 250, 0..100).unwrap().iter().sum(), 1.0, 1e-9);
    let density = simulation.response_density(
        &parameters,
        &simulation.estimates(&parameters, &Unwatched).unwrap(),
        250,
        pinna::sphere::t_design(),
    );
    assert_near(2.0 * TAU * mean(density).unwrap(), 1.0, 1e-6);
    assert_eq!(
        parameters.covariance(KEMAR.features()).diag().to_vec()[..3],
        [0.569f64.powi(2), 1.0, 10.4f64.powi(2)]
    );
}

#[test]
fn bad_designs_and_values_are_refused_and_work_can_be_cancelled() {
    let with = |design: Design| Simulation::new(&KEMAR, Stimulus::own(&KEMAR), design);
    let custom = |weights: Vec<f64>| Design { prior: Prior::Custom(weights.into()), ..Design::default() };
    assert_refused(with(repeated(0)), "at least one");
    assert_refused(with(repeated(usize::MAX)), "too many simulated trials");
    assert_refused(with(custom(vec![1.0; 5])), "5 weights");
    assert_refused(with(custom(vec![0.0; 2_112])), "zero at every direction");
    assert_refused(with(custom(vec![f64::NAN; 2_112])), "finite");
    let simulation = own_ears(&KEMAR, Design::default());
    [0.0, -1.0, f64::NAN, f64::INFINITY]
        .into_iter()
        .for_each(|value| assert_refused(simulation.run(&spectral(value)), "sigma_spectral"));
    assert!(matches!(simulation.run_watched(&Parameters::default(), &|_: f64| false), Err(Error::Cancelled)));
    for extreme in [0.001, 1e6] {
        let parameters = Parameter::ALL
            .into_iter()
            .fold(Parameters::default(), |all, parameter| all.with(parameter, extreme));
        assert!(simulation.run(&parameters).unwrap().metrics[Metric::GreatCircle].unwrap().is_finite());
    }
}

#[test]
fn a_direction_far_from_any_measurement_is_reported() {
    let (stimulus, notice) = Stimulus::own(&KEMAR).at(&[at(31.0, 19.0), at(0.0, -70.0)]);
    assert_eq!(
        [0, 1].map(|target| stimulus.directions()[target].to_string()),
        ["30° left, 20° up", "ahead, 40° down"]
    );
    assert!(notice.unwrap().contains("1 of 2 directions"));
    assert_eq!(Stimulus::own(&KEMAR).at(&[at(0.0, -50.0)]).1, None);
}

#[test]
fn an_excerpt_has_the_trials_that_its_targets_have_in_the_whole() {
    let (mut random, parameters) = (random(9), spectral(6.0));
    let whole = Simulation::new(&KEMAR, Stimulus::own(&KEMAR), repeated(100)).unwrap();
    let (estimates, outcome) =
        (whole.estimates(&parameters, &Unwatched).unwrap(), whole.run(&parameters).unwrap());
    let excerpt = |targets: &[usize], first: usize| {
        Simulation::excerpt(&KEMAR, Stimulus::own(&KEMAR).select(targets), repeated(100), first, 710)
    };
    for count in [1, 1, 1, 5, 40] {
        let first = random.random_range(0..=710 - count);
        let part = excerpt(&Vec::from_iter(first..first + count), first).unwrap();
        let own = part.estimates(&parameters, &Unwatched).unwrap();
        assert_eq!(part.run(&parameters).unwrap().targets, outcome.targets[first..first + count]);
        assert_eq!(part.trials(&parameters, &own, 0), whole.trials(&parameters, &estimates, first));
        let percepts =
            |simulation: &Simulation, target| simulation.percepts(&parameters, target, Some(0..100)).unwrap();
        assert_eq!(percepts(&part, count - 1), percepts(&whole, first + count - 1));
    }
    assert!(matches!(excerpt(&[0, 1], 709), Err(Error::Value(_))));
}

#[test]
fn the_closer_pruning_of_long_runs_changes_no_estimate() {
    let mut random = random(11);
    for round in 0..24 {
        let (parameters, custom, without) = any_settings(&mut random);
        let prior = [Prior::Horizontal, Prior::Uniform, custom][round % 3].clone();
        let targets: Vec<usize> = (0..8).map(|_| random.random_range(0..710)).collect();
        let design = Design { prior, without, repetitions: 1_024, seed: round as u64 };
        let simulation = Simulation::new(&KEMAR, Stimulus::own(&KEMAR).select(&targets), design).unwrap();
        let [long, short] = [1_024, 960]
            .map(|count| simulation.first_estimates(&parameters, count, &Unwatched).unwrap().indices);
        assert_eq!(long.slice(ndarray::s![.., ..960]), short, "{parameters:?}");
    }
}
