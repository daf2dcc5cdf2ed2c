//! The native integration tests. They are one binary, since each binary takes long to link.

mod classes;
mod command_line;
mod cpp;
mod exercises;
mod exports;
mod files;
mod fuzzing;
mod imports;
mod kernels;
mod language;
mod layers;
mod lessons;
mod limits;
mod manual;
mod oracle;
mod player;
mod predictions;
mod programs;
mod recordings;
mod released_api;
mod running;
mod runs;
mod runtime;
mod saved_runs;
mod views;
mod worker;
