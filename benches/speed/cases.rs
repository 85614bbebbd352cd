//! What is timed in the library and on the command line.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use pinna::fit::{self, FitOptions, Likelihood};
use pinna::metrics::{Metrics, Trial};
use pinna::model::*;
use pinna::progress::Unwatched;
use pinna::study::{self, SweepAxis};
use pinna::table::{Cell, TRIAL_COLUMNS, TrialTable, Writer};
use pinna::{Hrtf, Result, inspect, masked, sound};

use crate::{Cost, peak_mb};

/// The median of as many runs as fit in half a second.
fn median_ms<T>(mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let (started, mut times) = (Instant::now(), Vec::new());
    while times.is_empty() || (started.elapsed().as_secs_f64() < 0.5 && times.len() < 101) {
        let start = Instant::now();
        black_box(work()?);
        times.push(1e3 * start.elapsed().as_secs_f64());
    }
    Ok(pinna::numeric::statistics::quantile(times, 0.49).unwrap())
}

/// A case is its name, then a number after a colon if it takes one. A command is the words after `pinna`.
pub fn run(case: &str, hrtf: &Path) -> Option<Cost> {
    let folder = tempfile::tempdir().unwrap();
    if let Some(action) = case.strip_prefix("window ") {
        return Some(crate::window_cases::run(action, hrtf, folder.path()));
    }
    let (ms, who) = match case.strip_prefix("pinna ") {
        Some(words) => (command(words, hrtf, folder.path()), libc::RUSAGE_CHILDREN),
        None => (library(case, hrtf, folder.path()), libc::RUSAGE_SELF),
    };
    ms.ok().map(|ms| Cost { ms, first_ms: ms, frame_ms: [0.0; 2], peak_mb: peak_mb(who) })
}

const LISTENER: Parameters = Parameters {
    sigma_itd: 0.569,
    sigma_ild: 1.0,
    sigma_spectral: 5.0,
    sigma_prior: 30.0,
    sigma_motor: 12.0,
};

/// All five sliders at their low end (0) or their high one (1).
pub fn at_end(end: usize) -> Parameters {
    Parameter::ALL
        .into_iter()
        .fold(Parameters::default(), |all, parameter| all.with(parameter, parameter.range()[end]))
}

/// About `count` trials of a simulated listener, at SONICOM's 33 targets.
fn trials(listener: &Listener, count: usize) -> Result<Vec<Trial>> {
    let stimulus = Stimulus::own(listener).at(&fit::sonicom_targets()).0;
    fit::simulated_trials(
        listener,
        stimulus,
        Design { repetitions: count.div_ceil(33), seed: 1, ..Design::default() },
        &LISTENER,
    )
}

pub fn write_trials(hrtf: &Path, count: usize, folder: &Path) -> Result<PathBuf> {
    let path = folder.join("trials.csv");
    let mut writer = Writer::new(std::fs::File::create(&path)?, TRIAL_COLUMNS)?;
    let listener =
        Listener::with_options(Hrtf::open(hrtf)?, Default::default(), &Interpolation::Barycentric.into())?;
    trials(&listener, count)?.into_iter().try_for_each(|trial| writer.row(Cell::trial(trial)))?;
    writer.flush().map(|()| path)
}

fn command(words: &str, hrtf: &Path, folder: &Path) -> Result<f64> {
    let argument = |word: &str| match word {
        "HRTF" => Ok(hrtf.to_owned()),
        "TRIALS" => write_trials(hrtf, 3_000, folder),
        word => Ok(word.into()),
    };
    let arguments: Vec<PathBuf> = words.split(' ').map(argument).collect::<Result<_>>()?;
    median_ms(|| {
        let output = std::process::Command::new(env!("CARGO_BIN_EXE_pinna"))
            .args(&arguments)
            .current_dir(folder)
            .output()?;
        output.status.success().ok_or(pinna::Error::Cancelled)
    })
}

fn library(case: &str, path: &Path, folder: &Path) -> Result<f64> {
    let (name, size) = case.split_once(':').map_or((case, 0), |(name, size)| (name, size.parse().unwrap()));
    if name == "open" {
        return median_ms(|| Hrtf::open(path));
    }
    let hrtf = std::sync::Arc::new(Hrtf::open(path)?);
    let features = || Features::of(&hrtf, &Default::default());
    let options = masked::Options::default();
    match name {
        "features" => median_ms(features),
        "health" => median_ms(|| inspect::health(&hrtf)),
        "sound" => median_ms(|| {
            sound::Renderer::new(hrtf.clone())
                .render(&sound::Request::new(0, sound::Source::Noise), &|_, _| 1.0)
        }),
        "masked" => {
            median_ms(|| masked::run(&masked::Periphery::new(&hrtf)?, &options, 0, &Unwatched, &|_| {}))
        }
        "plain masked" => Ok(1e3 * crate::plain_masked::estimated_seconds(&hrtf)),
        "pattern" => masked::Periphery::new(&hrtf)
            .and_then(|periphery| median_ms(|| periphery.pattern(50, Some(1.0), &options, 0))),
        _ => match Interpolation::METHODS
            .into_iter()
            .chain([Interpolation::Auto])
            .find(|method| method.name() == name)
        {
            Some(method) => {
                let (measured, grid) = (features()?, (size > 0).then(|| pinna::sphere::spiral(size).into()));
                median_ms(|| {
                    Template::new(&measured, &TemplateOptions { grid: grid.clone(), ..method.into() })
                })
            }
            None => {
                let grid = (name == "slider on a grid").then(|| pinna::sphere::spiral(size).into());
                with_listener(
                    name,
                    size,
                    &Listener::with_options(
                        hrtf,
                        Default::default(),
                        &TemplateOptions { grid, ..Default::default() },
                    )?,
                    path,
                    folder,
                )
            }
        },
    }
}

fn with_listener(name: &str, size: usize, listener: &Listener, path: &Path, folder: &Path) -> Result<f64> {
    let (usual, own) = (Parameters::default(), Stimulus::own(listener));
    let repeated = |repetitions: usize| Design { repetitions, ..Design::default() };
    let simulation = |repetitions: usize| Simulation::new(listener, own.clone(), repeated(repetitions));
    let slider = |repetitions: usize, parameters: Parameters| {
        let simulation = simulation(repetitions)?;
        simulation.run(&usual).and_then(|_| median_ms(|| simulation.run(&parameters)))
    };
    let likelihood = |trials: &[Trial]| Likelihood::new(listener, &own, trials, repeated(fit::DEFAULT_DRAWS));
    let fit = |trials: &[Trial]| {
        median_ms(|| fit::fit(&likelihood(trials)?, &usual, &FitOptions::default(), &Unwatched))
    };
    let sweep = |parameters: &[Parameter]| {
        let axis = |&parameter: &Parameter| {
            SweepAxis::logarithmic(parameter, parameter.range()[0], parameter.range()[1], size)
        };
        median_ms(|| {
            study::sweep(
                &simulation(200)?,
                &usual,
                parameters.iter().map(axis).collect::<Result<_>>()?,
                &Unwatched,
                |_| {},
            )
        })
    };
    match name {
        "inference" => median_ms(|| simulation(50)?.estimates(&usual, &Unwatched)),
        "slider" => slider(size, usual),
        "slider on a grid" => slider(200, usual),
        "sliders lowest" => slider(200, at_end(0)),
        "sliders highest" => slider(200, at_end(1)),
        "posterior" => {
            simulation(200).and_then(|simulation| median_ms(|| simulation.mean_posterior(&usual, 0, 0..200)))
        }
        "other ears" => {
            let change = Manipulation { notch: Some(Notch::default()), ..Manipulation::default() };
            median_ms(|| Stimulus::new(listener, Some(listener.hrtf()), Matching::Spectrum, &change))
        }
        "likelihood" => {
            likelihood(&trials(listener, 99)?).and_then(|likelihood| median_ms(|| likelihood.nll(&usual)))
        }
        "fit" => fit(&trials(listener, size)?),
        "real fit" => fit(&match std::env::var_os("PINNA_SHARED") {
            Some(shared) => {
                TrialTable::open(Path::new(&shared).join("responses/sonicom_p0001.csv"))?
                    .one_listener(&[], false)?
                    .trials
            }
            None => trials(listener, 297)?,
        }),
        "metrics" => write_trials(path, size, folder).and_then(|table| {
            median_ms(|| Ok(Metrics::of(&TrialTable::open(&table)?.one_listener(&[], true)?.trials)))
        }),
        "sweep" => sweep(&[Parameter::Spectral]),
        "map" => sweep(&[Parameter::Spectral, Parameter::Prior]),
        "rank" => median_ms(|| {
            study::rank(
                listener,
                &vec![path.to_owned(); size],
                (Matching::Spectrum, &Manipulation::default()),
                &repeated(50),
                &usual,
                &Unwatched,
                |_| {},
            )
        }),
        _ => panic!("there is no case “{name}”"),
    }
}
