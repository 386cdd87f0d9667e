//! Tests of reading and writing bitcode.

mod corpus;
