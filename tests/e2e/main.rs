//! End-to-end tests: each drives the real `tenter` in a scratch project with a scratch home.

mod adapters;
mod audit;
mod authoring;
mod clients;
mod config;
mod conformance;
mod dependencies;
mod gate;
mod guard_cases;
mod harden;
mod hook;
mod languages;
mod learn;
mod mcp;
mod releases;
mod rule_packs;
mod sandbox;
mod setup;
mod sharing;
mod shell_analysis;
mod stress;
mod support;
