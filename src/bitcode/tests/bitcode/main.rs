//! Tests of reading and writing bitcode.

mod building;
mod corpus;
mod editing;
mod hostile;
mod support;
