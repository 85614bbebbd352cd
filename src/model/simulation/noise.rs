//! The bank of sensory noise, in standard deviations, so that it serves for any parameters.
//!
//! Every trial has its own ITD and ILD noise. Spectral noise is costly to apply, so a group of
//! targets shares it: the members lie far apart, and every second one takes it with the sign reversed.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use ndarray::{Array1, Array2, ArrayViewMut2, s};
use rand_distr::{Distribution, StandardNormal};

use super::Design;
use super::tables::Tables;
use crate::model::Template;
use crate::numeric::matrix::multiply_into;
use crate::numeric::random::{Purpose, stream};
use crate::numeric::simd::{Aligned, MAX_LANES};

/// Repetitions are drawn and searched in blocks of this many.
pub(super) const DRAWS: usize = 64;

/// How many targets share their spectral noise, and how much memory is spent on keeping noise.
/// What does not fit is made again when it is needed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Sharing {
    targets: usize,
    kept_bytes: usize,
}

impl Sharing {
    /// Few enough that metrics over all targets stay steady from seed to seed.
    pub(crate) const METRICS: Self = Self { targets: 32, kept_bytes: 28 << 20 };
    /// A likelihood has thousands of draws, and takes each target on its own.
    pub(crate) const LIKELIHOOD: Self = Self { targets: 1_024, kept_bytes: 80 << 20 };
    /// As in real trials.
    pub(crate) const NONE: Self = Self { targets: 1, kept_bytes: 0 };
}

/// Blocks that are made when first needed, by group and then by block.
type Kept = [OnceLock<Aligned>];

pub(super) struct Noise {
    seed: u64,
    targets: usize,
    groups: usize,
    repetitions: usize,
    bands: usize,
    spectral: Arc<Kept>,
    binaural: Box<Kept>,
}

/// Where a target finds its noise.
pub(super) struct Seat {
    pub group: usize,
    pub member: usize,
}

/// The noise of one group of targets in one block of repetitions.
pub(super) struct Block<'a> {
    /// The number of draws, rounded up to whole vectors.
    pub width: usize,
    /// Template directions × draws: each spectral draw's product with each template's bands.
    pub spectral: Cow<'a, Aligned>,
    /// Members × (ITD, ILD) × [`DRAWS`].
    pub binaural: Cow<'a, Aligned>,
}

/// The sign with which the member of a group takes its spectral noise.
pub(super) fn sign(member: usize) -> f32 {
    if member.is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// The spectral products do not depend on the stimulus, so simulations that live at the same time
/// and differ only in that have one copy between them.
fn shared_products(
    template: &Arc<Template>,
    in_use: &[bool],
    design: &Design,
    sharing: Sharing,
) -> Arc<Kept> {
    type Entry = (Weak<Template>, (Vec<bool>, u64, usize, Sharing), Weak<Kept>);
    static LIVING: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
    let (owner, key) =
        (Arc::downgrade(template), (in_use[2..].to_vec(), design.seed, design.repetitions, sharing));
    let mut living = LIVING.lock().unwrap_or_else(PoisonError::into_inner);
    living.retain(|entry| entry.2.strong_count() > 0);
    living
        .iter()
        .filter(|entry| entry.0.ptr_eq(&owner) && entry.1 == key)
        .find_map(|entry| entry.2.upgrade())
        .unwrap_or_else(|| {
            let draws_per_block =
                design.repetitions.next_multiple_of(MAX_LANES) / design.repetitions.div_ceil(DRAWS);
            let count = sharing.kept_bytes
                / (template.directions().len().max(256) * draws_per_block * size_of::<f32>());
            let products: Arc<Kept> = vec![OnceLock::new(); count].into();
            living.push((owner, key, Arc::downgrade(&products)));
            products
        })
}

impl Noise {
    pub(super) fn new(
        template: &Arc<Template>,
        targets: usize,
        in_use: &[bool],
        design: &Design,
        sharing: Sharing,
    ) -> Self {
        let (bands, &Design { seed, repetitions, .. }) = (in_use.len() - 2, design);
        let groups = targets.div_ceil(sharing.targets);
        let kept = sharing.kept_bytes / 4 / (targets.div_ceil(groups) * 2 * DRAWS * size_of::<f32>());
        let binaural = vec![OnceLock::new(); kept.min(groups * repetitions.div_ceil(DRAWS))].into();
        Self {
            seed,
            targets,
            groups,
            repetitions,
            bands,
            spectral: shared_products(template, in_use, design, sharing),
            binaural,
        }
    }

    pub(super) fn targets(&self) -> usize {
        self.targets
    }

    pub(super) fn seat(&self, target: usize) -> Seat {
        Seat { group: target % self.groups, member: target / self.groups }
    }

    fn members(&self, group: usize) -> impl ExactSizeIterator<Item = usize> {
        (group..self.targets).step_by(self.groups)
    }

    pub(super) fn block(&self, tables: &Tables, group: usize, block: usize) -> Block<'_> {
        fn kept_or(slot: Option<&OnceLock<Aligned>>, make: impl Fn() -> Aligned) -> Cow<'_, Aligned> {
            slot.map_or_else(|| Cow::Owned(make()), |slot| Cow::Borrowed(slot.get_or_init(&make)))
        }
        let (size, width) =
            (tables.bands.nrows(), (self.repetitions - block * DRAWS).min(DRAWS).next_multiple_of(MAX_LANES));
        let index = group * self.repetitions.div_ceil(DRAWS) + block;
        let spectral = kept_or(self.spectral.get(index), || {
            let mut spectral = Aligned::zeros(size * width);
            let products =
                ArrayViewMut2::from_shape((size, width), &mut spectral).expect("made to this size");
            multiply_into(
                products,
                tables.bands.view(),
                self.spectral(group, block).slice(s![..width, ..]).t(),
            );
            spectral
        });
        let binaural = kept_or(self.binaural.get(index), || {
            let mut binaural = Aligned::zeros(self.members(group).len() * 2 * DRAWS);
            for (slots, target) in binaural.chunks_mut(2 * DRAWS).zip(self.members(group)) {
                slots.copy_from_slice(&self.binaural(target, block));
            }
            binaural
        });
        Block { width, spectral, binaural }
    }

    /// The noise on every feature of one target, in each of the given repetitions.
    pub(super) fn of_trials(&self, target: usize, repetitions: std::ops::Range<usize>) -> Array2<f64> {
        let mut noise = Array2::zeros((repetitions.len(), 2 + self.bands));
        let Seat { group, member } = self.seat(target);
        for block in repetitions.start / DRAWS..repetitions.end.div_ceil(DRAWS) {
            let spectral = self.spectral(group, block) * sign(member);
            let binaural = self.binaural(target, block);
            for draw in (0..DRAWS).filter(|draw| repetitions.contains(&(block * DRAWS + draw))) {
                let row = [binaural[draw], binaural[DRAWS + draw]]
                    .into_iter()
                    .chain(spectral.row(draw).into_iter().copied());
                noise
                    .row_mut(block * DRAWS + draw - repetitions.start)
                    .assign(&row.map(f64::from).collect::<Array1<f64>>());
            }
        }
        noise
    }

    /// [`DRAWS`] × bands.
    fn spectral(&self, group: usize, block: usize) -> Array2<f32> {
        let mut random = stream(self.seed, Purpose::Spectral, [group, block]);
        Array2::from_shape_simple_fn((DRAWS, self.bands), || StandardNormal.sample(&mut random))
    }

    /// [`DRAWS`] for the ITD, then as many for the ILD.
    fn binaural(&self, target: usize, block: usize) -> [f32; 2 * DRAWS] {
        let mut random = stream(self.seed, Purpose::Binaural, [target, block]);
        std::array::from_fn(|_| StandardNormal.sample(&mut random))
    }
}
