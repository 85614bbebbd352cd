//! The likelihood, fits and their intervals.

use std::f64::consts::PI;

use pinna::Direction;
use pinna::fit::{self, Fit, FitOptions, Likelihood, Method, RecoveryDesign, RecoverySummary};
use pinna::metrics::Trial;
use pinna::model::{Listener, Parameter, Parameters, Prior, Simulation, Stimulus};
use pinna::numeric::simd::{available_lanes, restricted};
use pinna::progress::Unwatched;
use rand::RngExt;

use crate::support::*;

const TRUTH: Parameters =
    Parameters { sigma_itd: 0.569, sigma_ild: 1.0, sigma_spectral: 5.0, sigma_prior: 20.0, sigma_motor: 9.0 };

fn likelihood(trials: &[Trial]) -> pinna::Result<Likelihood> {
    Likelihood::new(&KEMAR, &Stimulus::own(&KEMAR), trials, repeated(2_048))
}

fn fitted(trials: &[Trial], method: Method) -> pinna::Result<Fit> {
    fit::fit(
        &likelihood(trials)?,
        &Parameters::default(),
        &FitOptions { method, ..FitOptions::default() },
        &Unwatched,
    )
}

#[test]
fn the_likelihood_is_the_mean_density_with_one_uniform_draw() {
    let trials = [at(33.0, 25.0), at(150.0, 10.0), at(-90.0, 0.0)]
        .map(|response| Trial { target: at(30.0, 20.0), response });
    let simulation =
        Simulation::new(&KEMAR, Stimulus::own(&KEMAR).at(&[trials[0].target]).0, repeated(2_048)).unwrap();
    let (estimates, kappa) =
        (simulation.estimates(&TRUTH, &Unwatched).unwrap(), TRUTH.kappa_motor().unwrap());
    let density = |trial: &Trial, index: u16| {
        kappa / (4.0 * PI * kappa.sinh())
            * (kappa * trial.response.cos_to(KEMAR.template().directions()[usize::from(index)])).exp()
    };
    let plain: f64 = trials
        .iter()
        .map(|trial| {
            -((estimates.indices.iter().map(|&index| density(trial, index)).sum::<f64>() + 0.25 / PI)
                / 2_049.0)
                .ln()
        })
        .sum();
    for lanes in available_lanes() {
        assert_near(restricted(lanes, 2, || likelihood(&trials).unwrap().nll(&TRUTH).unwrap()), plain, 1e-6);
    }
}

#[test]
fn the_estimates_come_once_before_their_intervals() {
    let (likelihood, (held, options)) =
        (likelihood(&kemar_trials(&TRUTH, 4, 3)).unwrap(), Default::default());
    let early = std::cell::OnceCell::new();
    let fit =
        fit::fit_in_stages(&likelihood, &held, &options, &Unwatched, &|fit| early.set(fit).unwrap()).unwrap();
    assert_eq!(early.get(), Some(&fit::estimate(&likelihood, &held, &options, &Unwatched).unwrap()));
    assert_eq!(fit.intervals.len(), 3);
}

#[test]
fn both_methods_find_a_simulated_listener() {
    let trials = kemar_trials(&TRUTH, 12, 3);
    for method in [Method::Joint, Method::TwoStage] {
        let fit = fitted(&trials, method).unwrap();
        assert_eq!((fit.trials, fit.intervals.len(), fit.parameters.sigma_ild), (396, 3, 1.0));
        assert_near(fit.bic, 3.0 * 396f64.ln() + 2.0 * fit.nll, 1e-9);
        assert_near(fit.nll, likelihood(&trials).unwrap().nll(&fit.parameters).unwrap(), 1e-9);
        for &(parameter, interval) in &fit.intervals {
            assert!(
                interval.contains(TRUTH[parameter]) && interval.contains(fit.parameters[parameter]),
                "{method:?}: {fit:?}"
            );
            assert!(interval.1.unwrap() < 2.0 * interval.0.unwrap());
        }
    }
}

#[test]
fn an_interval_ends_where_the_likelihood_has_fallen_by_the_right_amount() {
    let likelihood = likelihood(&kemar_trials(&TRUTH, 6, 4)).unwrap();
    let options = FitOptions { free: [Parameter::Motor].into(), ..FitOptions::default() };
    let fit = fit::fit(&likelihood, &TRUTH, &options, &Unwatched).unwrap();
    let interval = fit.interval(Parameter::Motor).unwrap();
    for end in [interval.0, interval.1] {
        assert_near(
            likelihood.nll(&TRUTH.with(Parameter::Motor, end.unwrap())).unwrap() - fit.nll,
            1.92,
            0.1,
        );
    }
    assert_eq!(fit.parameters.with(Parameter::Motor, TRUTH.sigma_motor), TRUTH);
}

#[test]
fn any_parameters_can_be_free_and_idle_ones_are_not_counted() {
    let trials = kemar_trials(&TRUTH, 6, 4);
    let all = FitOptions { free: Parameter::ALL.into(), ..FitOptions::default() };
    let flat = pinna::model::Design { prior: Prior::Uniform, ..repeated(512) };
    let fit = fit::fit(
        &Likelihood::new(&KEMAR, &Stimulus::own(&KEMAR), &trials, flat).unwrap(),
        &TRUTH,
        &all,
        &Unwatched,
    )
    .unwrap();
    assert_eq!(fit.free, [Parameter::Itd, Parameter::Ild, Parameter::Spectral, Parameter::Motor]);
    let none =
        fit::fit(&likelihood(&trials).unwrap(), &TRUTH, &FitOptions { free: [].into(), ..all }, &Unwatched)
            .unwrap();
    assert_eq!((none.parameters, none.bic), (TRUTH, 2.0 * none.nll));
}

#[test]
fn weak_data_get_a_message_or_an_open_interval() {
    let trials = kemar_trials(&TRUTH, 6, 5);
    assert_refused(fitted(&trials[..19], Method::Joint), "too few trials");
    let sides: Vec<Trial> =
        trials.iter().copied().filter(|trial| trial.target.lateral_deg().abs() > 31.0).collect();
    assert_refused(fitted(&sides, Method::TwoStage), "within 30° of the median plane");
    assert!(fitted(&sides, Method::Joint).unwrap().notices[0].contains("within 30° of the median plane"));

    let below = [Trial { target: at(0.0, -80.0), response: at(0.0, -70.0) }; 30];
    assert_refused(fitted(&below, Method::Joint), "over 10° from any measured direction");
    let partly = fitted(&[&trials[..], &below].concat(), Method::Joint).unwrap();
    assert!(partly.trials == trials.len() && partly.notices[0].contains("30 of 228 trials"));

    let mut random = random(2);
    let mut answering = |answer: &dyn Fn(&Trial, f64) -> Direction| -> Vec<Trial> {
        trials
            .iter()
            .map(|trial| Trial { response: answer(trial, random.random_range(-1.0..1.0)), ..*trial })
            .collect()
    };
    let guesses = answering(&|trial, chance| {
        at(1e4 * chance + trial.response.azimuth_deg(), chance.asin().to_degrees())
    });
    assert_refused(fitted(&guesses, Method::Joint), "no better than guessing");
    let polar_guesses = answering(&|trial, chance| {
        Direction::from_lateral_polar_deg(trial.response.lateral_deg(), 180.0 * chance)
    });
    let fit = fitted(&polar_guesses, Method::Joint).unwrap();
    assert!(
        fit.interval(Parameter::Spectral).unwrap().1.is_none()
            && fit.notices.iter().any(|notice| notice.contains("no upper limit")),
        "{fit:?}"
    );

    let mut flat = head::head(vec![Direction::FRONT; 200], 128, head::RATE_HZ);
    flat.directions = pinna::sphere::spiral(200);
    let deaf = Listener::new(pinna::Hrtf::from_measurements("", flat).unwrap()).unwrap();
    assert_refused(
        Likelihood::new(&deaf, &Stimulus::own(&deaf), &trials, repeated(64)),
        "no directional cues",
    );
    assert_refused(likelihood(&trials).unwrap().nll(&TRUTH.with(Parameter::Motor, 0.0)), "cannot be off");
}

#[test]
fn a_few_simulated_listeners_are_recovered() {
    let (experiment, mut updates) = (RecoveryDesign { listeners: 8, ..RecoveryDesign::default() }, 0);
    let (stimulus, options) = (Stimulus::own(&KEMAR), FitOptions::default());
    let listeners = fit::recover(
        &KEMAR,
        &stimulus,
        &repeated(1_024),
        &Parameters::default(),
        &options,
        &experiment,
        &Unwatched,
        |_| updates += 1,
    )
    .unwrap();
    assert_eq!((updates, listeners[0].fit.as_ref().unwrap().trials), (8, 99));
    let motor = RecoverySummary::of(&listeners, Parameter::Motor);
    assert!(
        motor.correlation.unwrap() > 0.95
            && motor.rms_log_error.unwrap() < 0.2
            && motor.coverage.unwrap() >= 75.0,
        "{motor:?}"
    );
}

#[test]
#[ignore = "takes over a minute"]
fn recovery_of_a_hundred_listeners_halves_the_published_bias() {
    let report = json(&std::env::temp_dir(), "pinna recover --listeners 100");
    for (key, bias, error) in
        [("sigma_motor", 1.0, 0.10), ("sigma_spectral", 1.5, 0.32), ("sigma_prior", 10.0, 0.48)]
    {
        let value = |name: &str| report["summary"][key][name].as_f64().unwrap();
        assert!(
            value("bias").abs() <= bias
                && value("rms_log_error") <= error
                && (90.0..=98.0).contains(&value("coverage")),
            "{}",
            report["summary"]
        );
    }
}
