//! Processes and terminals, tested through the library and the real binary against real programs.

mod canvas;
mod command_line;
mod completions;
mod docs;
mod doctor;
mod durability;
mod events;
mod exec;
mod files;
mod input;
mod jobs;
mod output;
mod prompts;
mod retention;
mod sandbox;
mod shortages;
mod signals;
mod steps;
mod store;
mod support;
mod terminals;
mod toolbox;
mod tools;
mod top;
mod usage;
mod waiting;
