//! DXIL module and container together: shader flags, derived parts and reflection.
