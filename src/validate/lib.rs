//! A DXIL validator that agrees with Microsoft's.
