//! Tests of the operation table.

mod table;
