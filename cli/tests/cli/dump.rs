//! `dxil dump`.
