//! `dxil info`.
