//! The listing parser.
