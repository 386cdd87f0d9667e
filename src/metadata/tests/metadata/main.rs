//! Typed metadata, against compiled shaders, random values and malformed nodes.

mod corpus;
