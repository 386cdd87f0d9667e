//! `dxil scan`.
