//! Input made to exhaust a reader, given to every public job on a small stack.

mod adjusting;
mod graphs;
mod ill_formed;
mod jobs;
mod nesting;
mod shader;
mod sizes;
