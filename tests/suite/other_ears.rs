//! Other HRTFs as the stimulus, manipulations, sweeps and rankings.

use ndarray::{Array3, s};
use pinna::hrtf::Measurements;
use pinna::metrics::{Metric, Metrics};
use pinna::model::*;
use pinna::progress::Unwatched;
use pinna::study::{self, SweepAxis};
use pinna::{Ear, Hrtf};

use crate::support::head::{RATE_HZ, Sofa, head};
use crate::support::*;

fn through(listener: &Listener, other: &Hrtf, matching: Matching) -> Metrics {
    let stimulus = Stimulus::new(listener, Some(other), matching, &Manipulation::default()).unwrap();
    Simulation::new(listener, stimulus, repeated(100)).unwrap().run(&spectral(4.0)).unwrap().metrics
}

/// An HRTF with each response's spectrum scaled by `gain(bin frequency)`, at `rate_hz`, and twice as long.
fn reworked(hrtf: &Hrtf, rate_hz: f64, gain: impl Fn(f64) -> f64) -> Hrtf {
    let (set, mut planner) = (hrtf.measurements(), realfft::RealFftPlanner::<f64>::new());
    let lengths = [set.sample_rate_hz, rate_hz].map(|rate| (rate / 50.0) as usize);
    let (forward, inverse) = (planner.plan_fft_forward(lengths[0]), planner.plan_fft_inverse(lengths[1]));
    let mut responses = Array3::zeros((set.directions.len(), 2, lengths[1]));
    for (mut new, old) in responses.rows_mut().into_iter().zip(set.responses.rows()) {
        let (mut signal, mut spectrum, mut output) =
            (forward.make_input_vec(), forward.make_output_vec(), inverse.make_output_vec());
        signal[60..].iter_mut().zip(old).for_each(|(slot, &tap)| *slot = tap.into());
        forward.process(&mut signal, &mut spectrum).unwrap();
        let mut bins = inverse.make_input_vec();
        let kept = bins.len().min(spectrum.len()) - 1;
        (0..kept).for_each(|bin| bins[bin] = spectrum[bin] * gain(50.0 * bin as f64));
        inverse.process(&mut bins, &mut output).unwrap();
        new.iter_mut().zip(output).for_each(|(tap, sample)| *tap = sample as f32);
    }
    Hrtf::from_measurements("reworked", Measurements::new(rate_hz, set.directions.clone(), responses))
        .unwrap()
}

/// A listener's own ears, in a file with other conventions, perform like the original.
pub fn check_own_ears_in_disguise(listener: &Listener) {
    let (hrtf, own) =
        (listener.hrtf(), own_ears(listener, repeated(100)).run(&spectral(4.0)).unwrap().metrics);
    let mut padded = hrtf.measurements().clone();
    padded.responses = Array3::zeros((padded.directions.len(), 2, 4 * hrtf.taps()));
    padded.responses.slice_mut(s![.., .., ..hrtf.taps()]).assign(&(&hrtf.measurements().responses * 0.01));
    let padded = Hrtf::from_measurements("padded", padded).unwrap();
    assert_metrics_near(&through(listener, &padded, Matching::Spectrum), &own, 0.1);
    assert_metrics_near(&through(listener, &padded, Matching::Level), &own, 0.1);
    assert!(through(listener, &padded, Matching::None)[Metric::QuadrantError] > Some(25.0));
    let equalised = reworked(hrtf, hrtf.sample_rate_hz(), |hz| {
        1.0 / (1.0 + 2.5 * (-((hz + 1.0) / 3_500.0).log2().powi(2)).exp())
    });
    for other in [equalised, reworked(hrtf, 48_000.0, |_| 1.0), reworked(hrtf, 96_000.0, |_| 1.0)] {
        assert_metrics_near(&through(listener, &other, Matching::Spectrum), &own, 2.0);
    }
}

#[test]
fn kemar_in_disguise_performs_like_kemar() {
    check_own_ears_in_disguise(&KEMAR);
}

#[test]
fn only_shared_bands_are_used() {
    let narrow = reworked(KEMAR.hrtf(), 24_000.0, |_| 1.0);
    for cues in [Cues::Amplitude, Cues::Gradient] {
        let listener = Listener::with_options(
            KEMAR.hrtf().clone(),
            FeatureOptions { cues, ..Default::default() },
            &Default::default(),
        )
        .unwrap();
        let stimulus =
            Stimulus::new(&listener, Some(&narrow), Matching::Spectrum, &Manipulation::default()).unwrap();
        assert_eq!(
            stimulus.audible().iter().filter(|&&audible| audible).count(),
            if cues == Cues::Gradient { 23 } else { 24 }
        );
        let low = |features: &Features| features.values().slice(s![.., 2..20]).to_owned();
        assert!(largest_difference(&low(stimulus.features()), &low(listener.features())) < 0.5);
    }
}

#[test]
fn a_plug_and_a_notch_lower_what_a_real_filter_would() {
    let change = Manipulation {
        notch: Some(Notch { centre_hz: 3_000.0, width_octaves: 1.0, depth_db: 12.0 }),
        ..Default::default()
    };
    for cues in [Cues::Amplitude, Cues::Energy] {
        let options = FeatureOptions { cues, ..Default::default() };
        let listener =
            Listener::with_options(KEMAR.hrtf().clone(), options, &Interpolation::None.into()).unwrap();
        let shift = |change: &Manipulation| {
            Stimulus::new(&listener, None, Matching::Spectrum, change).unwrap().features().values()
                - listener.features().values()
        };
        let plugged = shift(&Manipulation {
            plug: Some(Plug { ear: Ear::Right, attenuation_db: 20.0 }),
            ..Default::default()
        });
        let expected = [0.0, 20.0, 0.0, if cues == Cues::Energy { -20.0 } else { -10.0 }];
        [0, 1, 10, 40]
            .into_iter()
            .zip(expected)
            .for_each(|(column, expected)| assert_near(plugged[[280, column]], expected, 1e-9));

        let [plain, filtered] = [Manipulation::default(), change].map(|change| {
            Features::of(&reworked(KEMAR.hrtf(), 44_100.0, |hz| change.gain(Ear::Left, hz)), &options)
                .unwrap()
        });
        let (real, ours) = (filtered.values() - plain.values(), shift(&change));
        // Filtering also changes the peak that all levels are counted from, which the top band shows.
        assert_near(ours[[280, 1]], real[[280, 1]], 0.05);
        (2..30)
            .for_each(|column| assert_near(ours[[280, column]], real[[280, column]] - real[[280, 29]], 1.0));
    }
}

#[test]
fn scaled_ears_equal_the_same_responses_played_faster() {
    let change = Manipulation { frequency_scale: 1.2, ..Default::default() };
    let scaled = Stimulus::new(&KEMAR, None, Matching::Spectrum, &change).unwrap();
    let faster = Measurements { sample_rate_hz: 1.2 * 44_100.0, ..KEMAR.hrtf().measurements().clone() };
    let faster = Features::of(&Hrtf::from_measurements("", faster).unwrap(), &Default::default()).unwrap();
    assert_eq!(scaled.features().values().slice(s![.., 1..]), faster.values().slice(s![.., 1..]));
    assert_eq!(scaled.features().values().column(0), KEMAR.features().values().column(0));
}

#[test]
fn changing_some_directions_equals_changing_all_and_taking_those() {
    // Its first 40 directions are each measured twice.
    let set = KEMAR.hrtf().measurements();
    let rows: Vec<usize> = (0..710).chain(0..40).collect();
    let mut responses = set.responses.select(ndarray::Axis(0), &rows);
    responses.slice_mut(s![710.., .., 30..]).mapv_inplace(|tap| 0.5 * tap);
    let directions = rows.iter().map(|&row| set.directions[row]).collect();
    let other = Hrtf::from_measurements("", Measurements::new(48_000.0, directions, responses)).unwrap();
    let change = Manipulation { frequency_scale: 0.9, notch: Some(Notch::default()), ..Default::default() };
    let all = Stimulus::new(&KEMAR, Some(&other), Matching::Spectrum, &change).unwrap();
    let ears = MatchedEars::new(&KEMAR, Some(&other), Matching::Spectrum).unwrap();
    for targets in [&[3][..], &[500, 39, 40, 500, 0, 709]] {
        let some = ears.stimulus(&change, targets, &Unwatched).unwrap();
        assert_eq!((some.features(), some.audible()), (all.select(targets).features(), all.audible()));
    }
    assert!([&[][..], &[710]].iter().all(|targets| ears.stimulus(&change, targets, &Unwatched).is_err()));
    assert!(matches!(ears.stimulus(&change, &[0], &|_| false), Err(pinna::Error::Cancelled)));
}

#[test]
fn a_band_limit_equals_leaving_those_bands_out() {
    let run = |band_limit_hz, without: &[Cue]| {
        let stimulus = Stimulus::new(
            &KEMAR,
            None,
            Matching::Spectrum,
            &Manipulation { band_limit_hz, ..Default::default() },
        )
        .unwrap();
        Simulation::new(
            &KEMAR,
            stimulus,
            Design { without: without.iter().copied().collect(), ..Design::default() },
        )
        .unwrap()
        .run(&spectral(4.0))
        .unwrap()
        .metrics
    };
    assert_eq!(run(Some([100.0, 500.0]), &[]), run(None, &[Cue::Left, Cue::Right]));
    assert_eq!(run(Some([100.0, 20_000.0]), &[]), run(None, &[]));
    assert_refused(
        Manipulation { band_limit_hz: Some([900.0, 800.0]), ..Default::default() }.validate(),
        "upper limit",
    );
}

#[test]
fn each_point_of_a_sweep_equals_a_single_run() {
    let axes = vec![
        SweepAxis::linear(Parameter::Motor, 0.0, 20.0, 3).unwrap(),
        SweepAxis::logarithmic(Parameter::Spectral, 1.0, 16.0, 5).unwrap(),
    ];
    let (base, mut filled) = (Parameters::default().with(Parameter::Prior, 30.0), Vec::new());
    let sweep = study::sweep(&own_ears(&KEMAR, repeated(20)), &base, axes, &Unwatched, |so_far| {
        filled.push(so_far.points.iter().flatten().count())
    })
    .unwrap();
    assert_eq!(filled, (1..=15).collect::<Vec<_>>());
    assert_eq!(sweep.values(8).collect::<Vec<_>>(), [(Parameter::Motor, 10.0), (Parameter::Spectral, 8.0)]);
    for (point, metrics) in sweep.points.iter().enumerate() {
        let parameters = sweep.values(point).fold(base, |all, (parameter, value)| all.with(parameter, value));
        assert_eq!(metrics.unwrap(), own_ears(&KEMAR, repeated(20)).run(&parameters).unwrap().metrics);
    }
}

#[test]
fn own_ears_rank_first_and_bad_files_are_listed_with_their_reason() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir(path("more")).unwrap();
    std::fs::copy(KEMAR_FILE, path("more/own.SOFA")).unwrap();
    Sofa::of(&head(pinna::sphere::spiral(500), 128, RATE_HZ)).write(path("a stranger.sofa"));
    Sofa::of(&head(pinna::sphere::spiral(30), 128, RATE_HZ)).write(path("sparse.sofa"));
    std::fs::write(path("broken.sofa"), "<html>").unwrap();
    std::fs::write(path("notes.txt"), "not a candidate").unwrap();
    let ranked = json(folder.path(), "pinna rank built-in . gone.sofa --sigma-spectral 4");
    let files: Vec<&str> =
        ranked.as_array().unwrap().iter().map(|entry| entry["file"].as_str().unwrap()).collect();
    assert_eq!(
        files,
        ["./more/own.SOFA", "./a stranger.sofa", "./broken.sofa", "./sparse.sofa", "gone.sofa"]
    );
    assert!(ranked[0]["metrics"]["great_circle"].as_f64() < ranked[1]["metrics"]["great_circle"].as_f64());
    for (index, reason) in [(2, "web page"), (3, "90% are needed"), (4, "No such file")] {
        assert!(ranked[index]["error"].as_str().unwrap().contains(reason), "{ranked}");
    }
}
