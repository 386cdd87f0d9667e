//! A fast reader and writer for the LLVM bitstream format.
