//! What turns the stepper into a course: the gallery, a lesson's guide, comparisons and the tour.

mod compare;
mod comparison;
mod gallery;
mod goals;
mod guide;
mod prediction;
mod progress;
mod scheduler;
mod seeds;
mod tour;
mod versions;
mod welcome;

pub use compare::CompareView;
pub use comparison::Comparison;
pub use gallery::Gallery;
pub use guide::{Exercise, Guide, NextLesson};
pub use scheduler::SchedulerSwitch;
pub use seeds::SeedSearch;
pub use tour::{Tour, TourCard};
pub use versions::LanguageSwitch;
pub use welcome::{Welcome, WelcomeCard};
