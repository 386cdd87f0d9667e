//! Runs the `dxil` command as a user does.

mod assemble;
mod diff;
mod dis;
mod dump;
mod extract;
mod graph;
mod info;
mod insert;
mod ops;
mod patch;
mod reflect;
mod rewrite;
mod scan;
mod sign;
mod strip;
mod support;
mod validate;
