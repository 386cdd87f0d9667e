//! The parser, against DXC's assembler and on text that people have edited.

mod corpus;
