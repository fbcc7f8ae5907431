//! The real binary, run in temporary folders as a user would run it.

mod bench;
mod bless;
mod browser;
mod builds;
mod checkers;
mod config;
mod controls;
mod dialogues;
mod evidence;
mod faults;
mod golden;
mod languages;
mod layouts;
mod many;
mod packages;
mod pages;
mod project;
mod reports;
mod reruns;
mod running;
mod sandbox;
mod screens;
mod streams;
mod stress;
mod supervision;
mod waiting;
