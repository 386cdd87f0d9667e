//! Reflection, against what DXC reports and what the HLSL declares.

mod d3d12;
