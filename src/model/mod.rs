//! The Bayesian listener of Barumerli et al. (2023, 2026).
//!
//! ```text
//! HRTF → features → template ┐
//! stimulus + sensory noise → posterior (× prior) → estimate → + motor noise → response → metrics
//! ```

mod features;
mod listener;
mod manipulation;
mod matched_ears;
pub(crate) mod motor;
mod parameters;
mod prior;
mod simulation;
mod stimulus;
mod template;

pub use features::{Cue, CueSet, Cues, FeatureOptions, Features, itd_us};
pub use listener::Listener;
pub use manipulation::{Manipulation, Notch, Plug};
pub use matched_ears::{MatchedEars, Matching};
pub use motor::{kappa_from_sigma_deg, sigma_deg_from_kappa};
pub use parameters::{Parameter, Parameters, Preset};
pub use prior::Prior;
pub(crate) use simulation::Sharing;
pub use simulation::{Design, Estimates, Evidence, MAX_TRIALS, Outcome, Simulation, TargetOutcome};
pub(crate) use stimulus::stand_ins;
pub use stimulus::{FAR_MATCH_DEG, Stimulus};
pub use template::{Interpolation, MAX_TEMPLATE_DIRECTIONS, Template, TemplateOptions};
