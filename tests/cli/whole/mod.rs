//! What spans the core and several features.

mod agreement;
mod comparing_pages;
mod controls;
mod doubts;
mod grids;
mod growth;
mod losses;
mod own_files;
mod pages;
mod project;
mod random_jobs;
mod reruns;
mod screens;
