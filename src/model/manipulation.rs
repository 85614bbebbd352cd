//! Changes to a sound on its way to the listener.

use std::f64::consts::PI;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::features::bands::bandwidth_hz;
use super::{Cue, Cues, Features};
use crate::error::check_range;
use crate::numeric::fourier::Fourier;
use crate::progress::{Meter, Progress};
use crate::{Ear, Hrtf, Result};

/// What is done to the sound. The default does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manipulation {
    /// Moves the ears' spectra up in frequency by this factor, as smaller ears would.
    pub frequency_scale: f64,
    /// Lowers one ear.
    pub plug: Option<Plug>,
    /// Only the bands between these frequencies are audible.
    pub band_limit_hz: Option<[f64; 2]>,
    /// Lowers a range of frequencies in both ears.
    pub notch: Option<Notch>,
}

/// An ear plug that lowers all frequencies alike.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plug {
    /// The plugged ear.
    pub ear: Ear,
    /// How much quieter it is.
    pub attenuation_db: f64,
}

/// A dip in the sound's spectrum, shaped as a raised cosine in dB over log frequency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Notch {
    /// Where it is deepest.
    pub centre_hz: f64,
    /// Its width at half its depth.
    pub width_octaves: f64,
    /// How deep it is.
    pub depth_db: f64,
}

impl Default for Plug {
    fn default() -> Self {
        Self { ear: Ear::Left, attenuation_db: 20.0 }
    }
}

impl Default for Notch {
    fn default() -> Self {
        Self { centre_hz: 8_000.0, width_octaves: 0.5, depth_db: 20.0 }
    }
}

impl Default for Manipulation {
    fn default() -> Self {
        Self { frequency_scale: 1.0, plug: None, band_limit_hz: None, notch: None }
    }
}

impl Manipulation {
    /// Refuses values that make no sense.
    pub fn validate(&self) -> Result<()> {
        const DEPTH_DB: [f64; 2] = [0.0, 100.0];
        check_range("the frequency scale", self.frequency_scale, [0.5, 2.0])?;
        if let Some(plug) = self.plug {
            check_range("the plug's attenuation in dB", plug.attenuation_db, DEPTH_DB)?;
        }
        if let Some([low, high]) = self.band_limit_hz {
            check_range("the band's lower limit in Hz", low, [0.0, 100_000.0])?;
            check_range("the band's upper limit in Hz", high, [low, 100_000.0])?;
        }
        if let Some(notch) = self.notch {
            check_range("the notch's centre in Hz", notch.centre_hz, [20.0, 100_000.0])?;
            check_range("the notch's width in octaves", notch.width_octaves, [0.01, 10.0])?;
            check_range("the notch's depth in dB", notch.depth_db, DEPTH_DB)?;
        }
        Ok(())
    }

    /// Whether a frequency passes the band limit.
    pub fn is_audible(&self, frequency_hz: f64) -> bool {
        self.band_limit_hz.is_none_or(|[low, high]| (low..=high).contains(&frequency_hz))
    }

    /// The factor on one ear's amplitude at a frequency, from 0 to 1.
    pub fn gain(&self, ear: Ear, frequency_hz: f64) -> f64 {
        if self.is_audible(frequency_hz) { self.power_gain(ear, frequency_hz).sqrt() } else { 0.0 }
    }

    /// The plug and the notch together, as a factor on power.
    fn power_gain(&self, ear: Ear, frequency_hz: f64) -> f64 {
        let plug_db = self.plug.filter(|plug| plug.ear == ear).map_or(0.0, |plug| plug.attenuation_db);
        let notch_db = self.notch.map_or(0.0, |notch| {
            let offset = ((frequency_hz / notch.centre_hz).log2() / notch.width_octaves).clamp(-1.0, 1.0);
            0.5 * notch.depth_db * (1.0 + (PI * offset).cos())
        });
        10f64.powf(-0.1 * (plug_db + notch_db))
    }

    /// Lowers the band levels and the ILD, at some `directions` of `hrtf`, by what the plug and the notch take.
    pub(super) fn attenuate(
        &self,
        levels: &mut Features,
        hrtf: &Hrtf,
        directions: &[usize],
        cues: Cues,
        progress: &dyn Progress,
    ) -> Result<()> {
        if self.plug.is_none() && self.notch.is_none() {
            return Ok(());
        }
        for ear in Ear::BOTH {
            for (column, &centre_hz) in levels.columns(Cue::of_ear(ear)).zip(&levels.frequencies_hz) {
                let change_db = cues.db_per_db() * self.band_gain_db(ear, centre_hz);
                levels.values.column_mut(column).mapv_inplace(|level| level + change_db);
            }
        }
        let ild_column = levels.columns(Cue::Ild).start;
        let ilds = levels.values.column_mut(ild_column);
        let changes = self.ild_changes_db(hrtf, directions, progress)?;
        ilds.into_iter().zip(changes).for_each(|(ild, change)| *ild += change);
        Ok(())
    }

    /// The mean gain under a gammatone's response.
    fn band_gain_db(&self, ear: Ear, centre_hz: f64) -> f64 {
        let (mut passed, mut whole) = (0.0, 0.0);
        for offset in (-40..=40).map(|step| 0.1 * f64::from(step)) {
            let weight = (1.0 + offset * offset).powi(-4);
            passed += weight * self.power_gain(ear, (centre_hz + offset * bandwidth_hz(centre_hz)).abs());
            whole += weight;
        }
        10.0 * (passed / whole).log10()
    }

    /// A notch takes more from the ear that has more energy there, so this differs by direction.
    fn ild_changes_db(&self, hrtf: &Hrtf, directions: &[usize], progress: &dyn Progress) -> Result<Vec<f64>> {
        let plan = Fourier::new(hrtf.taps().max(512).next_power_of_two());
        let bin_hz = self.frequency_scale * hrtf.sample_rate_hz() / plan.len() as f64;
        let gains = Ear::BOTH.map(|ear| {
            (0..plan.spectrum.len()).map(|bin| self.power_gain(ear, bin as f64 * bin_hz)).collect::<Vec<_>>()
        });
        let meter = Meter::new(progress, directions.len());
        let change = |fourier: &mut Fourier, &direction: &usize| {
            meter.advance(1)?;
            let [left, right] = Ear::BOTH.map(|ear| {
                let bins =
                    fourier.forward(hrtf.stored_response(direction, ear).iter().map(|&tap| f64::from(tap)));
                let passed: f64 =
                    bins.iter().zip(&gains[ear as usize]).map(|(bin, gain)| bin.norm_sqr() * gain).sum();
                passed / bins.iter().map(|bin| bin.norm_sqr()).sum::<f64>()
            });
            Ok(10.0 * (left / right).log10())
        };
        directions.par_iter().map_init(|| plan.clone(), change).collect()
    }
}
