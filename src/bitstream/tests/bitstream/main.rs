//! The fast reader and writer against the plain ones, and against malformed streams.

mod hostile;
mod properties;
