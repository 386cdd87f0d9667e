//! `dxil diff`.
