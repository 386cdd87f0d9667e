//! The table of DXIL operations, overloads and intrinsic names.
