//! A setup's files, read and made into a listener.

use std::sync::Arc;

use super::{Ears, FileRef, FitView, PriorChoice, Scene, Settings, Setup};
use crate::hrtf::{self, LoadOptions};
use crate::model::{
    Design, Listener, MatchedEars, Prior, Simulation, Stimulus, Template, TemplateOptions, stand_ins,
};
use crate::progress::Unwatched;
use crate::table::{self, Group, TrialTable};
use crate::{Direction, Hrtf, Result};

/// What a [`Setup`] names, ready for use.
#[derive(Debug)]
pub struct Loaded {
    /// The setup, with the hash of every file.
    pub setup: Setup,
    /// The listener.
    pub listener: Listener,
    /// The second HRTF.
    pub other_hrtf: Option<Arc<Hrtf>>,
    /// The real trials.
    pub trials: Option<Arc<TrialTable>>,
    /// The targets that were asked for.
    pub directions: Option<Arc<[Direction]>>,
    grid: Option<Arc<[Direction]>>,
    prior_rows: Option<Arc<[(Direction, f64)]>>,
    prior: Prior,
}

impl Loaded {
    /// Reads the files and builds the template, reusing whatever is unchanged since `earlier`.
    pub fn new(setup: &Setup, earlier: Option<&Self>) -> Result<Self> {
        let unchanged = |same: &dyn Fn(&Setup) -> bool| earlier.filter(|earlier| same(&earlier.setup));
        let same_ears = unchanged(&|old| (&old.hrtf, old.load) == (&setup.hrtf, setup.load));
        let mut read = setup.clone();
        let hrtf =
            same_ears.map_or_else(|| read.read_hrtf(), |earlier| Ok(earlier.listener.hrtf().clone()))?;
        let other_hrtf = match unchanged(&|old| old.other_hrtf == setup.other_hrtf) {
            Some(earlier) => earlier.other_hrtf.clone(),
            None => {
                read.other_hrtf.as_mut().map(|file| read_hrtf(file, LoadOptions::default())).transpose()?
            }
        };
        let prior_file = if let PriorChoice::Table(file) = &mut read.prior { Some(file) } else { None };
        let prior_rows = read_table(
            prior_file,
            unchanged(&|old| old.prior == setup.prior).map(|old| &old.prior_rows),
            table::prior,
        )?;
        let grid = read_table(
            read.grid.as_mut(),
            unchanged(&|old| old.grid == setup.grid).map(|old| &old.grid),
            table::directions,
        )?;
        let kept = unchanged(&|old| old.directions == setup.directions).map(|old| &old.directions);
        let directions = read_table(read.directions.as_mut(), kept, table::directions)?;
        let kept = unchanged(&|old| old.trials == setup.trials).map(|old| &old.trials);
        let trials = read_table(read.trials.as_mut(), kept, TrialTable::parse)?;

        let template =
            TemplateOptions { interpolation: setup.interpolation, order: setup.order, grid: grid.clone() };
        let same_template = |old: &Setup| {
            (old.interpolation, old.order, &old.grid) == (setup.interpolation, setup.order, &setup.grid)
        };
        let listener = match same_ears.filter(|earlier| earlier.setup.features == setup.features) {
            Some(earlier) if same_template(&earlier.setup) => Ok(earlier.listener.clone()),
            Some(earlier) => earlier.listener.with_template(&template),
            None => Listener::with_options(hrtf, setup.features, &template),
        };
        let listener = listener.map_err(|error| match &setup.hrtf {
            Some(file) => error.in_file(&file.path),
            None => error,
        })?;
        let loaded = Self {
            setup: read,
            listener,
            other_hrtf,
            trials,
            directions,
            grid,
            prior_rows,
            prior: Prior::default(),
        };
        Ok(Self { prior: loaded.prior_for(loaded.listener.template())?, ..loaded })
    }

    /// The setup's prior, on the directions of any template.
    pub fn prior_for(&self, template: &Template) -> Result<Prior> {
        match (&self.setup.prior, &self.prior_rows) {
            (PriorChoice::Table(file), Some(rows)) => {
                Prior::from_nearest(template, rows).map_err(|error| error.in_file(&file.path))
            }
            (PriorChoice::Uniform, _) => Ok(Prior::Uniform),
            _ => Ok(Prior::Horizontal),
        }
    }

    /// The template's grid, if it is not the default one.
    pub fn grid(&self) -> Option<Arc<[Direction]>> {
        self.grid.clone()
    }

    /// The prior, cues, repetitions and seed.
    pub fn design(&self, settings: &Settings) -> Design {
        Design {
            prior: self.prior.clone(),
            without: settings.without.clone(),
            repetitions: settings.repetitions,
            seed: settings.seed,
        }
    }

    /// The HRTF that a sound passes through: the second one if there is one and `ears` are in use.
    pub fn heard_hrtf(&self, ears: Option<Ears>) -> &Arc<Hrtf> {
        ears.and(self.other_hrtf.as_ref()).unwrap_or(self.listener.hrtf())
    }

    /// The listener's own ears, or `ears` before their manipulation.
    pub fn matched(&self, ears: Option<Ears>) -> Result<MatchedEars<Arc<Hrtf>>> {
        MatchedEars::new(&self.listener, ears.and(self.other_hrtf.clone()), ears.unwrap_or_default().matching)
    }

    /// Every measured direction, through the listener's own ears or through `ears`.
    pub fn stimulus(&self, ears: Option<Ears>) -> Result<Stimulus> {
        self.stimulus_at(ears, &Vec::from_iter(0..self.heard_hrtf(ears).directions().len()))
    }

    fn stimulus_at(&self, ears: Option<Ears>, rows: &[usize]) -> Result<Stimulus> {
        self.matched(ears)?.stimulus(&ears.unwrap_or_default().manipulation, rows, &Unwatched)
    }

    /// The setup's targets among the directions of [`Self::heard_hrtf`], and a notice if any had to be moved far.
    pub fn target_rows(&self, ears: Option<Ears>) -> (Vec<usize>, Option<String>) {
        let measured = self.heard_hrtf(ears).directions();
        match &self.directions {
            Some(wanted) => stand_ins(measured, wanted),
            None => (Vec::from_iter(0..measured.len()), None),
        }
    }

    /// The stimulus at [`Self::target_rows`], with their notice.
    pub fn targets(&self, ears: Option<Ears>) -> Result<(Stimulus, Option<String>)> {
        let (rows, notice) = self.target_rows(ears);
        Ok((self.stimulus_at(ears, &rows)?, notice))
    }

    /// The simulation of [`Self::targets`], with their notice.
    pub fn simulation(&self, design: Design, ears: Option<Ears>) -> Result<(Simulation, Option<String>)> {
        let (stimulus, notice) = self.targets(ears)?;
        Ok((Simulation::new(&self.listener, stimulus, design)?, notice))
    }

    /// The real trials that a view has chosen: its participant and condition, or else the table's first.
    pub fn chosen_trials(&self, view: &FitView) -> Option<Result<Group>> {
        let table = self.trials.as_ref()?;
        let by = if view.pool { Vec::new() } else { table.grouping_columns() };
        Some(table.groups(&view.filters, &by).map(|mut groups| groups.swap_remove(0)))
    }

    /// The design of a likelihood: as for a simulation, with the view's draws for repetitions.
    pub fn fit_design(&self, scene: &Scene) -> Design {
        Design { repetitions: scene.fit.draws, ..self.design(&scene.model) }
    }

    /// What the user should be told about the files, each sentence after its file's name.
    pub fn notices(&self) -> Vec<String> {
        let of_hrtf = |hrtf: &'_ Hrtf| {
            hrtf.provenance()
                .notices
                .iter()
                .map(|notice| format!("{}: {notice}", hrtf.name()))
                .collect::<Vec<_>>()
        };
        let of_trials = self
            .setup
            .trials
            .iter()
            .zip(&self.trials)
            .filter_map(|(file, table)| Some(format!("{}: {}", file.stem(), table.notice()?)));
        [self.listener.hrtf()]
            .into_iter()
            .chain(&self.other_hrtf)
            .flat_map(|hrtf| of_hrtf(hrtf))
            .chain(of_trials)
            .collect()
    }
}

impl Setup {
    /// Reads the listener's HRTF alone, for work that needs no template.
    pub fn read_hrtf(&mut self) -> Result<Arc<Hrtf>> {
        match &mut self.hrtf {
            Some(file) => read_hrtf(file, self.load),
            None => Hrtf::built_in(self.load).map(Arc::new),
        }
    }
}

fn read_hrtf(file: &mut FileRef, options: LoadOptions) -> Result<Arc<Hrtf>> {
    let name = file.stem();
    file.load(hrtf::MAX_FILE_BYTES, |bytes| Hrtf::from_sofa_bytes(&name, bytes, options)).map(Arc::new)
}

fn read_table<Parsed: Into<Arc<T>>, T: ?Sized>(
    file: Option<&mut FileRef>,
    unchanged: Option<&Option<Arc<T>>>,
    parse: fn(&[u8]) -> Result<Parsed>,
) -> Result<Option<Arc<T>>> {
    match unchanged {
        Some(kept) => Ok(kept.clone()),
        None => {
            file.map(|file| file.load(table::MAX_BYTES, |bytes| parse(&bytes).map(Into::into))).transpose()
        }
    }
}
