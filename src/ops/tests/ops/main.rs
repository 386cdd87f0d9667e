//! Tests of the operation table.

mod corpus;
mod table;
